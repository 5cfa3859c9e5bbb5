/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring. There is one writer at a time: see perf_counter_lock_output().
 *
 *	kernel				reader of a writable mapping
 *	load data_tail (acquire)  <---	store data_tail (release)
 *	write the record		read records
 *	store data_head (release) --->	load data_head (acquire)
 *
 *	kernel				reader of a read-only mapping
 *	store data_tail			copy a record
 *	smp_wmb()		  --->	read barrier
 *	overwrite old records		load data_tail; if it has passed the
 *	store data_head (release)	record, the copy is rubbish
 *
 * All that steers a write is private, except for a writable mapping's data_tail.
 * That can only make us drop records, or overwrite ones that are unread.
 */
#ifndef _PERF_COUNTER_BUFFER_RING_H
#define _PERF_COUNTER_BUFFER_RING_H

#include "core/counter.h"
#include "core/cpu.h"

/* Only the copies of an inherited counter can meet here, from different CPUs. */
static __always_inline void perf_counter_lock_output(struct perf_counter *counter)
{
	perf_counter_assert_entered();
	if (counter->event.inherit)
		arch_spin_lock(&counter->lock);
}

static __always_inline void perf_counter_unlock_output(struct perf_counter *counter)
{
	if (counter->event.inherit)
		arch_spin_unlock(&counter->lock);
}

bool perf_counter_ring_write(struct perf_counter_ring *ring,
			     const struct perf_counter_event_header *record);
void perf_counter_ring_lose(struct perf_counter_ring *ring, u64 samples, u64 others);
void perf_counter_ring_flush_lost(struct perf_counter_ring *ring);
bool perf_counter_ring_unread(struct perf_counter_ring *ring, bool notified);

#endif /* _PERF_COUNTER_BUFFER_RING_H */
