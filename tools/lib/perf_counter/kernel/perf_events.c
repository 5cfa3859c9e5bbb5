// SPDX-License-Identifier: GPL-2.0
/* perf_events gives no reasons, and EINVAL for much. A simpler request tells which. */
#include <unistd.h>
#include <sys/syscall.h>

#include "kernel/encoding.h"
#include "kernel/explain.h"
#include "kernel/machine.h"
#include "kernel/perf_events.h"
#include "kernel/pmus.h"

#define PARANOID	"/proc/sys/kernel/perf_event_paranoid"

struct request {
	struct perf_event_attr		attr;
	pid_t				pid;
	int				cpu, group_fd;
	struct perf_counter_error	*error;
};

static int call(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* 0 if it would open as a leader. */
static int try_alone(struct perf_event_attr attr, pid_t pid, int cpu)
{
	int fd;

	attr.size = sizeof(attr);
	attr.disabled = 1;
	fd = call(&attr, pid, cpu, -1);
	return fd < 0 ? fd : close(fd);
}

static bool is_of_core(const struct perf_event_attr *attr)
{
	for (int kind = KIND_EFFICIENCY; kind < NR_KINDS; kind++)
		if (attr->type == libpc_pmu_type(libpc_kind_name(kind)))
			return true;
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
	       attr->type == PERF_TYPE_RAW;
}

static int explain_denial(const struct request *request)
{
	const struct perf_event_attr least = { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1 };
	struct perf_counter_error *error = request->error;
	bool has_native = !access(PMU_DIR, F_OK);

	if (try_alone(least, 0, -1))
		return libpc_fail(error, EACCES,
				  "%sa container or kernel.perf_event_paranoid (%lld) forbids perf_events; allow it, or put 'perf-counter-vm --' before the command",
				  has_native ? "" : "this kernel has no perf_counter, and ",
				  libpc_read_number(PARANOID, 2));
	if (request->pid == -1)
		return libpc_fail(error, EACCES,
				  "counting a whole CPU (pid -1) needs CAP_PERFMON; run as root, or set kernel.perf_event_paranoid to 0");
	if (try_alone(least, request->pid, -1))
		return libpc_refuse(error, EACCES, PERF_COUNTER_REASON_PTRACE_READ);
	if (is_scheduler_event(&request->attr))
		return libpc_fail(error, EOPNOTSUPP,
				  "perf_events counts switches and migrations only for those who may count kernel mode; run as root, or set kernel.perf_event_paranoid to 1");
	if (!request->attr.exclude_kernel)
		return libpc_fail(error, EACCES,
				  "counting kernel mode needs CAP_PERFMON; set exclude_kernel (:u), or kernel.perf_event_paranoid to 1");
	return libpc_refuse(error, EACCES, PERF_COUNTER_REASON_NONE);
}

static int explain_other_pmu(const struct request *request)
{
	struct perf_event_attr simpler = request->attr;

	if (simpler.type == PERF_TYPE_BREAKPOINT)
		return libpc_fail(request->error, EINVAL,
				  "the CPU cannot watch that; align the address to the length, use w or rw and not r alone, and watch the kernel only as root");

	simpler.sample_period = 0;
	simpler.freq = 0;
	if (request->attr.sample_period && !try_alone(simpler, request->pid, request->cpu))
		return libpc_fail(request->error, EOPNOTSUPP,
				  "its PMU takes no samples; count it with 'perf-counter stat'");

	simpler.exclude_user = 0;
	simpler.exclude_kernel = 0;
	simpler.exclude_hv = 0;
	if (request->attr.exclude_hv && try_alone(simpler, request->pid, request->cpu) != -EINVAL)
		return libpc_fail(request->error, EOPNOTSUPP,
				  "its PMU counts user and kernel mode only together; name no mode, and run as root or set kernel.perf_event_paranoid to 1");
	return libpc_fail(request->error, ENOENT,
			  "its PMU refuses these terms; choose an event that 'perf-counter list pmu' shows");
}

static int explain_absence(const struct request *request)
{
	const struct perf_event_attr cycles = { .exclude_kernel = 1 };
	struct perf_event_attr imprecise = request->attr;

	if (request->attr.type >= PERF_TYPE_MAX && !is_of_core(&request->attr))
		return explain_other_pmu(request);
	if (!is_of_core(&request->attr))
		return libpc_refuse(request->error, ENOENT, PERF_COUNTER_REASON_NONE);
	if (try_alone(cycles, 0, -1) == -ENOENT)
		return libpc_refuse(request->error, ENODEV, PERF_COUNTER_REASON_NO_PMU);

	imprecise.precise_ip = 0;
	if (request->attr.precise_ip && !try_alone(imprecise, request->pid, request->cpu))
		return libpc_fail(request->error, EOPNOTSUPP,
				  "this CPU cannot sample the event so precisely; give fewer p, or :P for as many as it has");
	return libpc_refuse(request->error, ENOENT, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);
}

/* Intel's shares of the slots have event 0, and a unit mask from 0x80. */
static bool is_share_of_slots(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_RAW && (attr->config & ~0x0f00ULL) == 0x8000;
}

static int explain_invalid(const struct request *request)
{
	struct perf_counter_error *error = request->error;
	struct perf_event_attr attr = request->attr;

	if (request->group_fd >= 0 && (attr.pinned || attr.exclusive))
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_LEADER_ONLY);
	if (request->group_fd >= 0 && !try_alone(attr, request->pid, request->cpu))
		return libpc_refuse(error, ENOSPC, PERF_COUNTER_REASON_NEVER_FITS);
	attr.inherit_thread = 0;
	if (request->attr.inherit_thread && !try_alone(attr, request->pid, request->cpu))
		return libpc_fail(error, EOPNOTSUPP,
				  "perf_events tells threads from child processes only since Linux 5.13; include both (PERF_COUNTER_CHILDREN)");
	if (is_share_of_slots(&attr))
		return libpc_fail(error, EINVAL,
				  "a share of the slots counts only in a group that they lead; write {slots,topdown-retiring}, or use 'perf-counter stat --topdown'");
	if (attr.type == PERF_TYPE_BREAKPOINT || (attr.type >= PERF_TYPE_MAX && !is_of_core(&attr)))
		return explain_other_pmu(request);
	if (try_alone(attr, 0, -1))
		return explain_absence(request);
	return libpc_refuse(error, EINVAL, request->cpu == -1 ? PERF_COUNTER_REASON_NO_TARGET :
								PERF_COUNTER_REASON_NO_SUCH_CPU);
}

static int explain(int code, const struct request *request)
{
	switch (code) {
	case EACCES:
	case EPERM:
		return explain_denial(request);
	case EINVAL:
		return explain_invalid(request);
	case ENOENT:
	case EOPNOTSUPP:
		return explain_absence(request);
	case ENODEV:
		return libpc_refuse(request->error, ENODEV,
				    request->cpu < 0 ? PERF_COUNTER_REASON_NO_PMU :
						       PERF_COUNTER_REASON_CPU_OFFLINE);
	case ENXIO:
		return libpc_fail(request->error, EOPNOTSUPP,
				  "the event needs a second register, which this machine hides, as most virtual ones do; choose another");
	case ENOSYS:
		return libpc_fail(request->error, ENOSYS,
				  "this kernel has %s perf_events; put 'perf-counter-vm --' before the command",
				  access(PMU_DIR, F_OK) ? "neither perf_counter nor" : "no");
	}
	if (code == ENOSPC && request->attr.type == PERF_TYPE_BREAKPOINT)
		return libpc_fail(request->error, ENOSPC,
				  "no debug register is left, of the four that x86 has; watch fewer addresses");
	return libpc_refuse(request->error, code, PERF_COUNTER_REASON_NONE);
}

int perf_counter_attr_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			   struct perf_counter_error *error)
{
	struct request request = { .pid = pid, .cpu = cpu, .group_fd = group_fd, .error = error };
	int fd = call(attr, pid, cpu, group_fd);

	if (fd >= 0)
		return fd;
	/* The caller's struct may be of another version than ours. */
	memcpy(&request.attr, attr, attr->size < sizeof(*attr) ? attr->size : sizeof(*attr));
	return explain(-fd, &request);
}

static const char *what_groups_lack(const struct perf_counter_hw_event *hw)
{
	if (hw->irq_period || hw->restart_period || hw->record_type || hw->wakeup_events ||
	    hw->track || hw->nmi || hw->signal_self || hw->block || hw->freq || hw->build_id ||
	    hw->stagger)
		return "sampling";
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

int libpc_perf_open(const struct perf_counter_event *event, int kind, pid_t pid, int cpu,
		    int group_fd, struct perf_counter_error *error)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	int result;

	if (what_groups_lack(&event->hw))
		return libpc_perf_lacks(what_groups_lack(&event->hw), error);
	if (event->flags & PERF_COUNTER_UNCORE && pid != -1)
		return libpc_fail(error, EINVAL,
				  "its PMU lies outside the core, and counts no thread; open it on a CPU, in a group of its own");
	result = libpc_perf_attr(event, kind, &attr, error);

	/* Precision is a matter of samples, and x86 refuses it without them. */
	attr.precise_ip = 0;
	return result ?: perf_counter_attr_open(&attr, pid, cpu, group_fd, error);
}
