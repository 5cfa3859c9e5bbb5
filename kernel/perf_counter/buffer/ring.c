// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>

#include "buffer/ring.h"

/* A 32-bit kernel, too, must move these fields in one piece. */
static __always_inline atomic64_t *shared(u64 *field)
{
	return (atomic64_t *)field;
}

static __always_inline void assert_writer(struct perf_counter_ring *ring)
{
	struct perf_counter *counter __maybe_unused = container_of(ring, typeof(*counter), ring);

	lockdep_assert_once(!counter->event.inherit || arch_spin_is_locked(&counter->lock));
}

static __always_inline void *at(const struct perf_counter_ring *ring, u64 position)
{
	return ring->data + ((unsigned long)position & (ring->size - 1));
}

/* Nobody can write to a ring that overwrites itself, so its headers are true. */
static noinline void drop_oldest(struct perf_counter_ring *ring, unsigned int size)
{
	while (ring->head + size - ring->tail > ring->size) {
		const struct perf_counter_event_header *oldest = at(ring, ring->tail);

		ring->tail += max_t(u16, oldest->size, sizeof(*oldest));
	}
	atomic64_set(shared(&ring->page->data_tail), ring->tail);
	/* Move the tail before overwriting; see above. */
	smp_wmb();
}

static __always_inline bool make_room(struct perf_counter_ring *ring, unsigned int size)
{
	if (unlikely(size > ring->size))
		return false;

	if (ring->overwrite) {
		drop_oldest(ring, size);
		return true;
	}
	return ring->head - atomic64_read_acquire(shared(&ring->page->data_tail)) <=
	       ring->size - size;
}

static __always_inline void append(struct perf_counter_ring *ring,
				   const struct perf_counter_event_header *record)
{
	unsigned long mask = ring->size - 1, offset = ring->head;
	const u64 *word = (const u64 *)record;
	const u64 *end = (const void *)record + record->size;
	void *data = ring->data;

	assert_writer(ring);
	ring->head += record->size;
	do {
		*(u64 *)(data + (offset & mask)) = *word++;
		offset += sizeof(u64);
	} while (word < end);
	atomic64_set_release(shared(&ring->page->data_head), ring->head);
}

/* Write a LOST record, if there is room for it and for @more bytes. */
static bool report_lost(struct perf_counter_ring *ring, unsigned int more)
{
	struct perf_counter_lost_event record = {
		.header.type	= PERF_COUNTER_EVENT_LOST,
		.header.size	= sizeof(record),
		.lost		= ring->lost - ring->reported,
		.lost_other	= ring->lost_other - ring->reported_other,
	};

	if (!make_room(ring, sizeof(record) + more))
		return false;

	append(ring, &record.header);
	ring->reported = ring->lost;
	ring->reported_other = ring->lost_other;
	ring->unreported = false;
	return true;
}

/* Returns false, having done nothing, if there is no room. */
bool perf_counter_ring_write(struct perf_counter_ring *ring,
			     const struct perf_counter_event_header *record)
{
	if (unlikely(ring->unreported) ? !report_lost(ring, record->size) :
	    !make_room(ring, record->size))
		return false;

	append(ring, record);
	ring->full = false;
	return true;
}

void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others)
{
	assert_writer(ring);
	ring->lost += samples;
	ring->lost_other += others;
	ring->unreported = true;
	atomic64_set(shared(&ring->page->lost), ring->lost);
	atomic64_set(shared(&ring->page->lost_other), ring->lost_other);
}

void perf_counter_ring_flush_lost(struct perf_counter_ring *ring)
{
	if (ring->unreported)
		report_lost(ring, 0);
}

/*
 * Does a writable ring still hold what its reader was notified of? @notified says
 * that it has just been, of all that is there. This needs no lock.
 */
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool notified)
{
	/* The first mapping may be setting the ring up: see set_pages(). */
	struct perf_counter_mmap_page *page = smp_load_acquire(&ring->page);

	if (!page || ring->overwrite)
		return false;

	if (notified)
		atomic64_set(&ring->announced, atomic64_read(shared(&page->data_head)));
	return atomic64_read(shared(&page->data_tail)) < atomic64_read(&ring->announced);
}
