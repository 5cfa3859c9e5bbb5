/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counter's output is the ring that its records go to, with the readers of that
 * ring: its own, or those of the counter that it has been redirected to.
 */
#ifndef _PERF_COUNTER_SAMPLE_OUTPUT_H
#define _PERF_COUNTER_SAMPLE_OUTPUT_H

#include "buffer/ring.h"

/* A record of @counter has been written. Is it time to tell the reader? */
static inline bool perf_counter_half_full(const struct perf_counter *counter,
					  struct perf_counter_ring *ring)
{
	return likely(!counter->event.wakeup_events) && perf_counter_ring_passed_mark(ring);
}

bool perf_counter_found_full(const struct perf_counter *counter, struct perf_counter_ring *ring);
void perf_counter_lose_samples(struct perf_counter *counter, u64 nr, u64 weight);
void perf_counter_flush_lost(struct perf_counter *counter);
void perf_counter_emit(struct perf_counter_instance *inst,
		       const struct perf_counter_event_header *record);
int perf_counter_redirect(struct perf_counter *counter, struct perf_counter *output);
void perf_counter_put_output(struct perf_counter *output);

#endif /* _PERF_COUNTER_SAMPLE_OUTPUT_H */
