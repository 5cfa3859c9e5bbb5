/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Opening our events with perf_event_open(). Its descriptors take our ENABLE and
 * DISABLE, and their read() has our layout.
 */
#ifndef LIBPC_KERNEL_PERF_EVENTS_H
#define LIBPC_KERNEL_PERF_EVENTS_H

#include <stdbool.h>
#include <perf_counter/event.h>

/* A descriptor, or the negative errno value that perf_counter_open() would give. */
int libpc_perf_open(const struct perf_counter_hw_event *hw, pid_t pid, int cpu, int group_fd,
		    struct perf_counter_error *error);

/* Whether each kind of core is a PMU of its own, so that an event must name one. */
bool libpc_perf_is_hybrid(void);

#endif /* LIBPC_KERNEL_PERF_EVENTS_H */
