// SPDX-License-Identifier: GPL-2.0
#include <linux/anon_inodes.h>
#include <linux/compat.h>
#include <linux/file.h>

#include "abi/file.h"
#include "abi/ioctl.h"
#include "abi/mmap.h"
#include "abi/read.h"
#include "sample/notify.h"
#include "task/cgroup.h"
#include "task/close.h"

static int perf_counter_release(struct inode *inode, struct file *file)
{
	struct perf_counter *counter = file->private_data;

	if (unlikely(counter->cgroup))
		perf_counter_close_in_cgroup(counter);
	else
		perf_counter_close(counter);
	return 0;
}

const struct file_operations perf_counter_fops = {
	.read		= perf_counter_read,
	.poll		= perf_counter_poll,
	.unlocked_ioctl	= perf_counter_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.mmap		= perf_counter_mmap_file,
	.fasync		= perf_counter_fasync,
	.release	= perf_counter_release,
};

struct file *perf_counter_new_file(struct perf_counter *counter)
{
	return anon_inode_getfile_fmode("[perf_counter]", &perf_counter_fops, counter, O_RDWR,
					FMODE_STREAM | FMODE_NONOTIFY);
}
