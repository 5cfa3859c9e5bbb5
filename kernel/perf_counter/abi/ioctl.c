// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "abi/access.h"
#include "abi/ioctl.h"
#include "buffer/page.h"
#include "hw/count.h"
#include "sample/output.h"
#include "sample/period.h"
#include "sample/request.h"
#include "sched/dormant.h"
#include "sched/toggle.h"
#include "sched/turns.h"
#include "sched/visit.h"
#include "task/attach.h"

static noinline void call_each_instance(struct perf_counter *counter, perf_counter_fn fn, void *arg)
{
	struct perf_counter_instance *copy;

	guard(mutex)(&root_of(counter)->mutex);
	if (!counter->event.inherit) {
		perf_counter_call(&counter->original, fn, arg);
		return;
	}

	perf_counter_keep_apart(leader_of(counter), true);
	perf_counter_wake_copies(leader_of(counter));
	perf_counter_call(&counter->original, fn, arg);
	list_for_each_entry(copy, &counter->copies, copy_node) {
		perf_counter_call(copy, fn, arg);
		cond_resched();
	}
	perf_counter_keep_apart(leader_of(counter), false);
}

/* Call @fn on the original and on each copy. */
static __always_inline void apply(struct perf_counter *counter, perf_counter_fn fn, void *arg)
{
	struct perf_counter_cpu *cpu = perf_counter_enter_if_alone(counter);

	if (likely(cpu)) {
		fn(&counter->original, arg);
		perf_counter_leave_irq(cpu);
	} else {
		call_each_instance(counter, fn, arg);
	}
}

static __always_inline void set_enabled(struct perf_counter_instance *inst, bool on)
{
	perf_counter_toggle(inst, on, on ? ENABLE_CLEARS : DISABLE_SETS);
}

/* Do to the instance of @counter in the group of @leader what was last done to @counter. */
static void follow_toggle(struct perf_counter_instance *leader, void *counter)
{
	struct perf_counter_instance *inst = perf_counter_find_member(leader, counter);

	if (inst)
		set_enabled(inst, inst->counter->toggled_on);
}

/* Dormant copies learn of it when they wake. */
static void toggle_inherited(struct perf_counter *counter, bool on)
{
	struct perf_counter *leader = leader_of(counter);

	if (on)
		counter->exited_in_error = false;
	/* After a wrap, one that had slept through it could seem to be up to date. */
	if (unlikely(counter->toggles == U32_MAX))
		perf_counter_wake_copies(leader);

	perf_counter_lock_dormant(leader);
	counter->toggles++;
	counter->toggled_on = on;
	perf_counter_unlock_dormant(leader);

	perf_counter_call(&leader->original, follow_toggle, counter);
	if (!list_empty(&leader->copies))
		perf_counter_visit_copies(leader, follow_toggle, counter);
}

static void toggle_original(struct perf_counter_instance *inst, void *on)
{
	set_enabled(inst, *(bool *)on);
}

static noinline void toggle_with_mutex(struct perf_counter *counter, bool on)
{
	guard(mutex)(&root_of(counter)->mutex);
	if (counter->event.inherit)
		toggle_inherited(counter, on);
	else
		perf_counter_call(&counter->original, toggle_original, &on);
}

static __always_inline int toggle(struct perf_counter *counter, bool on)
{
	if (unlikely(!perf_counter_toggle_quickly(counter, on)))
		toggle_with_mutex(counter, on);
	return 0;
}

static void refresh(struct perf_counter_instance *inst, void *info)
{
	struct perf_counter *counter = inst->counter;
	int *overflows = info;

	if (!perf_counter_allow(counter, *overflows)) {
		*overflows = -EINVAL;
		return;
	}

	if (*overflows && counter->event.restart_period)
		perf_counter_begin_period(inst, counter->event.restart_period);
	set_enabled(inst, true);
}

static noinline int refresh_anywhere(struct perf_counter *counter, int overflows)
{
	apply(counter, refresh, &overflows);
	return min(overflows, 0);
}

static noinline int perf_counter_refresh(struct perf_counter *counter, u32 overflows)
{
	const struct perf_counter_hw_event *event = &counter->event;

	if (unlikely(!event->irq_period || event->inherit || overflows > INT_MAX))
		return -EINVAL;
	if (likely(!event->restart_period && perf_counter_refresh_here(counter, overflows)))
		return 0;
	return refresh_anywhere(counter, overflows);
}

static void set_period(struct perf_counter_instance *inst, void *period)
{
	inst->period = perf_counter_clamp_period(inst, *(u64 *)period);
	perf_counter_begin_period(inst, inst->period);
}

static int perf_counter_set_period(struct perf_counter *counter, u64 period)
{
	apply(counter, set_period, &period);
	return 0;
}

/* The period goes on as if nothing had happened. */
static void change_count(struct perf_counter_instance *inst, u64 count, u64 now)
{
	inst->due += count - perf_counter_update_at(inst, now);
	inst->count = count;
}

static void set_count(struct perf_counter_instance *inst, void *count)
{
	change_count(inst, is_original(inst) ? *(u64 *)count : 0,
		     perf_counter_now(inst->ctx));
	inst->counter->exited.count = 0;
	perf_counter_publish(inst->leader);
}

static int perf_counter_set_count(struct perf_counter *counter, u64 count)
{
	apply(counter, set_count, &count);
	return 0;
}

static void reset(struct perf_counter_instance *inst, void *unused)
{
	struct perf_counter_instance *member, *end = is_leader(inst) ? NULL : inst->next;
	u64 now = perf_counter_now(inst->ctx);

	for (member = inst; member != end; member = member->next) {
		change_count(member, 0, now);
		member->period_began -= perf_counter_time_running(member, now);
		member->enabled = member->state != STATE_OFF ? -now : 0;
		member->running = member->state == STATE_ACTIVE ? -now : 0;
		if (is_original(member))
			member->counter->exited = (struct perf_counter_totals){ };
	}
	perf_counter_publish(inst->leader);
}

static int perf_counter_reset(struct perf_counter *counter)
{
	apply(counter, reset, NULL);
	return 0;
}

static int put_status(const struct perf_counter *counter, void __user *to)
{
	struct perf_counter_status status = {
		.lost		= atomic64_read(&counter->lost),
		.lost_weight	= atomic64_read(&counter->lost_weight),
	};

	if (test_bit(PENDING_REVOKED, &counter->pending))
		status.flags |= PERF_COUNTER_STATUS_REVOKED;
	if (test_bit(PENDING_MISSED, &counter->pending))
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

static int set_output(struct file *file, int fd)
{
	struct perf_counter *counter = file->private_data, *output;

	CLASS(fd, other)(fd);
	if (!fd_file(other) || fd_file(other)->f_op != file->f_op)
		return -EBADF;

	output = fd_file(other)->private_data;
	if (!(counter->event.record_type & output->event.record_type & PERF_COUNTER_RECORD_ID))
		return -EINVAL;
	return perf_counter_redirect(counter, output);
}

static long ioctl_with_argument(struct perf_counter *counter, unsigned int cmd,
				unsigned long arg)
{
	const struct perf_counter_hw_event *event = &counter->event;
	u64 value;

	if (get_user(value, (u64 __user *)arg))
		return -EFAULT;
	if (cmd == PERF_COUNTER_IOC_SET_COUNT)
		return perf_counter_set_count(counter, value);

	if (!event->irq_period || event->freq || !value || value > S64_MAX)
		return -EINVAL;
	return perf_counter_set_period(counter, value);
}

static noinline long other_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct perf_counter *counter = file->private_data;

	switch (cmd) {
	case PERF_COUNTER_IOC_SET_COUNT:
	case PERF_COUNTER_IOC_PERIOD:
		return ioctl_with_argument(counter, cmd, arg);
	case PERF_COUNTER_IOC_RESET:
		return perf_counter_reset(counter);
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

/* The first three surround what a program measures, so they carry nothing of the others. */
long perf_counter_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	int err = security_perf_counter_permission(file, MAY_WRITE);

	if (err)
		return err;
	if (cmd == PERF_COUNTER_IOC_ENABLE)
		return toggle(file->private_data, true);
	if (cmd == PERF_COUNTER_IOC_DISABLE)
		return toggle(file->private_data, false);
	if (cmd == PERF_COUNTER_IOC_REFRESH)
		return perf_counter_refresh(file->private_data, arg);
	return other_ioctl(file, cmd, arg);
}
