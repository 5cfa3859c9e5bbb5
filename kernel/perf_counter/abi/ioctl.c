// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "abi/access.h"
#include "abi/ioctl.h"
#include "sample/output.h"
#include "sample/period.h"
#include "sample/request.h"
#include "sched/toggle.h"
#include "sched/totals.h"
#include "sched/visit.h"
#include "task/attach.h"
#include "task/flush.h"

static int refresh(struct perf_counter *counter, u32 overflows)
{
	if (!counter->event.irq_period || counter->has_copies || overflows > INT_MAX)
		return -EINVAL;
	return perf_counter_refresh(counter, overflows);
}

static void set_period_of(struct perf_counter_instance *inst, void *period)
{
	perf_counter_set_period(inst, *(u64 *)period);
}

static int set_period(struct perf_counter *counter, u64 __user *from)
{
	u64 period;

	if (get_user(period, from))
		return -EFAULT;
	if (!counter->event.irq_period || counter->event.freq || !period || period > S64_MAX)
		return -EINVAL;

	perf_counter_apply(counter, set_period_of, &period);
	return 0;
}

static int set_count(struct perf_counter *counter, u64 __user *from)
{
	u64 count;

	if (get_user(count, from))
		return -EFAULT;

	perf_counter_set_count(counter, count);
	return 0;
}

static int put_status(const struct perf_counter *counter, void __user *to)
{
	struct perf_counter_status status = {
		.lost		= atomic64_read(&counter->sample.lost),
		.lost_weight	= atomic64_read(&counter->sample.lost_weight),
	};

	if (READ_ONCE(counter->lifetime.revoked))
		status.flags |= PERF_COUNTER_STATUS_REVOKED;
	if (READ_ONCE(counter->lifetime.missed))
		status.flags |= PERF_COUNTER_STATUS_MISSED;
	return copy_to_user(to, &status, sizeof(status)) ? -EFAULT : 0;
}

static int attach(struct perf_counter *counter, pid_t pid)
{
	struct task_struct *process;
	int err;

	if (!counter->event.inherit || counter->event.inherit_once || pid < 0)
		return -EINVAL;

	process = pid ? find_get_task_by_vpid(pid) : get_task_struct(current);
	if (!process)
		return -ESRCH;

	/* Either an exec that gains privilege finds the copies, or we find it done. */
	err = down_read_killable(&process->signal->exec_update_lock);
	if (!err) {
		err = perf_counter_attach(counter, process, perf_counter_may_attach);
		up_read(&process->signal->exec_update_lock);
	}
	put_task_struct(process);
	return err;
}

static void share_ring(struct perf_counter_instance *inst, void *unused)
{
	perf_counter_ring_share(&inst->counter->ring);
}

static int set_output(struct file *file, int fd)
{
	struct perf_counter *counter = file->private_data, *output;

	CLASS(fd, other)(fd);
	if (!fd_file(other) || fd_file(other)->f_op != file->f_op)
		return -EBADF;

	output = fd_file(other)->private_data;
	if (!(counter->event.record_type & output->event.record_type & PERF_COUNTER_RECORD_ID))
		return -EINVAL;

	/* As its owner, so that no record is half written. */
	if (!perf_counter_writes_anywhere(output) &&
	    (perf_counter_writes_anywhere(counter) || root_of(counter) != root_of(output)))
		perf_counter_apply(output, share_ring, NULL);
	return perf_counter_redirect(counter, output);
}

static noinline long other_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct perf_counter *counter = file->private_data;

	switch (cmd) {
	case PERF_COUNTER_IOC_DISABLE:
		perf_counter_set_enabled(counter, false);
		/* What this has to leave stays owed. */
		perf_counter_flush_waits(counter);
		return 0;
	case PERF_COUNTER_IOC_FLUSH:
		return perf_counter_flush_waits(counter);
	case PERF_COUNTER_IOC_SEND_STACKS:
		return perf_counter_send_sleepers_stacks(counter);
	case PERF_COUNTER_IOC_REFRESH:
		return refresh(counter, arg);
	case PERF_COUNTER_IOC_RESET:
		perf_counter_reset(counter);
		return 0;
	case PERF_COUNTER_IOC_PERIOD:
		return set_period(counter, (u64 __user *)arg);
	case PERF_COUNTER_IOC_SET_COUNT:
		return set_count(counter, (u64 __user *)arg);
	case PERF_COUNTER_IOC_RESTART:
		perf_counter_restart(counter);
		return 0;
	case PERF_COUNTER_IOC_STATUS:
		return put_status(counter, (void __user *)arg);
	case PERF_COUNTER_IOC_ATTACH:
		return attach(counter, arg);
	case PERF_COUNTER_IOC_SET_OUTPUT:
		return set_output(file, arg);
	default:
		return -ENOTTY;
	}
}

/* ENABLE and DISABLE surround what a program measures, so they come first. */
long perf_counter_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	int err = security_perf_counter_permission(file, MAY_WRITE);
	struct perf_counter *counter = file->private_data;

	if (unlikely(err))
		return err;
	if (cmd != PERF_COUNTER_IOC_ENABLE &&
	    (cmd != PERF_COUNTER_IOC_DISABLE || counter->original.counts_waits))
		return other_ioctl(file, cmd, arg);

	perf_counter_set_enabled(counter, cmd == PERF_COUNTER_IOC_ENABLE);
	return 0;
}
