// SPDX-License-Identifier: GPL-2.0
/*
 * Who may count what. Documentation/perf_counter/security.rst gives the reasons.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/ptrace.h>
#include <linux/security.h>

#include "internal.h"

int perf_counter_paranoid __read_mostly = 2;

static bool needs_capability(const struct perf_counter_hw_event *event, bool on_thread)
{
	int paranoid = READ_ONCE(perf_counter_paranoid);

	return paranoid >= 3 || (paranoid == 2 && !event->exclude_kernel) || !on_thread ||
	       event->nmi || perf_counter_event_type(event) == PERF_COUNTER_TYPE_TRACEPOINT;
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

int perf_counter_may_open(const struct perf_counter_hw_event *event, bool on_thread)
{
	if (needs_capability(event, on_thread) && !perfmon_capable())
		return -EACCES;
	if (event->irq_period && !event->exclude_kernel && security_locked_down(LOCKDOWN_PERF))
		return -EACCES;
	return ask_security_module(event, on_thread);
}

/* Stopping a thread, or sending it any signal, is more than watching it. */
static bool controls_thread(const struct perf_counter_hw_event *event)
{
	return event->block || event->signal_self;
}

/* The caller holds the exec_update_lock of @task until the counter is in. */
int perf_counter_may_watch(const struct perf_counter_desc *desc, struct task_struct *task)
{
	if (controls_thread(&desc->event))
		return ptrace_may_access(task, PTRACE_MODE_ATTACH_REALCREDS) ? 0 : -EACCES;
	if (desc->privileged || ptrace_may_access(task, PTRACE_MODE_READ_REALCREDS))
		return 0;
	return -EACCES;
}

static bool has(int capability)
{
	return cap_raised(current_cred()->cap_effective, capability) &&
	       ns_capable_noaudit(&init_user_ns, capability);
}

void perf_counter_note_opener(struct perf_counter_desc *desc)
{
	const struct perf_counter_hw_event *event = &desc->event;

	desc->uid = current_euid();
	desc->privileged = (has(CAP_PERFMON) || has(CAP_SYS_ADMIN)) &&
			   (!controls_thread(event) || has(CAP_SYS_PTRACE));
	desc->pid_ns = get_pid_ns(task_active_pid_ns(current));
	if (event->block)
		desc->opener = get_pid(task_pid(current));
}

/* Was @desc put on the current thread by a privileged user other than its own? */
bool perf_counter_is_imposed(const struct perf_counter_desc *desc)
{
	return desc->privileged && !uid_eq(desc->uid, current_euid());
}
