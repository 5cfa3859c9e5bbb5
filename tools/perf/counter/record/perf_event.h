/* SPDX-License-Identifier: GPL-2.0 */
/* What the library knows of an event under perf_events: its code, and why it cannot be had. */
#ifndef RECORD_PERF_EVENT_H
#define RECORD_PERF_EVENT_H

#include "record/event_set.h"

/*
 * Tries to count each group of @events on the first site of @target that will do, which
 * narrows to user mode the events that must be. Call it before they are configured.
 */
bool perf_events_try(struct event_set *events, const struct target *target,
		     struct perf_counter_error *error);

/* Sets what @attr counts, and in which modes. */
void perf_event_describe(struct perf_event_attr *attr, const struct perf_counter_event *event);

#endif /* RECORD_PERF_EVENT_H */
