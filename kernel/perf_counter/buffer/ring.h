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

#include <linux/atomic.h>
#include <linux/string.h>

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

	if (likely(position - mark < ring->size / 2))
		return false;
	WRITE_ONCE(ring->mark, position);
	return true;
}

/* A record has found no room. Returns false if that is not news. */
static inline bool perf_counter_ring_set_full(struct perf_counter_ring *ring)
{
	bool known = READ_ONCE(ring->full);

	WRITE_ONCE(ring->full, true);
	return !known;
}

bool perf_counter_ring_drop_oldest(struct perf_counter_ring *ring, u32 position, u32 size);
bool perf_counter_ring_reserve_after_lost(struct perf_counter_ring *ring, u32 size,
					  u32 *position);
bool perf_counter_ring_write_data(struct perf_counter_ring *ring,
				  const struct perf_counter_event_header *record, const void *data,
				  unsigned int data_size);
void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others);
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring);
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool notified);

/* The way of a sample is inline: the calls would add a sixth to its cost. */

/* A 32-bit kernel, too, must move these fields in one piece. */
static inline atomic64_t *ring_shared(u64 *field)
{
	return (atomic64_t *)field;
}

static __always_inline bool ring_reserve(struct perf_counter_ring *ring, u32 size, u32 *position)
{
	/* The tail first, so that a true one is never ahead of the position. */
	u32 tail = atomic64_read_acquire(ring_shared(&ring->page->data_tail));
	s64 state = atomic64_read(&ring->state);

	lockdep_assert_irqs_disabled();
	do {
		*position = upper_32_bits(state);
		if (unlikely((u64)(*position - tail) + size > ring->size) &&
		    !perf_counter_ring_drop_oldest(ring, *position, size))
			return false;
	} while (!atomic64_try_cmpxchg(&ring->state, &state, state + ((u64)size << 32) + 1));
	return true;
}

static inline void ring_commit(struct perf_counter_ring *ring)
{
	s64 state = atomic64_read_acquire(&ring->state);

	while (true) {
		if (likely(lower_32_bits(state) == 1)) {
			ring->head += upper_32_bits(state) - lower_32_bits(ring->head);
			atomic64_set_release(ring_shared(&ring->page->data_head), ring->head);
		}
		if (likely(atomic64_cmpxchg(&ring->state, state, state - 1) == state))
			return;
		state = atomic64_read_acquire(&ring->state);
	}
}

static __always_inline void
ring_copy_in(struct perf_counter_ring *ring, u32 position, const void *from, unsigned long size)
{
	unsigned long offset = position & (ring->size - 1), room = ring->size - offset;

	if (unlikely(size > room)) {
		memcpy(ring->data + offset, from, room);
		memcpy(ring->data, from + room, size - room);
	} else if (size > 8 * sizeof(u64)) {
		/* KASAN checks memcpy(), which is also the quicker to start. */
		if (size < 32 * sizeof(u64) || IS_ENABLED(CONFIG_KASAN))
			memcpy(ring->data + offset, from, size);
		else
			arch_perf_counter_copy(ring->data + offset, from, size);
	} else {
		u64 *to = ring->data + offset;
		const u64 *words = from;
		size_t left = size / sizeof(u64);

		/* Too short to be worth a call. */
		do {
			to[left - 1] = words[left - 1];
		} while (--left);
	}
}

static inline bool ring_has_unreported(const struct perf_counter_ring *ring)
{
	return atomic64_read(&ring->unreported) | atomic64_read(&ring->unreported_other);
}

static __always_inline bool ring_begin(struct perf_counter_ring *ring, u32 size, u32 *position)
{
	u32 after_lost;

	if (likely(!ring_has_unreported(ring)))
		return ring_reserve(ring, size, position);
	if (!perf_counter_ring_reserve_after_lost(ring, size, &after_lost))
		return false;
	*position = after_lost;
	return true;
}

static inline void ring_end(struct perf_counter_ring *ring)
{
	ring_commit(ring);
	WRITE_ONCE(ring->full, false);
}

/* Returns false, having done nothing, if there is no room. */
static __always_inline bool perf_counter_ring_write(struct perf_counter_ring *ring,
						    const struct perf_counter_event_header *record)
{
	u32 position, size = record->size;

	if (unlikely(!ring_begin(ring, size, &position)))
		return false;

	ring_copy_in(ring, position, record, size);
	ring_end(ring);
	return true;
}

#endif /* _PERF_COUNTER_BUFFER_RING_H */
