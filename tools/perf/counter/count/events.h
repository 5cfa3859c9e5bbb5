/* SPDX-License-Identifier: GPL-2.0 */
/* The events that one stat command counts. */
#ifndef STAT_EVENTS_H
#define STAT_EVENTS_H

#include <stdbool.h>
#include <perf_counter/event.h>

struct event_list {
	struct perf_counter_event	*at;
	size_t				nr;
};

static inline bool is_clock(const struct perf_counter_event *event)
{
	return event->flags & PERF_COUNTER_NANOSECONDS;
}

/* Append a list of names, or die. */
void events_add(struct event_list *events, const char *names);

/* One past the last member of the group that @member is in. */
size_t events_group_end(const struct event_list *events, size_t member);

/* Whether the group of @member counts on one kind of core only. */
bool events_on_one_kind(const struct event_list *events, size_t member);

/* Have each group with hardware events once for each kind of core. */
void events_split_by_core(struct event_list *events);

/* perf's name for a kind of core. */
const char *core_type_name(enum perf_counter_core_type type);

#endif /* STAT_EVENTS_H */
