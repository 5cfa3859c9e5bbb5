// SPDX-License-Identifier: GPL-2.0
#include "buffer/memory.h"
#include "sample/notify.h"
#include "sample/output.h"
#include "sample/request.h"
#include "sample/stack_cache.h"

/*
 * A record of @counter has found no room. Is it time to tell the reader? It hears
 * of a full ring once, unless each thread that finds it so must stop.
 */
bool perf_counter_found_full(const struct perf_counter *counter, struct perf_counter_ring *ring)
{
	return perf_counter_ring_set_full(ring) || counter->event.block;
}

/* @nr samples that stood for @weight events in all will not be written. */
void perf_counter_lose_samples(struct perf_counter *counter, u64 nr, u64 weight)
{
	struct perf_counter *output = output_of(counter);

	if (!nr || !perf_counter_has_ring(output))
		return;

	atomic64_add(nr, &counter->sample.lost);
	atomic64_add(weight, &counter->sample.lost_weight);
	perf_counter_ring_lose(&output->ring, nr, 0);
}

/* For when no later record may come to bring a LOST record with it. */
void perf_counter_flush_lost(struct perf_counter *counter)
{
	struct perf_counter *output = output_of(counter);

	if (perf_counter_has_ring(output))
		perf_counter_ring_flush_lost(&output->ring);
}

/* Write a record that is not a sample. The context of @inst is loaded. */
void perf_counter_emit(struct perf_counter_instance *inst,
		       const struct perf_counter_event_header *record)
{
	struct perf_counter *counter = inst->counter, *output = output_of(counter);
	struct perf_counter_ring *ring = &output->ring;
	bool notify;

	perf_counter_assert_may_write(inst, output);
	if (!perf_counter_has_ring(output))
		return;

	if (perf_counter_ring_write_data(ring, record, NULL, 0)) {
		notify = perf_counter_half_full(counter, ring);
	} else {
		perf_counter_ring_lose(ring, 0, 1);
		notify = perf_counter_found_full(counter, ring);
	}
	if (notify)
		perf_counter_notify(inst, false);
}

/* Make @output that of @counter. One with a ring is never redirected, so there are no chains. */
int perf_counter_redirect(struct perf_counter *counter, struct perf_counter *output)
{
	guard(mutex)(&root_of(counter)->mutex);
	if (counter->sample.output != counter)
		return -EBUSY;
	if (perf_counter_has_ring(counter) || !perf_counter_has_ring(output))
		return -EINVAL;

	refcount_inc(&output->refs);
	refcount_inc(&output->sample.output_users);
	if (!counter->sample.ended)
		atomic_inc(&output->sample.writers);

	/* A thread must not be left waiting for the old reader. */
	perf_counter_restart(counter);
	/* Pairs with the dependency on the result of output_of(). */
	smp_store_release(&counter->sample.output, output);
	return 0;
}

void perf_counter_put_output(struct perf_counter *output)
{
	lockdep_assert_irqs_enabled();
	if (!refcount_dec_and_test(&output->sample.output_users))
		return;

	perf_counter_notify_sync(output);
	perf_counter_free_images(output);
	if (output->ring.page)
		perf_counter_free_pages(&output->ring);
	perf_counter_put(output);
}
