// SPDX-License-Identifier: GPL-2.0
/*
 * Whatever a record depends on, such as its mapping, was in some ring before that record got
 * its time. So all up to the time at which a drain began can go, and the rest must wait.
 *
 * A stack has no time, and goes with the record before it in its ring. That is never too late,
 * and never before the sample that has asked for it.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "perf_data/translate.h"
#include "record/core_rings.h"
#include "util/util.h"

/* Past this the rings fill up, and the kernel counts what it drops. */
#define MAX_SET_ASIDE	(512 << 20)

/* The kernel gets the room of a run back only when all of it has been written. */
#define MAX_RUN		(256 << 10)

static int64_t read_clock_offset(void)
{
	char *line = read_line("/proc/self/timens_offsets");
	int64_t seconds = 0, nanoseconds = 0;

	if (line)
		sscanf(line, "monotonic %" SCNd64 " %" SCNd64, &seconds, &nanoseconds);
	free(line);
	return seconds * (int64_t)NSEC_PER_SEC + nanoseconds;
}

bool core_rings_add(struct core_rings *rings, int fd, size_t pages,
		    struct perf_counter_error *error)
{
	struct perf_counter_ring *ring = perf_counter_ring_map(fd, pages, 0, error);

	if (!ring)
		return false;
	rings->list = grow_array(rings->list, rings->nr, sizeof(*rings->list));
	rings->heap = grow_array(rings->heap, rings->nr, sizeof(*rings->heap));
	rings->list[rings->nr++] = (struct core_ring){ .ring = ring, .fd = fd };
	if (rings->nr == 2)
		rings->clock_offset = read_clock_offset();
	return true;
}

static void check(int result)
{
	if (result < 0)
		die("the ring holds something that the kernel did not write");
}

/* Return: whether @ring has a record, which is now ring->next, of a time up to @until. */
static inline bool has_due(struct core_ring *ring, uint64_t until)
{
	const struct perf_counter_event_header *record;
	int result;

	if (ring->next)
		return ring->time <= until;
	result = perf_counter_ring_next(ring->ring, &record);
	check(result);
	if (!result)
		return false;

	ring->next = record;
	if (record->type == PERF_COUNTER_EVENT_SAMPLE)
		ring->time = ((const struct raw_sample *)record)->time;
	else if (changes_process(record) || record->type == PERF_COUNTER_EVENT_CGROUP)
		ring->time = ((const struct perf_counter_task_event *)record)->time;
	return ring->time <= until;
}

/* Puts @ring at the place @at of a heap of @nr, or below it. */
static void sift_down(struct core_ring **heap, size_t nr, size_t at, struct core_ring *ring)
{
	for (size_t child; (child = 2 * at + 1) < nr; at = child) {
		child += child + 1 < nr && heap[child + 1]->time < heap[child]->time;
		if (ring->time <= heap[child]->time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = ring;
}

/* @record has just been taken from @ring. It is a copy if it went round the end. */
static inline void visit(const struct ring_visitor *visitor, struct perf_counter_ring *ring,
			 const struct perf_counter_event_header *record, uint64_t until)
{
	size_t first = record->size, size, done = 0;
	void *rest = NULL;

	if (visitor->visit_run) {
		size = perf_counter_ring_peek(ring, &rest);
		size = rest == (const void *)record + first ? MIN(first + size, MAX_RUN) : first;
		done = visitor->visit_run(visitor->arg, (void *)record, size, until);
	}
	if (done)
		perf_counter_ring_skip(ring, done - first);
	else
		visitor->visit(record, visitor->arg);
}

static void merge(struct core_rings *rings, const struct ring_visitor *visitor)
{
	uint64_t until = now_ns() - rings->clock_offset;
	struct core_ring **heap = rings->heap;
	size_t nr = 0;

	for (size_t i = 0; i < rings->nr; i++) {
		if (has_due(&rings->list[i], until))
			heap[nr++] = &rings->list[i];
	}
	for (size_t i = nr / 2; i--;)
		sift_down(heap, nr, i, heap[i]);

	while (nr) {
		struct core_ring *oldest = heap[0];
		uint64_t time = until;

		/* It can go on until the next oldest is due. */
		for (size_t child = 1; child < MIN(nr, 3); child++)
			time = MIN(time, heap[child]->time);
		do {
			visit(visitor, oldest->ring, oldest->next, time);
			oldest->next = NULL;
		} while (has_due(oldest, time));
		if (!oldest->next || oldest->time > until)
			oldest = heap[--nr];
		sift_down(heap, nr, 0, oldest);
	}
}

struct lone_ring {
	struct perf_counter_ring *ring;
	const struct ring_visitor *visitor;
};

static int visit_lone(const struct perf_counter_event_header *record, void *arg)
{
	const struct lone_ring *lone = arg;

	visit(lone->visitor, lone->ring, record, UINT64_MAX);
	return 0;
}

static void drain_rings(struct core_rings *rings, const struct ring_visitor *visitor)
{
	if (rings->nr == 1)
		check(perf_counter_ring_drain(rings->list->ring, visit_lone,
					      &(struct lone_ring){ rings->list->ring, visitor }));
	else if (rings->nr)
		merge(rings, visitor);
}

void core_rings_drain(struct core_rings *rings, const struct ring_visitor *visitor)
{
	const struct perf_counter_event_header *record;

	if (rings->set_aside.size) {
		for (size_t at = 0; at < rings->set_aside.size; at += record->size) {
			record = (const void *)(rings->set_aside.data + at);
			visitor->visit(record, visitor->arg);
		}
		buffer_free(&rings->set_aside);
	}
	drain_rings(rings, visitor);
}

static int set_aside(const struct perf_counter_event_header *record, void *buffer)
{
	buffer_add(buffer, record, record->size);
	return 0;
}

void core_rings_set_aside(struct core_rings *rings)
{
	if (rings->set_aside.size < MAX_SET_ASIDE)
		drain_rings(rings, &(struct ring_visitor){ set_aside, NULL, &rings->set_aside });
}

static uint64_t sum(const struct core_rings *rings, __u64 (*of)(const struct perf_counter_ring *))
{
	uint64_t total = 0;

	for (size_t i = 0; i < rings->nr; i++)
		total += of(rings->list[i].ring);
	return total;
}

uint64_t core_rings_lost(const struct core_rings *rings)
{
	return sum(rings, perf_counter_ring_lost);
}

uint64_t core_rings_lost_other(const struct core_rings *rings)
{
	return sum(rings, perf_counter_ring_lost_other);
}

void core_rings_free(struct core_rings *rings)
{
	for (size_t i = 0; i < rings->nr; i++)
		perf_counter_ring_unmap(rings->list[i].ring);
	free(rings->list);
	free(rings->heap);
	buffer_free(&rings->set_aside);
	*rings = (struct core_rings){};
}
