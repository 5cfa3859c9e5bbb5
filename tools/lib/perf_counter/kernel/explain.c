// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* The words for a refused open. The rules are the kernel's, which gives the reason. */
#include <unistd.h>
#include <sys/param.h>

#include "internal.h"
#include "kernel/explain.h"
#include "kernel/machine.h"
#include "kernel/syscall.h"

#define WHY(reason, cause, remedy) \
	[PERF_COUNTER_REASON_##reason] = REASON(cause, remedy)

static const char *const sentences[] = {
	WHY(FLAGS, "flags has a bit that this kernel lacks",
	    "pass 0, or PERF_COUNTER_OPEN_CGROUP to a kernel that has it"),
	WHY(RESERVED, "a reserved field is set, or a bit that this kernel lacks, as for :H or :G",
	    "clear the struct before filling it in, or use a newer kernel"),
	WHY(RECORD_TYPE, "record_type has an unknown bit", "use only PERF_COUNTER_RECORD_ values"),
	WHY(READ_FORMAT, "read_format has an unknown bit", "use only PERF_COUNTER_FORMAT_ values"),
	WHY(IRQ_PERIOD, "irq_period is too large", "keep it below 2^63"),
	WHY(RESTART_PERIOD, "restart_period is too large", "keep it below 2^63"),
	WHY(EXCLUDES_ALL,
	    "exclude_user with exclude_kernel, or exclude_host with exclude_guest, leaves nothing to count",
	    "clear one"),
	WHY(BLOCK_AND_SIGNAL, "a thread that block stops cannot take signal_self's signal",
	    "clear one"),
	WHY(NEEDS_PERIOD, "block, signal_self, restart_period, freq and stagger need overflows",
	    "set irq_period"),
	WHY(LEADER_ONLY, "only a leader can be pinned or exclusive",
	    "set that on the group's first event"),
	WHY(OWNER_OF_SOFTWARE, "sole_owner needs a hardware event in config",
	    "choose one, or clear it"),
	WHY(OWNER_ON_THREAD, "sole_owner is for a whole CPU", "set pid to -1, and name no cgroup"),
	WHY(INHERIT_ON_CPU, "only a thread has children to inherit a counter",
	    "clear the inherit bits"),
	WHY(NEEDS_THREAD, "wall-clock, enable_on_exec, block and signal_self need a thread",
	    "do without them, or give a pid"),
	WHY(NO_TARGET, "pid and cpu are both -1", "name a thread, a CPU or both"),
	WHY(NO_SUCH_CPU, "cpu names no CPU of this machine",
	    "see /sys/devices/system/cpu/possible"),
	WHY(RAW_RESERVED, "the raw code in config has reserved bits",
	    "keep to the event, unit mask, edge, invert and counter mask"),
	WHY(UNLIKE_LEADER, "group_fd must be a leader with the same pid, cpu and inherit bits",
	    "open the member just as its leader"),
	WHY(STACK_SIZE, "stack_size does not suit record_type",
	    "give up to 8 MiB with PERF_COUNTER_RECORD_USER_STACK, and 0 without"),
	WHY(UNUSED_ID, "no sample would carry id", "add PERF_COUNTER_RECORD_ID, or clear it"),
	WHY(NEEDS_TRACK, "build_id is a part of the records of track", "set track, or clear it"),
	WHY(FREQUENCY, "the frequency in irq_period is too high, or comes with restart_period",
	    "keep it below kernel.perf_counter_max_irq_rate, and clear restart_period"),
	WHY(CORE_TYPE, "core_type is unknown, or config is no hardware event",
	    "name a kind of core only for a hardware event"),
	WHY(GUEST_OF_SOFTWARE, "only a hardware event can count guests alone",
	    "clear exclude_host (take :G from the name)"),
	WHY(LEADER_COUNTS, "in a cgroup, a member samples or tracks only if its leader does",
	    "make that member the leader, or pin the group"),

	WHY(NOT_A_CGROUP, "the descriptor is not of a directory of cgroup v2",
	    "open one below the mount of type cgroup2"),

	WHY(PARANOID, "kernel.perf_counter_paranoid is 3, which allows nothing",
	    "set it to 2, or run as root"),
	WHY(KERNEL_MODE, "counting kernel mode needs CAP_PERFMON",
	    "set exclude_kernel (:u), or kernel.perf_counter_paranoid to 1"),
	WHY(WHOLE_CPU, "counting a whole CPU (pid -1) or a cgroup needs CAP_PERFMON",
	    "run as root, or count a thread"),
	WHY(TRACEPOINT, "a tracepoint in config needs CAP_PERFMON", "run as root"),
	WHY(NMI, "nmi needs CAP_PERFMON", "run as root, or do without it"),
	WHY(LOCKDOWN, "kernel lockdown forbids sampling kernel mode",
	    "set exclude_kernel (add :u to the name)"),
	WHY(SECURITY_MODULE, "a security module forbids this counter",
	    "look in the audit log, and allow it in the policy"),
	WHY(PTRACE_READ, "pid names a thread that you may not ptrace",
	    "choose one of your own, or run as root"),
	WHY(PTRACE_ATTACH, "stopping or signalling the thread in pid needs the right to ptrace it",
	    "choose a child of yours, or run as root"),

	WHY(UNKNOWN_EVENT, "config has an unknown type or id",
	    "build it with PERF_COUNTER_CONFIG()"),
	WHY(NOT_ON_THIS_CPU, "this CPU lacks the event in config",
	    "choose one that 'perf-counter list' shows"),
	WHY(NO_SUCH_TRACEPOINT, "no tracepoint has the id in config",
	    "load its module, and read the id from tracefs again"),
	WHY(PSEUDO_EVENT, "the raw code is a pseudo-code of perf's, which selects no event",
	    "use the event's generic name, or 'perf-counter stat --topdown'"),
	WHY(SECOND_REGISTER, "the event needs a second register, which is not programmed",
	    "let perf_events count it"),
	WHY(MISCOUNTS, "this CPU cannot count the event rightly, by an erratum or by sharing it",
	    "choose another"),
	WHY(NO_SUCH_CORE, "this machine has no core of the kind in core_type",
	    "write cpu/ for cpu_core/ or cpu_atom/"),
	WHY(CGROUP_REMOVED, "the cgroup has been removed", "choose one that exists"),

	WHY(NO_PMU, "this machine has no supported PMU, as is usual in a virtual machine",
	    "use software events such as task-clock, or the emulated one of perf-counter-vm"),
	WHY(CPU_OFFLINE, "cpu names a CPU that is offline", "bring it online, or choose another"),

	WHY(SOLE_OWNER, "a sole_owner counter holds the PMU", "close it, or use software events"),
	WHY(PMU_IN_USE, "a thread counts, which rules out sole_owner", "close its counters"),
	WHY(GUEST_HAS_PMU, "a KVM guest has the whole PMU, so the host cannot count within it",
	    "set exclude_guest (add :H to the name), or stop that guest"),

	WHY(GROUP_FULL, "a group holds 32 members at most", "split it into smaller groups"),
	WHY(CONTEXT_FULL, "a thread, CPU or cgroup holds 1024 counters of users like you at most",
	    "close some"),
	WHY(NEVER_FITS, "the group would not fit on the PMU", "split it into smaller groups"),
	WHY(RESERVED_FOR_CPUS, "too few registers are left to threads",
	    "count fewer events in a group, or lower reserve_percpu in " PMU_DIR),
	WHY(OVERCOMMIT, "no register is free, and counters may not take turns",
	    "close some, or write 1 to overcommit in " PMU_DIR),
};

static const char *sentence_of_errno(int code)
{
	switch (code) {
	case EPERM:
	case ENOSYS:
		/* A container's filter gives either for each call that it does not know. */
		if (!access(PMU_DIR, F_OK))
			return REASON("a seccomp filter forbids perf_counter_open()",
				      "allow system call 390 in its policy");
		return REASON("this kernel has no perf_counter",
			      "boot one built with CONFIG_PERF_COUNTERS, or put 'perf-counter-vm --' before the command");
	case EFAULT:
		return REASON("hw_event is not readable", "pass the address of a whole struct");
	case E2BIG:
		return REASON("size covers fields that this kernel lacks",
			      "leave them zero, or use a newer kernel");
	case EINVAL:
		return REASON("flags, size or another field is invalid, or too new for this kernel",
			      "hold the request against the rules of perf_counter_open()");
	case EACCES:
		return REASON("you may not open this counter",
			      "count the user mode (:u) of your own threads, or run as root");
	case ENOENT:
		return REASON("this machine lacks the event in config",
			      "choose one that 'perf-counter list' shows");
	case ENODEV:
		return REASON("this machine has no supported PMU, or the CPU is offline",
			      "use software events such as task-clock, or run under perf-counter-vm");
	case ENOSPC:
		return REASON("the counter would not fit in its group, its thread or the PMU",
			      "split it into smaller groups, or close some");
	case EBUSY:
		return REASON("another user of the PMU holds all of it",
			      "stop that, or use software events");
	case ESRCH:
		return REASON("pid names no thread, or one that has exited", "choose a live one");
	case EBADF:
		return REASON("group_fd is not a counter", "pass a leader's descriptor, or -1");
	case EMFILE:
	case ENFILE:
		return REASON("no descriptor is left for the counter",
			      "close some, or raise 'ulimit -n'");
	default:
		return NULL;
	}
}

int libpc_refuse(struct perf_counter_error *error, int code, enum perf_counter_reason reason)
{
	const char *sentence = reason < ARRAY_SIZE(sentences) ? sentences[reason] : NULL;
	char text[128];

	sentence = sentence ?: sentence_of_errno(code);
	if (sentence)
		return libpc_fail(error, code, "%s", sentence);
	if (code == ENOMEM)
		return libpc_no_memory(error);
	return libpc_fail(error, code, "the kernel gave \"%s\"; look in its log",
			  strerror_r(code, text, sizeof(text)));
}

enum perf_counter_reason libpc_ask_reason(struct perf_counter_hw_event hw, struct scope scope,
					  int group_fd)
{
	int fd;

	hw.size = MIN(hw.size, sizeof(hw));
	hw.disabled = 1;
	hw.explain = 1;
	hw.reason = PERF_COUNTER_REASON_NONE;
	fd = libpc_native_open(&hw, scope, group_fd);
	if (fd >= 0)
		close(fd);
	return fd < 0 ? hw.reason : PERF_COUNTER_REASON_NONE;
}

void libpc_explain(int code, const struct perf_counter_hw_event *hw, struct scope scope,
		   int group_fd, struct perf_counter_error *error)
{
	enum perf_counter_reason reason = PERF_COUNTER_REASON_NONE;

	if (error && hw && code != EFAULT && perf_counter_abi_version())
		reason = libpc_ask_reason(*hw, scope, group_fd);
	/* Things may have changed meanwhile, and the reason be that of another failure. */
	libpc_refuse(error, code, errno == code ? reason : PERF_COUNTER_REASON_NONE);
}

void perf_counter_explain(int code, const struct perf_counter_hw_event *hw_event, pid_t pid,
			  int cpu, int group_fd, struct perf_counter_error *error)
{
	libpc_explain(code, hw_event, TASK_SCOPE(pid, cpu), group_fd, error);
}
