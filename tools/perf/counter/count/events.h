/* SPDX-License-Identifier: GPL-2.0 */
/* The events that one stat command counts. */
#ifndef STAT_EVENTS_H
#define STAT_EVENTS_H

#include <stdbool.h>
#include <perf_counter/pmu.h>

#include "target/cgroups.h"

struct event_list {
	struct perf_counter_event	*at;
	const struct cgroup		**cgroups;	/* of each event, or NULL for it */
	size_t				nr;

	bool				has_cgroups;	/* so the output has a column for them */
	const struct cgroup		*cgroup_of_new;
	size_t				per_cgroup;	/* with --for-each-cgroup; else 0 */
};

/* --for-each-cgroup repeats a block of events. Without it, the list is one block. */
static inline size_t events_block_size(const struct event_list *events)
{
	return events->per_cgroup ?: events->nr;
}

static inline size_t events_block_start(const struct event_list *events, size_t event)
{
	return event - event % events_block_size(events);
}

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

struct perf_counter_event *events_append(struct event_list *events,
					 const struct perf_counter_event *event,
					 const struct cgroup *cgroup);

/* Free the arrays of @events, and take those of @other. */
void events_replace(struct event_list *events, const struct event_list *other);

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
