/* SPDX-License-Identifier: GPL-2.0 */
/* The events of a recording, which say how its records are laid out. */
#ifndef PROFILE_EVENTS_H
#define PROFILE_EVENTS_H

#include <stdbool.h>

#include "perf_data/format.h"
#include "util/containers.h"

struct event {
	struct perf_event_attr attr;
	char *name;
	uint32_t flags;		/* enum event_flags */
};

struct events {
	struct event *list;
	size_t nr;
	struct hash by_id;
};

struct sample {
	const struct event *event;
	uint16_t misc;			/* from its header */
	uint32_t pid, tid;
	uint64_t ip;
	uint64_t time;
	uint32_t cpu;			/* UINT32_MAX if it does not say */
	uint64_t period;
	uint64_t chain_len;
	const uint64_t *chain;
	uint64_t cgroup;		/* its id, or 0 */

	/*
	 * Only if is_wall_clock(@event). The sample then stands for the span from @time - @period
	 * to @time, and may come after later ones. The waker need not be a recorded thread.
	 */
	enum thread_state state;
	uint32_t waker_pid, waker_tid;	/* or WAKER_NONE, WAKER_INTERRUPT or WAKER_UNKNOWN */
	const char *waker_name;		/* in the record, or NULL */

	/* The counts of its group, if they have ids: see sample_count(). */
	size_t nr_counts;
	const uint64_t *counts;

	/* From perf record --call-graph dwarf: */
	uint64_t regs_abi;		/* PERF_SAMPLE_REGS_ABI_* */
	const uint64_t *regs;		/* those in attr.sample_regs_user */
	uint64_t stack_size;
	const void *stack;
};

static inline bool has_stack_copies(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_STACK_USER &&
	       event->attr.sample_type & PERF_SAMPLE_REGS_USER;
}

static inline bool is_wall_clock(const struct event *event)
{
	return event->flags & EVENT_WALL;
}

/* The id is found from the end of a sample, which a hardware trace would make uncertain. */
static inline bool has_cgroups(const struct event *event)
{
	return (event->attr.sample_type & (PERF_SAMPLE_CGROUP | PERF_SAMPLE_AUX)) ==
	       PERF_SAMPLE_CGROUP;
}

static inline bool has_chains(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_CALLCHAIN || has_stack_copies(event);
}

void events_init(struct events *events, size_t nr);
void events_free(struct events *events);

/* In our recordings each event has one id. */
static inline uint64_t our_event_id(size_t index)
{
	return index + 1;
}

bool events_decode(const struct events *events, const struct perf_event_header *record,
		   struct sample *sample);
uint64_t sample_count(const struct sample *sample, size_t index, uint64_t *id);
const struct event *events_owner(const struct events *events,
				 const struct perf_event_header *record);
uint64_t events_time(const struct events *events, const struct perf_event_header *record);

#endif /* PROFILE_EVENTS_H */
