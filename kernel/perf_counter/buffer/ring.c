// SPDX-License-Identifier: GPL-2.0
#include "buffer/ring.h"

/*
 * If the ring overwrites itself, move its tail until a record fits at @position.
 * Nobody can write to such a ring, so the header at the tail is true for as long as
 * the tail stays there. Records that are not yet published cannot be dropped.
 */
bool perf_counter_ring_drop_oldest(struct perf_counter_ring *ring, u32 position, u32 size)
{
	atomic64_t *data_tail = ring_shared(&ring->page->data_tail);
	s64 tail = atomic64_read_acquire(data_tail);

	if (!ring->overwrite || size > ring->size)
		return false;

	while ((s32)(position + size - tail) > (s32)ring->size) {
		const struct perf_counter_event_header *oldest;

		if (tail == atomic64_read_acquire(ring_shared(&ring->page->data_head)))
			return false;
		oldest = ring->data + (tail & (ring->size - 1));
		atomic64_cmpxchg(data_tail, tail, tail + READ_ONCE(oldest->size));
		tail = atomic64_read_acquire(data_tail);
	}
	return true;
}

/* As ring_reserve(), but first write a LOST record in the same reservation. */
bool perf_counter_ring_reserve_after_lost(struct perf_counter_ring *ring, u32 size,
					  u32 *position)
{
	struct perf_counter_lost_event record = {
		.header.type	= PERF_COUNTER_EVENT_LOST,
		.header.size	= sizeof(record),
		.lost		= atomic64_xchg(&ring->unreported, 0),
		.lost_other	= atomic64_xchg(&ring->unreported_other, 0),
	};

	/* Another CPU may have got there first. */
	if (!record.lost && !record.lost_other)
		return ring_reserve(ring, size, position);

	if (!ring_reserve(ring, sizeof(record) + size, position)) {
		atomic64_add(record.lost, &ring->unreported);
		atomic64_add(record.lost_other, &ring->unreported_other);
		return false;
	}
	ring_copy_in(ring, *position, &record, sizeof(record));
	*position += sizeof(record);
	return true;
}

/* As perf_counter_ring_write(), for a record whose last @data_size bytes lie apart, at @data. */
bool perf_counter_ring_write_data(struct perf_counter_ring *ring,
				  const struct perf_counter_event_header *record, const void *data,
				  unsigned int data_size)
{
	u32 position, size = record->size - data_size;

	if (!ring_begin(ring, record->size, &position))
		return false;

	ring_copy_in(ring, position, record, size);
	if (data_size)
		ring_copy_in(ring, position + size, data, data_size);
	ring_end(ring);
	return true;
}

void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others)
{
	atomic64_add(samples, &ring->unreported);
	atomic64_add(others, &ring->unreported_other);
	atomic64_add(samples, ring_shared(&ring->page->lost));
	atomic64_add(others, ring_shared(&ring->page->lost_other));
}

/* Write a LOST record now, if one is owed and there is room for it. */
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring)
{
	u32 position;

	if (ring_has_unreported(ring) && perf_counter_ring_reserve_after_lost(ring, 0, &position))
		ring_commit(ring);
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
		u64 head = atomic64_read_acquire(ring_shared(&page->data_head));

		atomic64_set(&ring->announced,
			     head + (perf_counter_ring_position(ring) - lower_32_bits(head)));
	}
	return atomic64_read(ring_shared(&page->data_tail)) < atomic64_read(&ring->announced);
}
