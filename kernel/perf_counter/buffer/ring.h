/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring. Any number of CPUs write to it at once, and none waits for another.
 *
 * One word holds the position and the number of writers. A writer moves the
 * first and raises the second in one exchange, copies its record, and lowers the
 * number again. If it finds itself alone by then, all records up to the position
 * are whole, so before it leaves it publishes that as data_head.
 *
 *	kernel				reader of a writable mapping
 *	load data_tail (acquire)  <---	store data_tail (release)
 *	write the record		read records
 *	store data_head (release) --->	load data_head (acquire)
 *
 *	kernel				reader of a read-only mapping
 *	move data_tail (exchange) --->	copy a record
 *	overwrite old records		read barrier
 *	store data_head (release)	load data_tail; if it has passed the
 *					record, the copy is rubbish
 *
 * All that steers a write is private, except for a writable mapping's data_tail.
 * That can only make us drop records, or overwrite ones that are unread.
 *
 * Writers run with interrupts off, so that none holds up publishing for long.
 */
#ifndef _PERF_COUNTER_BUFFER_RING_H
#define _PERF_COUNTER_BUFFER_RING_H

#include "core/counter.h"

static inline bool perf_counter_has_ring(const struct perf_counter *counter)
{
	/* Pairs with smp_store_release() in perf_counter_set_pages(). */
	return smp_load_acquire(&counter->ring.data);
}

/* The low half of the number of bytes that have been reserved so far. */
static inline u32 perf_counter_ring_position(const struct perf_counter_ring *ring)
{
	return upper_32_bits(atomic64_read(&ring->state));
}

/* Has half of the ring filled since this last said so? Two CPUs may both be told. */
static __always_inline bool perf_counter_ring_passed_mark(struct perf_counter_ring *ring)
{
	u32 mark = READ_ONCE(ring->mark), position = perf_counter_ring_position(ring);

	if (position - mark < ring->size / 2)
		return false;
	WRITE_ONCE(ring->mark, position);
	return true;
}

bool perf_counter_ring_write(struct perf_counter_ring *ring,
			     const struct perf_counter_event_header *record);
bool perf_counter_ring_write_data(struct perf_counter_ring *ring,
				  const struct perf_counter_event_header *record, const void *data,
				  unsigned int data_size);
void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others);
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring);
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool notified);

#endif /* _PERF_COUNTER_BUFFER_RING_H */
