/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a stream of records into a tree of call stacks for each event. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "perf_data/order.h"
#include "report/cgroups.h"
#include "report/filter.h"
#include "report/timeline.h"
#include "report/wall.h"

/*
 * Below the root of @stacks the keys are struct thread_name, which for a wall clock or
 * with cgroups is the start of a struct activity. Below those they are struct frame_site,
 * outermost first. A sample's weight is its period.
 */
struct event_profile {
	const char *name;
	uint32_t flags;		/* enum event_flags */
	struct tree stacks;
	uint64_t samples;
	uint64_t weight;
	uint64_t hidden;	/* more weight, of samples with that verdict */
	uint64_t dropped;	/* likewise */
	bool periods_differ;
	bool by_cgroup;
	uint64_t lost;
	uint64_t lost_weight;	/* 0 if the recording does not say */

	uint64_t with_callers;	/* the samples whose callers were looked at, or their time */
	uint64_t incomplete;	/* of those */
	uint64_t shortened;	/* likewise: see SAMPLE_CHAIN_SHORTENED */

	struct wall wall;
	struct timeline timeline;
};

struct profile {
	const struct events *events;
	struct event_profile *of_event;

	/* To be set before the first record: */
	bool use_chains;	/* else a stack is only the sampled function */
	bool merge_threads;	/* those of one command, which saves memory */
	bool whole_waits;	/* a wait's stack goes on past its waiter, and ends in its state */
	bool with_wakers;
	bool with_cgroups;
	bool without_idle;	/* see profile_leave_out_idle() */
	bool with_timeline;
	struct stack stack;	/* its with_lines and with_inlined */
	struct filter filter;	/* none, if it has no choice */

	uint64_t lost_records;	/* that may not have been samples */
	uint64_t malformed;	/* records that were left out */
	uint64_t throttles;
	bool has_trace;		/* of the hardware, which was left out */
	bool has_deferred;	/* callers in records of their own, likewise */

	struct machine machine;
	struct cgroup_paths cgroups;
	struct order order;
	struct hash counts;	/* the last that was read of each counter */
};

void profile_init(struct profile *profile, const struct events *events);
bool profile_has_wall(const struct profile *profile);
void profile_leave_out_idle(struct profile *profile);
void profile_add(void *profile, const struct perf_event_header *record);
void profile_flush(struct profile *profile);
void profile_clear(struct profile *profile);
void profile_free(struct profile *profile);

static inline bool is_thread_node(const struct node *node)
{
	return !node->parent->parent;
}

static inline const struct frame *frame_of(const struct node *node)
{
	return ((const struct frame_site *)node->key)->frame;
}

static inline bool is_wall_profile(const struct event_profile *event)
{
	return event->flags & EVENT_WALL;
}

/* Return: what is known of the stacks below @node, which is a thread's. */
static inline struct activity activity_of(const struct event_profile *event,
					  const struct node *node)
{
	if (is_wall_profile(event) || event->by_cgroup)
		return *(const struct activity *)node->key;
	return (struct activity){ .thread = *(const struct thread_name *)node->key };
}

/* Return: the weight that shares are of. */
static inline uint64_t whole_of(const struct event_profile *event)
{
	return event->weight + event->hidden;
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

#endif /* REPORT_PROFILE_H */
