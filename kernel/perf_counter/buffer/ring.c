// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/string.h>

#include "buffer/ring.h"

/*
 * If the ring overwrites itself, move its tail until a record fits at @position.
 * Nobody can write to such a ring, so the header at the tail is true for as long as
 * the tail stays there. Records that are not yet published cannot be dropped.
 */
bool perf_counter_ring_drop_oldest(struct perf_counter_ring *ring, u32 position, u32 size)
{
	atomic64_t *data_tail = ring_word(&ring->page->data_tail);
	s64 tail = atomic64_read_acquire(data_tail);

	if (!ring->overwrite || size > ring->size)
		return false;

	while ((s32)(position + size - tail) > (s32)ring->size) {
		const struct perf_counter_event_header *oldest;

		if (tail == atomic64_read_acquire(ring_word(&ring->page->data_head)))
			return false;
		oldest = ring->data + (tail & (ring->size - 1));
		atomic64_cmpxchg(data_tail, tail, tail + READ_ONCE(oldest->size));
		tail = atomic64_read_acquire(data_tail);
	}
	return true;
}

/* The writer at @place has company, or its batch is closed. Returns @state without it. */
s64 perf_counter_ring_leave_batch(struct perf_counter_ring *ring, s64 place, s64 state)
{
	u32 open = FIELD_GET(RING_OPEN_WRITERS, lower_32_bits(state));
	u32 closed = FIELD_GET(RING_CLOSED_WRITERS, lower_32_bits(state));
	u32 end = upper_32_bits(state);

	if ((place ^ state) & RING_BATCH) {
		if (closed == 1) {
			/* If it is alone, nobody will come for the later records. */
			if (!open)
				WRITE_ONCE(ring->batch_end, end);
			ring_publish(ring, READ_ONCE(ring->batch_end));
		}
		return state - FIELD_PREP(RING_CLOSED_WRITERS, 1);
	}
	if (closed)
		return state - 1;

	/* Others of this batch may store an earlier end, which is as true. */
	WRITE_ONCE(ring->batch_end, end);
	return (state ^ RING_BATCH) - open + FIELD_PREP(RING_CLOSED_WRITERS, open - 1);
}

static noinline void copy_round_end(struct perf_counter_ring *ring, unsigned long offset,
				    const void *from, unsigned long size)
{
	unsigned long room = ring->size - offset;

	memcpy(ring->data + offset, from, room);
	memcpy(ring->data, from + room, size - room);
}

/* KASAN checks memcpy(), which is also the quicker to start. */
void perf_counter_ring_copy(struct perf_counter_ring *ring, unsigned long offset, const void *from,
			    unsigned long size)
{
	if (unlikely(offset + size > ring->size))
		copy_round_end(ring, offset, from, size);
	else if (size < 32 * sizeof(u64) || IS_ENABLED(CONFIG_KASAN))
		memcpy(ring->data + offset, from, size);
	else
		arch_perf_counter_copy(ring->data + offset, from, size);
}

/* Have the next writer see to what the caller has just noted. */
static void note_loss(struct perf_counter_ring *ring)
{
	/* Pairs with smp_store_mb() in perf_counter_ring_reserve_after_lost(). */
	smp_store_release(&ring->after_loss, true);
}

static void owe_report(struct perf_counter_ring *ring, u64 samples, u64 others)
{
	atomic64_add(samples, &ring->unreported);
	atomic64_add(others, &ring->unreported_other);
	note_loss(ring);
}

/* As ring_reserve(), but first write a LOST record in the same reservation, if one is owed. */
bool perf_counter_ring_reserve_after_lost(struct perf_counter_ring *ring, u32 size, s64 *place)
{
	struct perf_counter_lost_event record = { .header.type = PERF_COUNTER_EVENT_LOST };

	/* A loss that this does not see sets the flag again. Only a record ends being full. */
	smp_store_mb(ring->after_loss, !size);
	record.lost = atomic64_xchg(&ring->unreported, 0);
	record.lost_other = atomic64_xchg(&ring->unreported_other, 0);
	if (record.lost || record.lost_other)
		record.header.size = sizeof(record);

	if (!ring_reserve(ring, record.header.size + size, place)) {
		owe_report(ring, record.lost, record.lost_other);
		return false;
	}
	if (record.header.size)
		ring_copy_in(ring, upper_32_bits(*place), &record, sizeof(record));
	*place += (u64)record.header.size << 32;
	if (size)
		WRITE_ONCE(ring->full, false);
	return true;
}

/* As perf_counter_ring_write(), for a record whose last @data_size bytes lie apart, at @data. */
bool perf_counter_ring_write_data(struct perf_counter_ring *ring,
				  const struct perf_counter_event_header *record, const void *data,
				  unsigned int data_size)
{
	u32 size = record->size - data_size;
	s64 place;

	if (!ring_begin(ring, record->size, &place))
		return false;

	ring_copy_in(ring, upper_32_bits(place), record, size);
	if (data_size)
		ring_copy_in(ring, upper_32_bits(place) + size, data, data_size);
	ring_commit(ring, place);
	return true;
}

void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others)
{
	owe_report(ring, samples, others);
	atomic64_add(samples, ring_word(&ring->page->lost));
	atomic64_add(others, ring_word(&ring->page->lost_other));
}

/* A record has found no room. Returns false if that is not news. */
bool perf_counter_ring_set_full(struct perf_counter_ring *ring)
{
	bool known = READ_ONCE(ring->full);

	WRITE_ONCE(ring->full, true);
	note_loss(ring);
	return !known;
}

/* Write a LOST record now, if one is owed and there is room for it. */
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring)
{
	s64 place;

	if ((atomic64_read(&ring->unreported) || atomic64_read(&ring->unreported_other)) &&
	    perf_counter_ring_reserve_after_lost(ring, 0, &place))
		ring_commit(ring, place);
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
		u64 head = atomic64_read_acquire(ring_word(&page->data_head));

		atomic64_set(&ring->announced,
			     head + (perf_counter_ring_position(ring) - lower_32_bits(head)));
	}
	return atomic64_read(ring_word(&page->data_tail)) < atomic64_read(&ring->announced);
}
