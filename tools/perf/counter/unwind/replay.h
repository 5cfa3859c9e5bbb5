/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Goes through a recording in the order of its writing, and finds the callers that were left
 * for later. record does so when it ends, and report for a file that record has not finished.
 */
#ifndef UNWIND_REPLAY_H
#define UNWIND_REPLAY_H

#include "symbols/machine.h"

/* Zero it and set @machine, which has no threads yet. */
struct replay {
	struct machine *machine;	/* as of the record in hand */
	uint64_t malformed;		/* records */
	uint64_t nr_without_goroutine;	/* of the chains */

	struct unwinder *unwinder;
	struct hash threads;		/* their struct thread_stack, by tid */
	struct buffer sample;
};

/*
 * Return: what a finished recording has in the place of @record, until the next call. That
 * is NULL for a part of a stack.
 */
const struct perf_event_header *replay_take(struct replay *replay,
					    const struct perf_event_header *record);

/* Call it before the machine is freed. */
void replay_free(struct replay *replay);

#endif /* UNWIND_REPLAY_H */
