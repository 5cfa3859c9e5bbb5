/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counter's output is the ring that its records go to, with the readers of that
 * ring: its own, or those of the counter that it has been redirected to.
 */
#ifndef _PERF_COUNTER_SAMPLE_OUTPUT_H
#define _PERF_COUNTER_SAMPLE_OUTPUT_H

#include "buffer/ring.h"

/* Would @size more bytes leave a quarter of the ring for the records that cannot wait? */
static inline bool perf_counter_spares_reserve(const struct perf_counter_ring *ring, size_t size)
{
	return perf_counter_ring_has_room(ring, size + ring->size / 4);
}

/* With `block`, each thread that writes into the reserve stops, so that names are not lost. */
static inline bool perf_counter_must_yield(const struct perf_counter *counter,
					   const struct perf_counter_ring *ring)
{
	return unlikely(counter->event.block) && counter->event.track &&
	       !perf_counter_spares_reserve(ring, 0);
}

/* A record of @counter has been written. Is it time to tell the reader? */
static inline bool perf_counter_half_full(const struct perf_counter *counter,
					  struct perf_counter_ring *ring)
{
	return (likely(!counter->event.wakeup_events) && perf_counter_ring_passed_mark(ring)) ||
	       perf_counter_must_yield(counter, ring);
}

/*
 * Are records of @counter written by others than the owner of its root? A thread sends its
 * stack from wherever it runs by then, and a flush of waits is the work of its caller.
 */
static inline bool perf_counter_writes_anywhere(const struct perf_counter *counter)
{
	return counter->has_copies || counter->original.counts_waits ||
	       (counter->event.record_type & PERF_COUNTER_RECORD_USER_STACK);
}

static inline void perf_counter_assert_may_write(const struct perf_counter_instance *inst,
						 const struct perf_counter *output)
{
	lockdep_assert_once(!perf_counter_has_ring(output) || output->ring.shared ||
			    inst->ctx == root_of(output));
}

bool perf_counter_found_full(const struct perf_counter *counter, struct perf_counter_ring *ring);
void perf_counter_lose_samples(struct perf_counter *counter, u64 nr, u64 weight);
void perf_counter_flush_lost(struct perf_counter *counter);
void perf_counter_emit(struct perf_counter_instance *inst,
		       const struct perf_counter_event_header *record);
int perf_counter_redirect(struct perf_counter *counter, struct perf_counter *output);
void perf_counter_put_output(struct perf_counter *output);

#endif /* _PERF_COUNTER_SAMPLE_OUTPUT_H */
