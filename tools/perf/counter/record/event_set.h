/* SPDX-License-Identifier: GPL-2.0 */
/* The events that one source samples, and the settings that do not depend on the source. */
#ifndef RECORD_EVENT_SET_H
#define RECORD_EVENT_SET_H

#include "perf_data/translate.h"
#include "record/options.h"

/* Zeroed, it is empty. Each event has its our_event_id() in hw.id. */
struct event_set {
	struct perf_counter_event *list;
	size_t nr;
	bool tracks;	/* this source also reports the threads and their mappings */
	bool has_cgroups;	/* each sample says which is its thread's */
};

/* Its place among all the events of the recording. */
static inline size_t event_index(const struct perf_counter_event *event)
{
	return event->hw.id - our_event_id(0);
}

static inline bool leads_group(const struct perf_counter_event *event)
{
	return !(event->flags & PERF_COUNTER_MEMBER);
}

void event_set_add(struct event_set *set, const struct perf_counter_event *event, size_t index);

/* Return: the event of @set that is a wall clock, or NULL. */
const struct perf_counter_event *event_set_wall_clock(const struct event_set *set);

/* Gives each event its period, the fields of its samples, and the bits for the target. */
void event_set_configure(struct event_set *set, const struct sampling_options *options);
void event_set_free(struct event_set *set);

#endif /* RECORD_EVENT_SET_H */
