// SPDX-License-Identifier: GPL-2.0
/* What the kernel's fs/vmhost/ gives us: the host's files, streams and date. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "init.h"

static int files;

void host_connect(void)
{
	mkdir(HOST_FILES, 0755);
	if (mount("host", HOST_FILES, "vmhost", 0, NULL))
		die("cannot mount the host's files%s", errno != ENODEV ? "" :
		    "; the kernel needs CONFIG_VMHOST_FS, from this release of perf_counter");
	files = open(HOST_FILES, O_DIRECTORY | O_CLOEXEC);
	if (files < 0)
		die("cannot open the host's root directory");
}

/* Only the job can be missing, which gives -1. */
int host_take_stream(enum vmhost_stream which)
{
	int fd = ioctl(files, VMHOST_IOC_TAKE_STREAM, which);

	if (fd < 0 && (which != VMHOST_JOB || errno != ENOENT))
		die("cannot take stream %d from the host", which);
	return fd;
}

struct vmhost_time host_date(void)
{
	struct vmhost_time date;

	if (ioctl(files, VMHOST_IOC_CLOCK, &date))
		die("cannot read the host's clock");
	return date;
}
