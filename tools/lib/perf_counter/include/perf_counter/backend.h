/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Which of the kernel's two interfaces does the counting. */
#ifndef LIBPERF_COUNTER_BACKEND_H
#define LIBPERF_COUNTER_BACKEND_H

#include <perf_counter/event.h>

#ifdef __cplusplus
extern "C" {
#endif

enum perf_counter_backend_id {
	PERF_COUNTER_BACKEND_NATIVE		= 1,
	PERF_COUNTER_BACKEND_PERF_EVENTS	= 2,
};

/**
 * perf_counter_backend() - the back end of a group that does not insist on one
 * @error: receives the reason for a failure
 *
 * It is the one that the environment variable ``PERF_COUNTER_BACKEND`` names, as
 * "perf_counter" or "perf_events". Without that, it is the native one if the
 * kernel has it.
 *
 * Return: one of &enum perf_counter_backend_id, or -EINVAL for another name.
 */
int perf_counter_backend(struct perf_counter_error *error);

/**
 * perf_counter_event_backend() - the back end that counts an event
 * @event: the event
 * @error: receives the reason for a failure
 *
 * That is perf_events for what perf_counter lacks, unless the environment insists.
 * A group with one such member goes through perf_events whole.
 *
 * Return: as perf_counter_backend().
 */
int perf_counter_event_backend(const struct perf_counter_event *event,
			       struct perf_counter_error *error);

/* "perf_counter", "perf_events", or NULL for any other number. */
const char *perf_counter_backend_name(int backend);

/**
 * perf_counter_abi_version() - what perf_counter_open() can do on this kernel
 *
 * Return: 0 if it cannot be called; 1 if the last bit of its event is ``track``;
 * 2 if it has those up to ``explain``; 3 if it has ``stagger``, the wall clock,
 * cgroups and ``exclude_guest``.
 */
unsigned int perf_counter_abi_version(void);

#ifdef __cplusplus
}
#endif

#endif /* LIBPERF_COUNTER_BACKEND_H */
