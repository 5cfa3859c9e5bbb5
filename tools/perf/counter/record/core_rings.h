/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rings of perf_counter, read as one. Threads all write to the same ring, which keeps their
 * records in order. CPUs each have their own, so that they share no cache line, and those are
 * merged in order of time.
 */
#ifndef RECORD_CORE_RINGS_H
#define RECORD_CORE_RINGS_H

#include <perf_counter/ring.h>

#include "util/containers.h"

/* Zeroed, it has none. */
struct core_rings {
	struct core_ring {
		struct perf_counter_ring *ring;
		int fd;
		const struct perf_counter_event_header *next;	/* taken, and not passed on yet */
		uint64_t time;		/* of that, or of the last before it that had one */
	} *list;
	size_t nr;
	struct core_ring **heap;	/* those with a record that is due, the oldest first */
	int64_t clock_offset;		/* ours less the kernel's, in a time namespace */
	struct buffer set_aside;
};

/*
 * Takes whole records from the start of @size bytes, and may change those. It stops before a
 * sample that is later than @until. Return: how many bytes it has taken.
 */
typedef size_t run_fn(void *arg, void *records, size_t size, uint64_t until);

struct ring_visitor {
	perf_counter_record_fn *visit;
	run_fn *visit_run;	/* optional: is tried first */
	void *arg;
};

/* Maps the ring of the counter @fd. */
bool core_rings_add(struct core_rings *rings, int fd, size_t pages,
		    struct perf_counter_error *error);

/* Passes on all that has come until now. */
void core_rings_drain(struct core_rings *rings, const struct ring_visitor *visitor);

/* Empties the rings into memory, for the next drain. */
void core_rings_set_aside(struct core_rings *rings);

/* The sums of their losses. */
uint64_t core_rings_lost(const struct core_rings *rings);
uint64_t core_rings_lost_other(const struct core_rings *rings);
void core_rings_free(struct core_rings *rings);

#endif /* RECORD_CORE_RINGS_H */
