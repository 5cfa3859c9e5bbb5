// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/ptrace.h>
#include <linux/security.h>

#include "abi/access.h"
#include "core/refuse.h"

int perf_counter_paranoid __read_mostly;

/* A machine that keeps its users from perf_events must not be opened up by booting us. */
int perf_counter_paranoid_level(void)
{
	return READ_ONCE(perf_counter_paranoid) ?:
	       clamp(READ_ONCE(sysctl_perf_event_paranoid), 2, 3);
}

/* What in this open, if anything, takes the capability. */
static enum perf_counter_reason needs_capability(const struct perf_counter_hw_event *event,
						 bool on_thread)
{
	int paranoid = perf_counter_paranoid_level();

	if (!on_thread)
		return PERF_COUNTER_REASON_WHOLE_CPU;
	if (perf_counter_event_type(event) == PERF_COUNTER_TYPE_TRACEPOINT)
		return PERF_COUNTER_REASON_TRACEPOINT;
	if (event->nmi)
		return PERF_COUNTER_REASON_NMI;
	if (paranoid >= 3)
		return PERF_COUNTER_REASON_PARANOID;
	if (paranoid == 2 && !event->exclude_kernel)
		return PERF_COUNTER_REASON_KERNEL_MODE;
	return PERF_COUNTER_REASON_NONE;
}

static int ask_security_module(const struct perf_counter_hw_event *event, bool on_thread)
{
	int err = security_perf_event_open(PERF_SECURITY_OPEN);

	if (!err && !event->exclude_kernel)
		err = security_perf_event_open(PERF_SECURITY_KERNEL);
	if (!err && !on_thread)
		err = security_perf_event_open(PERF_SECURITY_CPU);
	if (!err && perf_counter_event_type(event) == PERF_COUNTER_TYPE_TRACEPOINT)
		err = security_perf_event_open(PERF_SECURITY_TRACEPOINT);
	return err;
}

int perf_counter_may_open(const struct perf_counter_hw_event *event, bool on_thread,
			  enum perf_counter_reason *why)
{
	enum perf_counter_reason reason = needs_capability(event, on_thread);
	int err;

	if (reason && !perfmon_capable())
		return perf_counter_refuse(why, reason);
	if (event->irq_period && !event->exclude_kernel && security_locked_down(LOCKDOWN_PERF))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_LOCKDOWN);

	err = ask_security_module(event, on_thread);
	if (err)
		*why = PERF_COUNTER_REASON_SECURITY_MODULE;
	return err;
}

/* Stopping a thread, or sending it any signal, is more than watching it. */
static bool controls_thread(const struct perf_counter_hw_event *event)
{
	return event->block || event->signal_self;
}

/* The caller holds the exec_update_lock of @task until the counter is in. */
int perf_counter_may_watch(const struct perf_counter *counter, struct task_struct *task,
			   enum perf_counter_reason *why)
{
	lockdep_assert_held(&task->signal->exec_update_lock);
	if (controls_thread(&counter->event)) {
		if (!ptrace_may_access(task, PTRACE_MODE_ATTACH_REALCREDS))
			return perf_counter_refuse(why, PERF_COUNTER_REASON_PTRACE_ATTACH);
	} else if (!counter->opener.privileged &&
		   !ptrace_may_access(task, PTRACE_MODE_READ_REALCREDS)) {
		return perf_counter_refuse(why, PERF_COUNTER_REASON_PTRACE_READ);
	}
	return 0;
}

static bool has(int capability)
{
	return cap_raised(current_cred()->cap_effective, capability) &&
	       ns_capable_noaudit(&init_user_ns, capability);
}

static bool is_privileged(void)
{
	return has(CAP_PERFMON) || has(CAP_SYS_ADMIN);
}

/* An open passes on the right to the thread that it named, and to no other. */
bool perf_counter_may_attach(const struct perf_counter *counter, struct task_struct *task)
{
	enum perf_counter_reason why;

	if (counter->opener.privileged && !is_privileged())
		return false;
	return !perf_counter_may_watch(counter, task, &why);
}

void perf_counter_note_opener(struct perf_counter *counter)
{
	const struct perf_counter_hw_event *event = &counter->event;

	counter->opener.uid = current_euid();
	counter->opener.privileged = is_privileged() &&
				     (!controls_thread(event) || has(CAP_SYS_PTRACE));
	counter->opener.process = arch_perf_counter_process();
	counter->opener.pid_ns = get_pid_ns(task_active_pid_ns(current));
	if (event->block)
		counter->opener.pid = get_pid(task_pid(current));
}

/*
 * Did a privileged user put @counter on the current thread, without its say? Uid 0
 * alone does not show that they are the same: a container's root has it too.
 */
bool perf_counter_is_forced(const struct perf_counter *counter)
{
	if (!counter->opener.privileged || counter->event.thread_control)
		return false;
	if (!uid_eq(counter->opener.uid, current_euid()))
		return true;
	return uid_eq(counter->opener.uid, GLOBAL_ROOT_UID) &&
	       counter->opener.process != arch_perf_counter_process() && !is_privileged();
}
