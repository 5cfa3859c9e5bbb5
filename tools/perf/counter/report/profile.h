/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a stream of records into a tree of call stacks for each event. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "perf_data/order.h"
#include "report/stack.h"
#include "report/tree.h"

/*
 * Below the root of @stacks the keys are struct thread_name, and below those
 * struct frame_site, outermost first. A sample's weight is its period.
 */
struct event_profile {
	const char *name;
	uint32_t flags;		/* enum event_flags */
	struct tree stacks;
	uint64_t samples;
	uint64_t weight;
	bool periods_differ;
	uint64_t lost;
	uint64_t lost_weight;	/* 0 if the recording does not say */

	uint64_t with_callers;	/* the samples whose callers were looked at */
	uint64_t incomplete;	/* of those */
	uint64_t shortened;	/* likewise: see SAMPLE_CHAIN_SHORTENED */
};

struct profile {
	const struct events *events;
	struct event_profile *of_event;

	/* To be set before the first record: */
	bool use_chains;	/* else a stack is only the sampled function */
	bool merge_threads;	/* those of one command, which saves memory */
	struct stack stack;	/* its with_lines and with_inlined */

	uint64_t lost_records;	/* that may not have been samples */
	uint64_t malformed;	/* records that were left out */
	uint64_t throttles;
	bool has_trace;		/* of the hardware, which was left out */
	bool has_deferred;	/* callers in records of their own, likewise */

	struct machine machine;
	struct order order;
	struct hash counts;	/* the last that was read of each counter */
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
	return ((const struct frame_site *)node->key)->frame;
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * part / whole : 0;
}

#endif /* REPORT_PROFILE_H */
