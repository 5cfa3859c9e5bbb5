/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The threads that have ended sleeps, which need not be among those recorded. On its way
 * through the pipeline a sample has only its waker's tid, in a word that is otherwise zero.
 * So a wall clock's samples have the layout of all others.
 */
#ifndef RECORD_WAKERS_H
#define RECORD_WAKERS_H

#include "perf_data/translate.h"
#include "symbols/tasks.h"

/* Zero it and set @tasks. */
struct wakers {
	struct tasks *tasks;	/* as of the record in hand */
	struct hash by_tid;
	struct buffer sample;
};

struct waker {
	uint32_t pid;
	const char *name;	/* or NULL */
};

/* Return: @record, a sample with PERF_COUNTER_RECORD_WAKER, as a raw one until the next call. */
const struct raw_sample *wakers_take(struct wakers *wakers,
				     const struct perf_counter_event_header *record);

/* @tid is from a raw sample, and may be one of the WAKER_ values. */
struct waker wakers_find(struct wakers *wakers, uint32_t tid);

#endif /* RECORD_WAKERS_H */
