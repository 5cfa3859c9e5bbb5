// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/string.h>

#include "buffer/ring.h"

/* A 32-bit kernel, too, must move these fields in one piece. */
static __always_inline atomic64_t *shared(u64 *field)
{
	return (atomic64_t *)field;
}

/*
 * Move the tail until a record that ends at @end fits. Nobody can write to a ring
 * that overwrites itself, so the header at the tail is true for as long as the
 * tail stays there. This fails only if the ring is full of unpublished records.
 */
static noinline bool drop_oldest(struct perf_counter_ring *ring, u32 end)
{
	atomic64_t *data_tail = shared(&ring->page->data_tail);
	s64 tail = atomic64_read_acquire(data_tail);

	while ((s32)(end - tail) > (s32)ring->size) {
		const struct perf_counter_event_header *oldest;

		if (tail == atomic64_read_acquire(shared(&ring->page->data_head)))
			return false;
		oldest = ring->data + (tail & (ring->size - 1));
		atomic64_cmpxchg(data_tail, tail, tail + READ_ONCE(oldest->size));
		tail = atomic64_read_acquire(data_tail);
	}
	return true;
}

static __always_inline bool reserve(struct perf_counter_ring *ring, u32 size, u32 *position)
{
	/* The tail first, so that a true one is never ahead of the position. */
	u32 tail = atomic64_read_acquire(shared(&ring->page->data_tail));
	s64 state = atomic64_read(&ring->state);

	lockdep_assert_irqs_disabled();
	if (unlikely(size > ring->size))
		return false;

	do {
		*position = upper_32_bits(state);
		if (unlikely(*position - tail > (u32)ring->size - size) &&
		    !(ring->overwrite && drop_oldest(ring, *position + size)))
			return false;
	} while (!atomic64_try_cmpxchg(&ring->state, &state, state + ((u64)size << 32) + 1));
	return true;
}

static __always_inline void commit(struct perf_counter_ring *ring)
{
	s64 state = atomic64_read_acquire(&ring->state);

	while (true) {
		if (likely(lower_32_bits(state) == 1)) {
			ring->head += upper_32_bits(state) - lower_32_bits(ring->head);
			atomic64_set_release(shared(&ring->page->data_head), ring->head);
		}
		if (likely(atomic64_cmpxchg(&ring->state, state, state - 1) == state))
			return;
		state = atomic64_read_acquire(&ring->state);
	}
}

static __always_inline void
copy_in(struct perf_counter_ring *ring, u32 position, const void *from, unsigned long size)
{
	unsigned long offset = position & (ring->size - 1), room = ring->size - offset;

	if (likely(size <= room)) {
		memcpy(ring->data + offset, from, size);
	} else {
		memcpy(ring->data + offset, from, room);
		memcpy(ring->data, from + room, size - room);
	}
}

static __always_inline bool has_unreported(const struct perf_counter_ring *ring)
{
	return atomic64_read(&ring->unreported) | atomic64_read(&ring->unreported_other);
}

/* As reserve(), but first write a LOST record in the same reservation. */
static noinline bool reserve_after_lost(struct perf_counter_ring *ring, u32 size, u32 *position)
{
	struct perf_counter_lost_event record = {
		.header.type	= PERF_COUNTER_EVENT_LOST,
		.header.size	= sizeof(record),
		.lost		= atomic64_xchg(&ring->unreported, 0),
		.lost_other	= atomic64_xchg(&ring->unreported_other, 0),
	};

	/* Another CPU may have got there first. */
	if (!record.lost && !record.lost_other)
		return reserve(ring, size, position);

	if (!reserve(ring, sizeof(record) + size, position)) {
		atomic64_add(record.lost, &ring->unreported);
		atomic64_add(record.lost_other, &ring->unreported_other);
		return false;
	}
	copy_in(ring, *position, &record, sizeof(record));
	*position += sizeof(record);
	return true;
}

static __always_inline bool write_record(struct perf_counter_ring *ring,
					 const struct perf_counter_event_header *record,
					 const void *data, unsigned int data_size)
{
	u32 position, size = record->size;

	if (unlikely(has_unreported(ring)) ? !reserve_after_lost(ring, size, &position) :
	    !reserve(ring, size, &position))
		return false;

	copy_in(ring, position, record, size - data_size);
	if (data_size)
		copy_in(ring, position + size - data_size, data, data_size);
	commit(ring);
	WRITE_ONCE(ring->full, false);
	return true;
}

/* Returns false, having done nothing, if there is no room. */
bool perf_counter_ring_write(struct perf_counter_ring *ring,
			     const struct perf_counter_event_header *record)
{
	return write_record(ring, record, NULL, 0);
}

/* The same for a record whose last @data_size bytes lie apart, at @data. */
bool perf_counter_ring_write_data(struct perf_counter_ring *ring,
				  const struct perf_counter_event_header *record, const void *data,
				  unsigned int data_size)
{
	return write_record(ring, record, data, data_size);
}

void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others)
{
	atomic64_add(samples, &ring->unreported);
	atomic64_add(others, &ring->unreported_other);
	atomic64_add(samples, shared(&ring->page->lost));
	atomic64_add(others, shared(&ring->page->lost_other));
}

/* Write a LOST record now, if one is owed and there is room for it. */
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring)
{
	u32 position;

	if (has_unreported(ring) && reserve_after_lost(ring, 0, &position))
		commit(ring);
}

/*
 * Does a writable ring still hold what its reader was notified of? @notified says
 * that it has just been, of all that is there, published yet or not.
 */
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool notified)
{
	/* Pairs with smp_store_release() in perf_counter_set_pages(). */
	struct perf_counter_mmap_page *page = smp_load_acquire(&ring->page);

	if (!page || ring->overwrite)
		return false;

	if (notified) {
		u64 head = atomic64_read_acquire(shared(&page->data_head));

		atomic64_set(&ring->announced,
			     head + (perf_counter_ring_position(ring) - lower_32_bits(head)));
	}
	return atomic64_read(shared(&page->data_tail)) < atomic64_read(&ring->announced);
}
