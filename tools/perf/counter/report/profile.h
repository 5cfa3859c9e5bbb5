/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a stream of records into a tree of call stacks for each event. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "perf_data/events.h"
#include "perf_data/order.h"
#include "report/tree.h"
#include "symbols/machine.h"

/*
 * Below the root of @stacks the keys are struct thread_name, and below those
 * struct frame, outermost first. A sample's weight is its period.
 */
struct event_profile {
	const char *name;
	struct tree stacks;
	uint64_t samples;
	uint64_t weight;
	uint64_t lost;
};

struct profile {
	const struct events *events;
	struct event_profile *of_event;
	bool use_chains;	/* else a stack is only the sampled function */
	uint64_t lost_records;	/* that may not have been samples */
	uint64_t malformed;	/* records that were left out */
	struct machine machine;
	struct order order;
};

void profile_init(struct profile *profile, const struct events *events);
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
	return node->key;
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

#endif /* PROFILE_PROFILE_H */
