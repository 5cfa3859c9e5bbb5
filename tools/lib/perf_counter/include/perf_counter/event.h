/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Events by name, opening them, and the reasons for a refusal. */
#ifndef LIBPERF_COUNTER_EVENT_H
#define LIBPERF_COUNTER_EVENT_H

#include <sys/types.h>

/* ISO C++ has no flexible arrays, in which some of the kernel's records end. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#include <linux/perf_counter.h>
#pragma GCC diagnostic pop

#ifdef __cplusplus
extern "C" {
#endif

/**
 * struct perf_counter_error - why a call failed
 * @code: a positive errno value
 * @message: one sentence, with no full stop, that gives the cause and the remedy
 *
 * Each function that takes one also accepts NULL.
 */
struct perf_counter_error {
	int	code;
	char	message[508];
};

/**
 * enum perf_counter_name_flags - what is known of a named event
 * @PERF_COUNTER_MEMBER: in braces, and not first: it joins the event before it
 * @PERF_COUNTER_ANY_MODE: the name chose no mode, so user mode alone will do
 * @PERF_COUNTER_NARROWED: kernel mode was refused; ":u" was added to the name
 * @PERF_COUNTER_MODELLED: this machine is the emulator, and the count a stand-in or simulated
 * @PERF_COUNTER_NANOSECONDS: the event is a clock
 * @PERF_COUNTER_VIA_PERF_EVENTS: perf_events counts it, even on a kernel with perf_counter
 * @PERF_COUNTER_SOME_CORES: it counts on some kinds of core only, and is not to be scaled
 * @PERF_COUNTER_UNCORE: it counts no thread; see perf_counter_event_places()
 * @PERF_COUNTER_TOOL: it is a time that "perf-counter stat" takes, and cannot be opened
 * @PERF_COUNTER_HOST_BY_DEFAULT: ``exclude_guest`` is set though the name has no ":H",
 *	so a PMU that cannot leave guests out will do
 * @PERF_COUNTER_SIMULATED: beside %PERF_COUNTER_MODELLED: the timing model gives the count
 */
enum perf_counter_name_flags {
	PERF_COUNTER_MEMBER		= 1U << 0,
	PERF_COUNTER_ANY_MODE		= 1U << 1,
	PERF_COUNTER_NARROWED		= 1U << 2,
	PERF_COUNTER_MODELLED		= 1U << 3,
	PERF_COUNTER_NANOSECONDS	= 1U << 4,
	PERF_COUNTER_VIA_PERF_EVENTS	= 1U << 5,
	PERF_COUNTER_SOME_CORES		= 1U << 6,
	PERF_COUNTER_UNCORE		= 1U << 7,
	PERF_COUNTER_TOOL		= 1U << 8,
	PERF_COUNTER_HOST_BY_DEFAULT	= 1U << 9,
	PERF_COUNTER_SIMULATED		= 1U << 10,
};

/* The id in the config of an event that has PERF_COUNTER_TOOL. */
enum perf_counter_tool_id {
	PERF_COUNTER_TOOL_DURATION,
	PERF_COUNTER_TOOL_USER_TIME,
	PERF_COUNTER_TOOL_SYSTEM_TIME,
};

/**
 * struct perf_counter_event - an event and its name
 * @hw: the request; add a period, inheritance and so on before opening it
 * @__room: lets @hw grow, and holds what only perf_events takes
 * @flags: from &enum perf_counter_name_flags
 * @name: as it was written, less spaces, with the modifiers of its group
 */
struct perf_counter_event {
	/* private: kernel-doc cannot read this word */
	__extension__
	/* public: */
	union {
		struct perf_counter_hw_event	hw;
		__u64				__room[16];
	};
	__u32	flags;
	char	name[252];
};

/**
 * perf_counter_parse() - turn a list of names into events
 * @text: such as "instructions:u, {cycles,r00c0}:k, sched:sched_switch"
 * @events: receives an array, which the caller passes to free()
 * @error: receives the reason for a failure
 *
 * Return: the number of events, at least 1; -EINVAL for bad syntax; -ENOENT
 * for an unknown name; -EACCES if tracefs cannot be read.
 */
int perf_counter_parse(const char *text, struct perf_counter_event **events,
		       struct perf_counter_error *error);

/**
 * perf_counter_open() - the bare system call
 * @hw_event: what to count
 * @pid: a thread, 0 for the caller, or -1 for all of @cpu
 * @cpu: a CPU, or -1 for any
 * @group_fd: the leader of the group to join, or -1
 * @flags: 0, or %PERF_COUNTER_OPEN_CGROUP if @pid is a descriptor of a cgroup
 *
 * Return: a descriptor or, as from any system call, -1 with errno set.
 */
int perf_counter_open(struct perf_counter_hw_event *hw_event, pid_t pid, int cpu,
		      int group_fd, unsigned long flags);

/**
 * perf_counter_event_open() - open an event with perf_counter_open(), or say why not
 * @event: what to count
 * @pid: as for perf_counter_open()
 * @cpu: as for perf_counter_open()
 * @group_fd: as for perf_counter_open()
 * @error: receives the reason for a failure
 *
 * If @event has %PERF_COUNTER_ANY_MODE and the caller may not count kernel
 * mode, this narrows @event to user mode and sets %PERF_COUNTER_NARROWED.
 *
 * Return: a descriptor, or the kernel's negative errno value; -EOPNOTSUPP for an
 * event that only perf_events has, or whose code differs among the kinds of core.
 */
int perf_counter_event_open(struct perf_counter_event *event, pid_t pid, int cpu,
			    int group_fd, struct perf_counter_error *error);

/**
 * perf_counter_explain() - say why perf_counter_open() failed
 * @code: the errno value that it gave
 * @hw_event: as it was passed
 * @pid: as it was passed
 * @cpu: as it was passed
 * @group_fd: as it was passed
 * @error: receives the reason
 *
 * It puts the same request to the kernel once more, with ``explain`` set.
 */
void perf_counter_explain(int code, const struct perf_counter_hw_event *hw_event,
			  pid_t pid, int cpu, int group_fd,
			  struct perf_counter_error *error);

enum perf_counter_kind {
	PERF_COUNTER_KIND_HARDWARE	= 1U << 0,
	PERF_COUNTER_KIND_SOFTWARE	= 1U << 1,
	PERF_COUNTER_KIND_TRACEPOINT	= 1U << 2,
	PERF_COUNTER_KIND_MODEL		= 1U << 3,	/* from the vendor's list, or libpfm4 */
	PERF_COUNTER_KIND_PMU		= 1U << 4,	/* from a PMU's directory in sysfs */
	PERF_COUNTER_KIND_TOOL		= 1U << 5,
};

/**
 * struct perf_counter_event_info - an event that this machine has
 * @name: what perf_counter_parse() takes
 * @alias: another name for it, or NULL
 * @description: a phrase, or NULL
 * @kind: one of &enum perf_counter_kind
 * @flags: from &enum perf_counter_name_flags
 */
struct perf_counter_event_info {
	const char	*name;
	const char	*alias;
	const char	*description;
	unsigned int	kind;
	unsigned int	flags;
};

typedef int perf_counter_list_fn(const struct perf_counter_event_info *info, void *arg);

/**
 * perf_counter_list() - visit the events that this machine has
 * @kinds: a mask of &enum perf_counter_kind
 * @visit: called for each; its argument is valid until it returns
 * @arg: passed to @visit
 *
 * Return: 0, the first nonzero result of @visit, or as perf_counter_backend().
 */
int perf_counter_list(unsigned int kinds, perf_counter_list_fn *visit, void *arg);

/**
 * perf_counter_check_model_names() - whether this CPU's own events have names
 * @error: receives the reason why not, and how to give a raw code
 *
 * Return: 0, or -ENOENT if neither the vendors' lists nor libpfm4 know the CPU.
 */
int perf_counter_check_model_names(struct perf_counter_error *error);

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_EVENT_H */
