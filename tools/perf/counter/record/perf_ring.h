/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's ring of perf_events, and a thread that keeps it from filling up. */
#ifndef RECORD_PERF_RING_H
#define RECORD_PERF_RING_H

#include <pthread.h>

#include "perf_data/events.h"

/* Zero it and set @cpu. It must not move once it has been started. */
struct perf_ring {
	int cpu;
	int fd;			/* for PERF_EVENT_IOC_SET_OUTPUT */
	struct perf_event_mmap_page *page;
	size_t size;
	const struct events *layout;

	pthread_t thread;
	int stop;		/* an eventfd */
	pthread_mutex_t lock;
	struct buffer rescued;	/* by the thread, under @lock */

	struct buffer records;	/* that the user is going through */
	size_t next;		/* the offset of the first that it has not had */
	uint64_t next_time;	/* of that one */
	uint64_t latest;	/* the greatest time in @records so far */
};

/* @attr has the clock of the events that will write to it. Return: 0, or an errno value. */
int perf_ring_map(struct perf_ring *ring, struct perf_event_attr attr, size_t size);
void perf_ring_unmap(struct perf_ring *ring);

/* @layout has one event, whose fields all records have. */
void perf_ring_start(struct perf_ring *ring, const struct events *layout);
void perf_ring_stop(struct perf_ring *ring);

/* Return: false if the ring is empty. Else ring->next_time is that of its oldest record. */
bool perf_ring_fill(struct perf_ring *ring);

/* As perf_ring_fill(), but it does not look for more. */
static inline bool perf_ring_has_record(const struct perf_ring *ring)
{
	return ring->next < ring->records.size;
}

/* Return: the oldest record, which lasts until the next perf_ring_fill(). */
const struct perf_event_header *perf_ring_take(struct perf_ring *ring);

#endif /* RECORD_PERF_RING_H */
