/* SPDX-License-Identifier: GPL-2.0 */
/* Opening one of our events with perf_events, to be sampled. */
#ifndef RECORD_PERF_EVENT_H
#define RECORD_PERF_EVENT_H

#include "record/event_set.h"

/*
 * @sampling says how @event is sampled. If @event is NULL, it says all.
 * Return: a descriptor, or a negative errno value: -ENOENT if this kind of core lacks @event.
 */
int perf_event_open_as(const struct perf_counter_event *event,
		       const struct perf_event_attr *sampling, const struct site *site,
		       int group_fd, struct perf_counter_error *error);

/* Whether perf_events can tell the cgroup of a sample, in the hierarchy that we walk. */
bool perf_event_has_cgroups(void);

/* Whether @event can be sampled on some site of @target. Narrows it to user mode if it must. */
bool perf_event_try(struct perf_counter_event *event, const struct target *target,
		    struct perf_counter_error *error);

#endif /* RECORD_PERF_EVENT_H */
