/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Goes through a recording in the order of its writing, and finds the callers that were left
 * for later. record does so when it ends, and report for a file that record has not finished.
 */
#ifndef UNWIND_REPLAY_H
#define UNWIND_REPLAY_H

#include "unwind/callers.h"

struct replay {
	struct callers callers;
	record_fn *deliver;
	void *arg;
	uint64_t malformed;		/* records */
	struct buffer sample, unspooled;
};

/* @machine has no threads yet. @deliver gets the records that a finished recording has. */
void replay_start(struct replay *replay, struct machine *machine, record_fn *deliver, void *arg);

/* A record_fn. */
void replay_add(void *replay, const struct perf_event_header *record);

/* Delivers the samples that still wait. Call it before the machine is freed. */
void replay_end(struct replay *replay);

/* Whether @record, which is well-formed, says that a thread has left its stack for good. */
bool ends_stack(const struct perf_event_header *record, uint32_t *tid);

#endif /* UNWIND_REPLAY_H */
