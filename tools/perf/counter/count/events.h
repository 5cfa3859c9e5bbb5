/* SPDX-License-Identifier: GPL-2.0 */
/* The events that one stat command counts. */
#ifndef STAT_EVENTS_H
#define STAT_EVENTS_H

#include <stdbool.h>
#include <perf_counter/pmu.h>

struct event_list {
	struct perf_counter_event	*at;
	size_t				nr;
};

static inline bool is_clock(const struct perf_counter_event *event)
{
	return event->flags & PERF_COUNTER_NANOSECONDS;
}

static inline bool is_tool_event(const struct perf_counter_event *event)
{
	return event->flags & PERF_COUNTER_TOOL;
}

/* A bit for each kind of core on which it counts. */
unsigned int core_kinds_of(const struct perf_counter_event *event);

/* Say so if it counts on some kinds of core only, and its name does not. */
void note_if_on_some_cores(const struct perf_counter_event *event);

/* Append a list of names, or die. */
void events_add(struct event_list *events, const char *names);

/* One past the last member of the group that @member is in. */
size_t events_group_end(const struct event_list *events, size_t member);

/* Whether the group of @member counts on some kinds of core only. */
bool events_on_one_kind(const struct event_list *events, size_t member);

/* Have each group with hardware events once for each kind of core. */
void events_split_by_core(struct event_list *events);

/* Count only user mode, or else kernel mode, where no name chose. With @rename, add :u or :k. */
void events_choose_mode(struct event_list *events, bool user, bool rename);

#endif /* STAT_EVENTS_H */
