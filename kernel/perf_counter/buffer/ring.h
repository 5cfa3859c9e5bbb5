/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring. Any number of CPUs write to it at once, and none waits for another.
 *
 * One word holds the position and counts the writers. A writer moves the first and
 * counts itself in one exchange, copies its record, and leaves by another exchange. If it
 * finds itself alone by then, all records up to the position are whole, so before it
 * leaves it publishes that as data_head.
 *
 * Busy writers may never be alone, so they are counted in two batches. Each joins the
 * open one. Whoever leaves that while no batch is closed closes it, and notes the
 * position. A closed batch can only shrink, and its last writer publishes that position.
 *
 * Unless the ring is shared, only the owner of one context writes to it, in its section.
 * An exchange is then a plain store.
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

#include <linux/atomic.h>

#include "core/counter.h"
#include "core/cpu.h"

/* The low half of the state */
#define RING_OPEN_WRITERS	GENMASK(14, 0)
#define RING_CLOSED_WRITERS	GENMASK(29, 15)
#define RING_BATCH		BIT(30)		/* flips as one is closed */

static inline bool perf_counter_has_ring(const struct perf_counter *counter)
{
	/* Pairs with smp_store_release() in perf_counter_set_pages(). */
	return smp_load_acquire(&counter->ring.data);
}

/* For the owner, before any other may write. It may be that the ring is yet to be mapped. */
static inline void perf_counter_ring_share(struct perf_counter_ring *ring)
{
	if (!ring->shared)
		ring->shared = true;
}

/* The low half of the number of bytes that have been reserved so far. */
static inline u32 perf_counter_ring_position(const struct perf_counter_ring *ring)
{
	return upper_32_bits(atomic64_read(&ring->state));
}

/* Would @size more bytes fit now, or is the ring as empty as it can be? */
static inline bool perf_counter_ring_has_room(const struct perf_counter_ring *ring, size_t size)
{
	u32 used = perf_counter_ring_position(ring) - (u32)READ_ONCE(ring->page->data_tail);

	return ring->overwrite || !used || (u64)used + size <= ring->size;
}

/* Has half of the ring filled since this last said so? Two CPUs may both be told. */
static inline bool perf_counter_ring_passed_mark(struct perf_counter_ring *ring)
{
	u32 mark = READ_ONCE(ring->mark), position = perf_counter_ring_position(ring);

	if (likely(position - mark < (u32)ring->size / 2))
		return false;
	WRITE_ONCE(ring->mark, position);
	return true;
}

bool perf_counter_ring_set_full(struct perf_counter_ring *ring);
bool perf_counter_ring_drop_oldest(struct perf_counter_ring *ring, u32 position, u32 size);
bool perf_counter_ring_reserve_after_lost(struct perf_counter_ring *ring, u32 size, s64 *place);
s64 perf_counter_ring_leave_batch(struct perf_counter_ring *ring, s64 place, s64 state);
void perf_counter_ring_copy(struct perf_counter_ring *ring, unsigned long offset, const void *from,
			    unsigned long size);
bool perf_counter_ring_write_data(struct perf_counter_ring *ring,
				  const struct perf_counter_event_header *record, const void *data,
				  unsigned int data_size);
void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others);
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring);
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool notified);

/* The way of a sample is inline: the calls would add a sixth to its cost. */

/* A 32-bit kernel, too, must move these fields in one piece. */
static inline atomic64_t *ring_word(u64 *field)
{
	return (atomic64_t *)field;
}

static inline bool ring_exchange(struct perf_counter_ring *ring, s64 *old, s64 new)
{
	if (ring->shared)
		return atomic64_try_cmpxchg(&ring->state, old, new);

	lockdep_assert_once(raw_cpu_read(perf_counter_cpus.section) &&
			    atomic64_read(&ring->state) == *old);
	atomic64_set(&ring->state, new);
	return true;
}

/* A writer's @place is the state that it has found: its position, and its batch. */
static inline bool ring_reserve(struct perf_counter_ring *ring, u32 size, s64 *place)
{
	/* The tail first, so that a true one is never ahead of the position. */
	u32 tail = atomic64_read_acquire(ring_word(&ring->page->data_tail));

	lockdep_assert_irqs_disabled();
	*place = atomic64_read(&ring->state);
	do {
		u32 position = upper_32_bits(*place);

		if (unlikely((u64)(position - tail) + size > ring->size) &&
		    !perf_counter_ring_drop_oldest(ring, position, size))
			return false;
	} while (!ring_exchange(ring, place, *place + ((u64)size << 32) + 1));
	return true;
}

/* The caller is still counted, so nobody else is publishing. */
static inline void ring_publish(struct perf_counter_ring *ring, u32 position)
{
	ring->head += position - lower_32_bits(ring->head);
	atomic64_set_release(ring_word(&ring->page->data_head), ring->head);
}

static inline void ring_commit(struct perf_counter_ring *ring, s64 place)
{
	s64 state, next;

	do {
		state = atomic64_read_acquire(&ring->state);
		if (likely((state & (RING_OPEN_WRITERS | RING_CLOSED_WRITERS)) == 1)) {
			ring_publish(ring, upper_32_bits(state));
			next = state - 1;
		} else {
			next = perf_counter_ring_leave_batch(ring, place, state);
		}
	} while (unlikely(!ring_exchange(ring, &state, next)));
}

static inline void
ring_copy_in(struct perf_counter_ring *ring, u32 position, const void *from, unsigned long size)
{
	unsigned long offset = position & (ring->size - 1), left = size / sizeof(u64);
	u64 *to = ring->data + offset;
	const u64 *words = from;

	if (unlikely(size > 8 * sizeof(u64) || offset + size > ring->size)) {
		perf_counter_ring_copy(ring, offset, from, size);
		return;
	}

	/* Too short to be worth a call. */
	do {
		to[left - 1] = words[left - 1];
	} while (--left);
}

static inline bool ring_begin(struct perf_counter_ring *ring, u32 size, s64 *place)
{
	s64 after_lost __uninitialized;

	if (likely(!READ_ONCE(ring->after_loss)))
		return ring_reserve(ring, size, place);
	if (!perf_counter_ring_reserve_after_lost(ring, size, &after_lost))
		return false;
	*place = after_lost;
	return true;
}

/* Returns false, having done nothing, if there is no room. */
static inline bool perf_counter_ring_write(struct perf_counter_ring *ring,
					   const struct perf_counter_event_header *record)
{
	u32 size = record->size;
	s64 place;

	if (unlikely(!ring_begin(ring, size, &place)))
		return false;

	ring_copy_in(ring, upper_32_bits(place), record, size);
	ring_commit(ring, place);
	return true;
}

#endif /* _PERF_COUNTER_BUFFER_RING_H */
