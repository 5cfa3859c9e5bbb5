// SPDX-License-Identifier: GPL-2.0
/*
 * The sentence for each refusal. The kernel gives only an errno value, so the
 * request is held against the ABI's rules here to find the field at fault.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "internal.h"

#define PARANOID	"/proc/sys/kernel/perf_counter_paranoid"
#define RECORD_TYPES	(2 * PERF_COUNTER_RECORD_CALLCHAIN - 1)
#define READ_FORMATS	(2 * PERF_COUNTER_FORMAT_GROUP - 1)

#define REASON(cause, remedy)	(cause "; " remedy)

struct request {
	const struct perf_counter_hw_event	*hw;
	pid_t					pid;
	int					cpu;
	bool					member;
};

int libpc_fail(struct perf_counter_error *error, int code, const char *format, ...)
{
	va_list args;

	if (error) {
		error->code = code;
		va_start(args, format);
		vsnprintf(error->message, sizeof(error->message), format, args);
		va_end(args);
		/* It quotes the caller's text, and has to stay one line. */
		for (char *at = error->message; *at; at++)
			if ((unsigned char)*at < ' ' || *at == '\177')
				*at = '?';
	}
	errno = code;
	return -code;
}

int libpc_no_memory(struct perf_counter_error *error)
{
	return libpc_fail(error, ENOMEM,
			  "out of memory; close some counters or raise the memory limit");
}

static bool is_privileged(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, data) &&
	       (data[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON) ||
		data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

static bool is_locked_down(void)
{
	char text[64];

	return libpc_read_text("/sys/kernel/security/lockdown", text, sizeof(text)) &&
	       strstr(text, "[confidentiality]");
}

static const char *why_denied(const struct request *request)
{
	const struct perf_counter_hw_event *hw = request->hw;
	long long paranoid = libpc_read_number(PARANOID, 2);
	bool privileged = is_privileged();

	if (!privileged) {
		if (request->pid == -1)
			return REASON("counting a whole CPU (pid -1) needs CAP_PERFMON",
				      "run as root, or count a thread");
		if (has_type(hw->config, PERF_COUNTER_TYPE_TRACEPOINT))
			return REASON("a tracepoint in config needs CAP_PERFMON", "run as root");
		if (hw->nmi)
			return REASON("nmi needs CAP_PERFMON", "run as root, or do without it");
		if (paranoid >= 3)
			return REASON("kernel.perf_counter_paranoid is 3, which allows nothing",
				      "set it to 2, or run as root");
		if (paranoid == 2 && !hw->exclude_kernel)
			return REASON("counting kernel mode needs CAP_PERFMON",
				      "set exclude_kernel (:u), or kernel.perf_counter_paranoid to 1");
	}
	if (hw->irq_period && !hw->exclude_kernel && is_locked_down())
		return REASON("kernel lockdown forbids sampling kernel mode",
			      "set exclude_kernel (add :u to the name)");
	if (request->pid > 0 && hw->block)
		return REASON("block needs the right to attach to the thread in pid with ptrace",
			      "choose a child of yours, or run as root");
	if (request->pid > 0 && !privileged)
		return REASON("pid names a thread that you may not ptrace",
			      "choose one of your own, or run as root");
	return REASON("a security module or a container forbids this counter",
		      "look in the audit log, and allow it in the policy");
}

static const char *why_invalid_fields(const struct perf_counter_hw_event *hw)
{
	if (hw->size && hw->size < PERF_COUNTER_HW_EVENT_SIZE_VER0)
		return REASON("size is too small", "set it to 0 or to the size of the struct");
	if (hw->__reserved_1 || hw->__reserved_2)
		return REASON("a reserved field is not zero",
			      "clear the struct before filling it in");
	if (hw->record_type & ~(__u64)RECORD_TYPES)
		return REASON("record_type has an unknown bit",
			      "use only PERF_COUNTER_RECORD_ values");
	if (hw->read_format & ~(__u64)READ_FORMATS)
		return REASON("read_format has an unknown bit",
			      "use only PERF_COUNTER_FORMAT_ values");
	if (hw->irq_period >> 63)
		return REASON("irq_period is too large", "keep it below 2^63");
	if (hw->restart_period >> 63)
		return REASON("restart_period is too large", "keep it below 2^63");
	if (hw->exclude_user && hw->exclude_kernel)
		return REASON("exclude_user with exclude_kernel leaves nothing to count",
			      "clear one");
	if (hw->block && hw->signal_self)
		return REASON("a thread that block stops cannot take signal_self's signal",
			      "clear one");
	if (!hw->irq_period && (hw->block || hw->signal_self || hw->restart_period))
		return REASON("block, signal_self and restart_period need overflows",
			      "set irq_period");
	if (hw->sole_owner && !uses_pmu(hw->config))
		return REASON("sole_owner needs a hardware event in config",
			      "choose one, or clear it");
	return NULL;
}

static const char *why_invalid_target(const struct request *request)
{
	const struct perf_counter_hw_event *hw = request->hw;

	if (request->pid == -1 && request->cpu == -1)
		return REASON("pid and cpu are both -1", "name a thread, a CPU or both");
	if (request->pid < -1)
		return REASON("pid is below -1",
			      "give a thread, 0 for the caller, or -1 for a whole CPU");
	if (request->cpu < -1 || request->cpu >= sysconf(_SC_NPROCESSORS_CONF))
		return REASON("cpu names no CPU of this machine",
			      "see /sys/devices/system/cpu/possible");
	if (request->pid != -1 && hw->sole_owner)
		return REASON("sole_owner is for a whole CPU", "set pid to -1");
	if (request->pid != -1)
		return NULL;
	if (hw->inherit || hw->inherit_once || hw->inherit_thread)
		return REASON("a whole CPU has no children to inherit a counter",
			      "clear the inherit bits");
	if (hw->enable_on_exec || hw->block || hw->signal_self)
		return REASON("enable_on_exec, block and signal_self need a thread",
			      "clear them, or give a pid");
	return NULL;
}

static const char *why_invalid(const struct request *request)
{
	const struct perf_counter_hw_event *hw = request->hw;
	const char *why = why_invalid_fields(hw) ?: why_invalid_target(request);
	/* All but the event, unit mask, edge, invert and counter mask. */
	__u64 reserved = libpc_pmu_is("amd") ? ~0xfff84ffffULL : ~0xff84ffffULL;

	if (why)
		return why;
	if (is_raw(hw->config) && hw->config & ~PERF_COUNTER_RAW_FLAG & reserved)
		return REASON("the raw code in config has reserved bits",
			      "keep to the event, unit mask, edge, invert and counter mask");
	if (request->member && (hw->pinned || hw->exclusive))
		return REASON("only a leader can be pinned or exclusive",
			      "set that on the group's first event");
	if (request->member)
		return REASON("group_fd must be a leader with the same pid, cpu and inherit bits",
			      "open the member just as its leader");
	return REASON("flags is not 0, or this kernel lacks a bit of hw_event",
		      "pass 0, and clear the newer bits");
}

static const char *why_absent(const struct perf_counter_hw_event *hw)
{
	if (has_type(hw->config, PERF_COUNTER_TYPE_TRACEPOINT))
		return REASON("no tracepoint has the id in config",
			      "load its module, and read the id from tracefs again");
	if (is_raw(hw->config) || libpc_generic_name(hw->config))
		return REASON("this CPU lacks the event in config",
			      "choose one that 'perf-counter list' shows");
	return REASON("config has an unknown type or id", "build it with PERF_COUNTER_CONFIG()");
}

static const char *why_no_device(const struct request *request)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", request->cpu);
	if (request->cpu >= 0 && (!uses_pmu(request->hw->config) || !libpc_read_number(path, 1)))
		return REASON("cpu names a CPU that is offline",
			      "bring it online, or choose another");
	return REASON("this machine has no supported PMU, as is usual in a virtual machine",
		      "use software events such as task-clock, or run under perf-counter-vm, which emulates one");
}

static const char *why_no_room(const struct request *request)
{
	if (!uses_pmu(request->hw->config))
		return REASON("a group holds 32 members, and a thread or a CPU 1024 counters",
			      "split the group, or close some");
	if (!libpc_read_number(PMU_DIR "overcommit", 1))
		return REASON("no register is free, and counters may not take turns",
			      "close some, or write 1 to overcommit in " PMU_DIR);
	if (request->pid != -1 && libpc_read_number(PMU_DIR "reserve_percpu", 0))
		return REASON("too few registers are left to threads",
			      "count fewer events in a group, or lower reserve_percpu in sysfs");
	if (request->member)
		return REASON("the group would not fit on the PMU, or passes 32 members",
			      "split it into smaller groups");
	return REASON("a thread or a CPU holds 1024 counters at most", "close some");
}

static const char *why_refused(int code, const struct request *request)
{
	switch (code) {
	case EPERM:
		if (libpc_kernel_has_counters())
			return REASON("a seccomp filter forbids perf_counter_open()",
				      "allow system call 390 in its policy");
		/* A container's filter refuses each call that it does not know. */
		__attribute__((__fallthrough__));
	case ENOSYS:
		return REASON("this kernel has no perf_counter",
			      "boot one built with CONFIG_PERF_COUNTERS, or put 'perf-counter-vm --' before the command");
	case EFAULT:
		return REASON("hw_event is not readable", "pass the address of a whole struct");
	case E2BIG:
		return REASON("size covers fields that this kernel lacks",
			      "leave them zero, or use a newer kernel");
	case EINVAL:
		return why_invalid(request);
	case EACCES:
		return why_denied(request);
	case ENOENT:
		return why_absent(request->hw);
	case ENODEV:
		return why_no_device(request);
	case ENOSPC:
		return why_no_room(request);
	case EBUSY:
		if (request->hw->sole_owner)
			return REASON("sole_owner needs the PMU, but a thread or perf has it",
				      "close those first");
		return REASON("perf_events (perf, KVM) or a sole_owner counter holds the PMU",
			      "stop it, or use software events");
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

void perf_counter_explain(int code, const struct perf_counter_hw_event *hw_event, pid_t pid,
			  int cpu, int group_fd, struct perf_counter_error *error)
{
	const struct request request = { hw_event, pid, cpu, group_fd != -1 };
	const char *why = why_refused(code, &request);
	char text[128];

	if (why)
		libpc_fail(error, code, "%s", why);
	else if (code == ENOMEM)
		libpc_no_memory(error);
	else
		libpc_fail(error, code, "perf_counter_open() gave \"%s\"; look in the kernel's log",
			   strerror_r(code, text, sizeof(text)));
}

const char *perf_counter_strerror(int result)
{
	switch (-result) {
	case ENOSPC:
		return REASON("the pinned group did not fit on the PMU and is in the error state",
			      "pin fewer events, then enable it again");
	case ENODATA:
		return REASON("the group never had a turn on the PMU",
			      "measure for longer, or count fewer events");
	case EBADMSG:
		return REASON("a record is malformed",
			      "let only the kernel write to the ring, and decode with the counter's record_type");
	case ENOMSG:
		return REASON("the record is not a sample", "look at its type before decoding it");
	case ESTALE:
		return REASON("a forked child does not get its parent's ring", "map it again");
	case ESRCH:
		return REASON("the counted threads are all gone",
			      "read what is left, and close the counter");
	case EBADF:
		return REASON("the counter's descriptor was closed",
			      "leave that to perf_counter_group_close()");
	case EINVAL:
		return REASON("an argument is out of range, or the region has not ended",
			      "see libperf_counter(3)");
	default:
		return result >= 0 ? "no error" : strerror(-result);
	}
}
