/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* For tools: kinds of core, PMUs outside the core, and events as perf_events knows them. */
#ifndef LIBPERF_COUNTER_PMU_H
#define LIBPERF_COUNTER_PMU_H

#include <perf_counter/event.h>

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* The CPU as perf names it, such as "GenuineIntel-6-8F-8", or else what PERF_CPUID says. */
const char *perf_counter_cpu_id(void);

/**
 * perf_counter_core_kind() - perf's name for a kind of core that this hybrid CPU has
 * @kind: counts from 0
 *
 * Return: "cpu_core", "cpu_atom", "cpu_lowpower", or NULL past the last. A CPU
 * with one kind of core has none.
 */
const char *perf_counter_core_kind(unsigned int kind);

/**
 * perf_counter_event_confine() - have a hardware event count on one kind of core only
 * @event: the event; its name stays
 * @kind: as for perf_counter_core_kind()
 *
 * Return: 0, or -ENOENT if @event is no event of that kind of core.
 */
int perf_counter_event_confine(struct perf_counter_event *event, unsigned int kind);

/**
 * perf_counter_event_unit() - what the count of an event measures
 * @event: the event
 * @scale: receives the factor that turns the count into that unit
 *
 * Return: such as "Joules", or "" if the PMU names none. It lies within @event.
 */
const char *perf_counter_event_unit(const struct perf_counter_event *event, double *scale);

/**
 * struct perf_counter_place - one of the counters that make up an event outside the core
 * @event: the event, on one PMU
 * @cpu: the CPU to open it on, with a pid of -1
 */
struct perf_counter_place {
	struct perf_counter_event	event;
	int				cpu;
};

/**
 * perf_counter_event_places() - where to open an event that has %PERF_COUNTER_UNCORE
 * @event: the event
 * @places: receives an array, which the caller passes to free()
 * @error: receives the reason for a failure
 *
 * A socket counts such an event once, through one of its CPUs. It may have
 * several PMUs of a sort, such as one for each memory controller. The count of
 * the machine is the sum over all places.
 *
 * Return: the number of places, or -ENOENT if there is none.
 */
int perf_counter_event_places(const struct perf_counter_event *event,
			      struct perf_counter_place **places, struct perf_counter_error *error);

/**
 * perf_counter_event_attr() - describe any event to perf_event_open()
 * @event: the event
 * @part: counts from 0. A hybrid CPU needs one for each kind of core that has @event
 * @attr: receives what is counted, the modes, ``precise_ip``, ``read_format``, and
 *	the bits for starting, pinning and inheriting. Clear it first, and set its size
 * @error: receives the reason for a failure
 *
 * What @event says of sampling is left for the caller to translate. On a CPU of
 * another kind, the kernel refuses a part with ``ENOENT``.
 *
 * Return: the number of parts; -ENOENT or -EOPNOTSUPP if perf_events lacks the event.
 */
int perf_counter_event_attr(const struct perf_counter_event *event, unsigned int part,
			    struct perf_event_attr *attr, struct perf_counter_error *error);

/**
 * perf_counter_attr_open() - call perf_event_open(), or say why it failed
 * @attr: the request
 * @pid: as for perf_counter_open()
 * @cpu: as for perf_counter_open()
 * @group_fd: as for perf_counter_open()
 * @error: receives the reason for a failure
 *
 * Return: a descriptor that closes on exec, or the negative errno value that
 * perf_counter_open() gives for the same cause.
 */
int perf_counter_attr_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			   struct perf_counter_error *error);

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_PMU_H */
