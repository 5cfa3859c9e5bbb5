/* SPDX-License-Identifier: GPL-2.0 */
/* What perf_events is asked for: the events on each thread and CPU, and the size of the rings. */
#ifndef RECORD_PERF_PLAN_H
#define RECORD_PERF_PLAN_H

#include "record/event_set.h"

/* A record's size has 16 bits. The kernel copies less still, to fit in the other fields. */
#define PERF_MAX_STACK_SIZE	65528

enum perf_role {
	ROLE_SAMPLER,
	ROLE_USUAL_CLOCK,	/* is off while the next is on: see short_tasks.h */
	ROLE_FAST_CLOCK,
	ROLE_SWITCH_STACKS,	/* samples each switch, for a wall clock: see perf_wall.h */
	ROLE_TRACKER,		/* reports threads and mappings, and takes no samples */
};

struct perf_request {
	enum perf_role role;
	const struct perf_counter_event *event;		/* NULL for the last two roles */
	struct perf_event_attr attr;			/* as perf_event_open_as() takes it */
};

struct perf_plan {
	struct perf_request *requests;	/* a group's members follow their leader */
	size_t nr;
	struct events layout;		/* one event, with the fields that all of them have */
	uint32_t stack_size;
	bool counts_losses;		/* read() tells those of each event */
};

/* Return: an event that counts nothing, with the clock and the fields of all the others. */
struct perf_event_attr perf_plan_dummy(const struct sampling_options *options);

/* Return: the size of each of @nr_rings rings, if the user may lock so much memory. */
size_t perf_plan_ring_size(const struct sampling_options *options, size_t nr_rings);

/* Whether the plan for @events will have ROLE_SWITCH_STACKS, which takes kernel mode. */
bool perf_plan_samples_switches(const struct event_set *events);

/* @events have been configured. */
void perf_plan_make(struct perf_plan *plan, const struct event_set *events,
		    const struct sampling_options *options, size_t ring_size);
void perf_plan_free(struct perf_plan *plan);

#endif /* RECORD_PERF_PLAN_H */
