// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "internal.h"
#include "kernel/explain.h"
#include "kernel/machine.h"
#include "kernel/perf_config.h"
#include "kernel/perf_events.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"
#define PMUS		"/sys/bus/event_source/devices/"
#define PMU_TYPE_SHIFT	32

static long long pmu_of_core(enum perf_counter_core_type type)
{
	if (type == PERF_COUNTER_CORE_PERFORMANCE)
		return libpc_read_number(PMUS "cpu_core/type", -1);
	if (type == PERF_COUNTER_CORE_EFFICIENCY)
		return libpc_read_number(PMUS "cpu_atom/type", -1);
	return -1;
}

bool libpc_perf_is_hybrid(void)
{
	return libpc_is_hybrid() && pmu_of_core(PERF_COUNTER_CORE_PERFORMANCE) >= 0 &&
	       pmu_of_core(PERF_COUNTER_CORE_EFFICIENCY) >= 0;
}

static bool translate_core(const struct perf_counter_hw_event *hw, struct perf_event_attr *attr)
{
	long long pmu = pmu_of_core(hw->core_type);

	if (is_raw(hw->config))
		attr->type = pmu;
	else
		attr->config |= (__u64)pmu << PMU_TYPE_SHIFT;
	return pmu >= 0 && uses_pmu(hw->config);
}

/* To perf_events these happen in kernel mode, and with :u it would count none. */
static bool is_scheduler_event(const struct perf_counter_hw_event *hw)
{
	return hw->config == SW_CONFIG(CONTEXT_SWITCHES) || hw->config == SW_CONFIG(CPU_MIGRATIONS);
}

static void translate_bits(const struct perf_counter_hw_event *hw, struct perf_event_attr *attr)
{
	if (hw->read_format & PERF_COUNTER_FORMAT_TIMES)
		attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (hw->read_format & PERF_COUNTER_FORMAT_GROUP)
		attr->read_format |= PERF_FORMAT_GROUP;
	attr->disabled = hw->disabled;
	attr->enable_on_exec = hw->enable_on_exec;
	attr->pinned = hw->pinned;
	attr->exclusive = hw->exclusive;
	attr->inherit = hw->inherit || hw->inherit_thread;
	attr->inherit_thread = hw->inherit_thread;
	if (is_scheduler_event(hw))
		return;
	attr->exclude_user = hw->exclude_user;
	attr->exclude_kernel = hw->exclude_kernel;
	attr->exclude_hv = hw->exclude_user || hw->exclude_kernel;
}

static const char *what_it_lacks(const struct perf_counter_hw_event *hw)
{
	if (hw->irq_period || hw->restart_period || hw->record_type || hw->wakeup_events ||
	    hw->track || hw->nmi || hw->signal_self || hw->block || hw->freq || hw->build_id ||
	    hw->stagger)
		return "sampling";
	if (hw->exclude_irq)
		return "leaving out interrupt handlers (:q)";
	if (hw->inherit_once)
		return "inherit_once";
	if (hw->sole_owner)
		return "sole_owner";
	if (hw->await_cpu)
		return "await_cpu";
	if (hw->thread_control)
		return "thread_control";
	return hw->__reserved_1 || hw->__reserved_2 ? "a reserved field" : NULL;
}

static int call(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* 0 if it would open as a leader. */
static int try_alone(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd;

	attr.disabled = 1;
	fd = call(&attr, pid, cpu, -1);
	return fd < 0 ? fd : close(fd);
}

static bool has_pmu(void)
{
	const struct perf_event_attr cycles = { .size = sizeof(cycles), .exclude_kernel = 1 };

	return try_alone(cycles, 0, -1) != -ENOENT;
}

static int explain_denial(const struct perf_counter_hw_event *hw, pid_t pid,
			  struct perf_counter_error *error)
{
	const struct perf_event_attr least = {
		.size = sizeof(least), .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1,
	};
	long long level = libpc_read_number(PARANOID, 2);

	if (try_alone(least, 0, -1))
		return libpc_fail(error, EACCES,
				  "this kernel has no perf_counter, and a container or kernel.perf_event_paranoid (%lld) forbids perf_events; allow it, or put 'perf-counter-vm --' before the command",
				  level);
	if (pid == -1)
		return libpc_refuse(error, EACCES, PERF_COUNTER_REASON_WHOLE_CPU);
	if (try_alone(least, pid, -1))
		return libpc_refuse(error, EACCES, PERF_COUNTER_REASON_PTRACE_READ);
	if (is_scheduler_event(hw))
		return libpc_fail(error, EOPNOTSUPP,
				  "perf_events counts switches and migrations only for those who may count kernel mode; run as root, or set kernel.perf_event_paranoid to 1");
	if (!hw->exclude_kernel)
		return libpc_fail(error, EACCES,
				  "counting kernel mode needs CAP_PERFMON; set exclude_kernel (:u), or kernel.perf_event_paranoid to 1");
	return libpc_refuse(error, EACCES, PERF_COUNTER_REASON_NONE);
}

/* perf_events gives no reasons, and EINVAL for much. A simpler request tells which. */
static int explain_invalid(struct perf_event_attr attr, pid_t pid, int cpu, int group_fd,
			   struct perf_counter_error *error)
{
	bool inherit_thread = attr.inherit_thread;

	if (group_fd >= 0 && (attr.pinned || attr.exclusive))
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_LEADER_ONLY);
	if (group_fd >= 0 && !try_alone(attr, pid, cpu))
		return libpc_refuse(error, ENOSPC, PERF_COUNTER_REASON_NEVER_FITS);
	attr.inherit_thread = 0;
	if (inherit_thread && !try_alone(attr, pid, cpu))
		return libpc_fail(error, EOPNOTSUPP,
				  "perf_events tells threads from child processes only since Linux 5.13; include both (PERF_COUNTER_CHILDREN)");
	if (try_alone(attr, 0, -1))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);
	return libpc_refuse(error, EINVAL, cpu == -1 ? PERF_COUNTER_REASON_NO_TARGET :
						       PERF_COUNTER_REASON_NO_SUCH_CPU);
}

static int explain_absence(const struct perf_counter_hw_event *hw, struct perf_counter_error *error)
{
	if (!uses_pmu(hw->config))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_NONE);
	if (!has_pmu())
		return libpc_refuse(error, ENODEV, PERF_COUNTER_REASON_NO_PMU);
	return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);
}

int libpc_perf_open(const struct perf_counter_hw_event *hw, pid_t pid, int cpu, int group_fd,
		    struct perf_counter_error *error)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	int fd;

	if (what_it_lacks(hw))
		return libpc_fail(error, EOPNOTSUPP,
				  "%s is not offered through perf_events; do without it, or put 'perf-counter-vm --' before the command",
				  what_it_lacks(hw));
	if (hw->exclude_user && hw->exclude_kernel)
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_EXCLUDES_ALL);
	if (!libpc_perf_config(hw->config, &attr))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_UNKNOWN_EVENT);
	if (hw->core_type && !translate_core(hw, &attr))
		return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_NO_SUCH_CORE);
	translate_bits(hw, &attr);

	fd = call(&attr, pid, cpu, group_fd);
	switch (fd) {
	case -EACCES:
	case -EPERM:
		return explain_denial(hw, pid, error);
	case -EINVAL:
		return explain_invalid(attr, pid, cpu, group_fd, error);
	case -ENOENT:
	case -EOPNOTSUPP:
		return explain_absence(hw, error);
	case -ENODEV:
		return libpc_refuse(error, ENODEV, cpu < 0 ? PERF_COUNTER_REASON_NO_PMU :
							     PERF_COUNTER_REASON_CPU_OFFLINE);
	case -ENOSYS:
		return libpc_fail(error, ENOSYS,
				  "this kernel has neither perf_counter nor perf_events; put 'perf-counter-vm --' before the command");
	default:
		return fd < 0 ? libpc_refuse(error, -fd, PERF_COUNTER_REASON_NONE) : fd;
	}
}
