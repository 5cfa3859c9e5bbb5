// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* perf_events gives no reasons, and EINVAL for much. A simpler request tells which. */
#include <fcntl.h>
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
	struct scope			scope;
	int				group_fd;
	struct perf_counter_error	*error;
};

static const struct perf_event_attr least = { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1 };

static int call(const struct perf_event_attr *attr, struct scope scope, int group_fd)
{
	int fd = syscall(SYS_perf_event_open, attr, scope.pid, scope.cpu, group_fd,
			 PERF_FLAG_FD_CLOEXEC | (scope.is_cgroup ? PERF_FLAG_PID_CGROUP : 0));

	return fd < 0 ? -errno : fd;
}

/* 0 if it would open as a leader. */
static int try_alone(struct perf_event_attr attr, struct scope scope)
{
	int fd;

	attr.size = sizeof(attr);
	attr.disabled = 1;
	fd = call(&attr, scope, -1);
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
	struct perf_counter_error *error = request->error;
	bool has_native = !access(PMU_DIR, F_OK);

	if (try_alone(least, OWN_THREAD))
		return libpc_fail(error, EACCES,
				  "%sa container or kernel.perf_event_paranoid (%lld) forbids perf_events; allow it, or put 'perf-counter-vm --' before the command",
				  has_native ? "" : "this kernel has no perf_counter, and ",
				  libpc_read_number(PARANOID, 2));
	if (request->scope.pid == -1 || request->scope.is_cgroup)
		return libpc_fail(error, EACCES,
				  "counting a whole CPU (pid -1) or a cgroup needs CAP_PERFMON; run as root, or set kernel.perf_event_paranoid to 0");
	if (try_alone(least, TASK_SCOPE(request->scope.pid, -1)))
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
	if (request->attr.sample_period && !try_alone(simpler, request->scope))
		return libpc_fail(request->error, EOPNOTSUPP,
				  "its PMU takes no samples; count it with 'perf-counter stat'");

	simpler.exclude_user = 0;
	simpler.exclude_kernel = 0;
	simpler.exclude_hv = 0;
	if (request->attr.exclude_hv && try_alone(simpler, request->scope) != -EINVAL)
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
	if (try_alone(cycles, OWN_THREAD) == -ENOENT)
		return libpc_refuse(request->error, ENODEV, PERF_COUNTER_REASON_NO_PMU);

	imprecise.precise_ip = 0;
	if (request->attr.precise_ip && !try_alone(imprecise, request->scope))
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
	if (request->group_fd >= 0 && !try_alone(attr, request->scope))
		return libpc_refuse(error, ENOSPC, PERF_COUNTER_REASON_NEVER_FITS);
	attr.inherit_thread = 0;
	if (request->attr.inherit_thread && !try_alone(attr, request->scope))
		return libpc_fail(error, EOPNOTSUPP,
				  "perf_events tells threads from child processes only since Linux 5.13; include both (PERF_COUNTER_CHILDREN)");
	if (is_share_of_slots(&attr))
		return libpc_fail(error, EINVAL,
				  "a share of the slots counts only in a group that they lead; write {slots,topdown-retiring}, or use 'perf-counter stat --topdown'");
	if (attr.type == PERF_TYPE_BREAKPOINT || (attr.type >= PERF_TYPE_MAX && !is_of_core(&attr)))
		return explain_other_pmu(request);
	if (try_alone(attr, OWN_THREAD))
		return explain_absence(request);
	return libpc_refuse(error, EINVAL, request->scope.cpu == -1 ?
			    PERF_COUNTER_REASON_NO_TARGET : PERF_COUNTER_REASON_NO_SUCH_CPU);
}

/* 0 unless the cgroup itself is what perf_events refuses. */
static int explain_cgroup(const struct request *request)
{
	struct perf_counter_error *error = request->error;
	struct scope scope = request->scope;

	switch (try_alone(least, scope)) {
	case -EBADF:
		return libpc_refuse(error, EBADF, PERF_COUNTER_REASON_NOT_A_CGROUP);
	case -ENOENT:
		if (faccessat(scope.pid, "cgroup.procs", F_OK, 0))
			return libpc_refuse(error, ENOENT, PERF_COUNTER_REASON_CGROUP_REMOVED);
		return libpc_fail(error, EOPNOTSUPP,
				  "the cgroup lacks perf_events' controller; name one in the hierarchy of v1 that has it or, if there is none, turn on any controller in the root's cgroup.subtree_control");
	case -EINVAL:
		if (try_alone(least, TASK_SCOPE(-1, scope.cpu)) == -EINVAL)
			return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_NO_SUCH_CPU);
		return libpc_fail(error, EOPNOTSUPP,
				  "this kernel's perf_events counts no cgroups; boot one built with CONFIG_CGROUP_PERF");
	default:
		return 0;
	}
}

/* 0 unless it is the bits for guests. */
static int explain_guests(int code, const struct request *request)
{
	struct perf_event_attr simpler = request->attr;

	if ((code != EINVAL && code != EOPNOTSUPP) ||
	    !(simpler.exclude_guest || simpler.exclude_host) ||
	    !try_alone(simpler, request->scope))
		return 0;
	simpler.exclude_guest = 0;
	simpler.exclude_host = 0;
	if (try_alone(simpler, request->scope))
		return 0;
	return libpc_fail(request->error, EOPNOTSUPP,
			  "its PMU counts a host and its guests only together; take :H or :G from the name");
}

static int explain_errno(int code, const struct request *request)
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
				    request->scope.cpu < 0 ? PERF_COUNTER_REASON_NO_PMU :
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

static int explain(int code, struct request *request)
{
	int result = request->scope.is_cgroup ? explain_cgroup(request) : 0;

	result = result ?: explain_guests(code, request);
	/* Those bits are not the cause, or not the only one, and would mislead the rest. */
	request->attr.exclude_guest = 0;
	request->attr.exclude_host = 0;
	return result ?: explain_errno(code, request);
}

static int open_attr(const struct perf_event_attr *attr, struct scope scope, int group_fd,
		     struct perf_counter_error *error)
{
	struct request request = { .scope = scope, .group_fd = group_fd, .error = error };
	int fd = call(attr, scope, group_fd);

	if (fd >= 0)
		return fd;
	/* The caller's struct may be of another version than ours. */
	memcpy(&request.attr, attr, attr->size < sizeof(*attr) ? attr->size : sizeof(*attr));
	return explain(-fd, &request);
}

int perf_counter_attr_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			   struct perf_counter_error *error)
{
	return open_attr(attr, TASK_SCOPE(pid, cpu), group_fd, error);
}

int perf_counter_attr_open_cgroup(const struct perf_event_attr *attr, int cgroup, int cpu,
				  int group_fd, struct perf_counter_error *error)
{
	return open_attr(attr, CGROUP_SCOPE(cgroup, cpu), group_fd, error);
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

int libpc_perf_open(const struct perf_counter_event *event, int kind, struct scope scope,
		    int group_fd, struct perf_counter_error *error)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	int result;

	if (what_groups_lack(&event->hw))
		return libpc_perf_lacks(what_groups_lack(&event->hw), error);
	if (event->flags & PERF_COUNTER_UNCORE && (scope.pid != -1 || scope.is_cgroup))
		return libpc_fail(error, EINVAL,
				  "its PMU lies outside the core, and counts no thread; open it on a CPU, in a group of its own");
	if (scope.is_cgroup && (event->hw.inherit || event->hw.inherit_thread))
		return libpc_refuse(error, EINVAL, PERF_COUNTER_REASON_INHERIT_ON_CPU);
	result = libpc_perf_attr(event, kind, &attr, error);

	/* Precision is a matter of samples, and x86 refuses it without them. */
	attr.precise_ip = 0;
	return result ?: open_attr(&attr, scope, group_fd, error);
}
