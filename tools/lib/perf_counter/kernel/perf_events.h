/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Opening our events with perf_event_open(). Its descriptors take our ENABLE and
 * DISABLE, and their read() has our layout.
 */
#ifndef LIBPC_KERNEL_PERF_EVENTS_H
#define LIBPC_KERNEL_PERF_EVENTS_H

#include <stdbool.h>
#include <linux/perf_event.h>
#include <perf_counter/event.h>

#include "kernel/scope.h"

/* To perf_events these happen in kernel mode, and with :u it would count none. */
static inline bool is_scheduler_event(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

/* The kinds of core for each of which @event is opened, or 0 if it is opened once. */
unsigned int libpc_perf_kinds(const struct perf_counter_event *event);

/* As perf_counter_event_attr(), for one of those kinds or for ANY_KIND. Returns 0. */
int libpc_perf_attr(const struct perf_counter_event *event, int kind, struct perf_event_attr *attr,
		    struct perf_counter_error *error);

/* A descriptor that counts, or the negative errno value that perf_counter_open() would give. */
int libpc_perf_open(const struct perf_counter_event *event, int kind, struct scope scope,
		    int group_fd, struct perf_counter_error *error);

/* Fail with -EOPNOTSUPP. */
int libpc_perf_lacks(const char *what, struct perf_counter_error *error);

#endif /* LIBPC_KERNEL_PERF_EVENTS_H */
