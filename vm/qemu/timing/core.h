/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An out-of-order core. The front end issues blocks in order, as fast as its width, the
 * branch predictor and the window allow. Each operation starts when it has been issued and
 * its sources are ready. A block costs the time by which it delays retirement.
 */
#ifndef TIMING_CORE_H
#define TIMING_CORE_H

#include "block.h"
#include "memory.h"
#include "predictor.h"

#define WINDOW_STEP	32	/* instructions */
#define WINDOW_STEPS	(2 * WINDOW_SIZE / WINDOW_STEP)
#define RECENT_STORES	256

/* What a block was given when it ran */
struct timing_trace {
	struct timing_block *block;
	uint64_t address;
	uint64_t accesses[TIMING_MAX_INSNS * TIMING_INSN_ACCESSES];
};

/* All times are ticks for which the CPU has been busy. */
struct timing_core {
	uint64_t ready[TIMING_REGS];
	uint64_t issued, retired;
	uint64_t fenced;	/* no access starts before this */
	uint64_t divided;	/* and no division before this */
	uint64_t offset;	/* of this process's addresses */

	struct timing_work work;	/* since the events were last taken, but for @insns */
	uint64_t window[WINDOW_STEPS];	/* when the instructions at each step had retired */

	uint64_t kernel_ticks;	/* a part of @retired */
	uint64_t reported;	/* the part of the rest that timing_take_events() has given out */

	/* The latest store to each of some words */
	struct timing_store {
		uint64_t ready;
		uint64_t bytes;		/* as from span() in core.c */
	} stores[RECENT_STORES];

	struct timing_memory memory;
	struct timing_predictor predictor;
};

/*
 * Put @block on the list of those that have costs. Whoever takes it off must clear its
 * @fetched, so that playing it again comes here. The usual path thus does no more work.
 */
static inline void timing_touch(struct timing_shared *shared, struct timing_block *block)
{
	if (block->is_touched)
		return;
	block->is_touched = true;
	block->next_touched = shared->touched;
	shared->touched = block;
}

/* Play a whole block, and return @retired. @outcome is whether it branched, or where to. */
uint64_t timing_play(struct timing_core *core, const struct timing_trace *trace, uint64_t outcome);

/* Play a block from instruction @from up to @to. */
void timing_play_part(struct timing_core *core, const struct timing_trace *trace, int from, int to,
		      uint64_t outcome);

/* The elements that a REP string has gone through */
struct timing_string {
	uint64_t source, destination;	/* the first of each */
	uint64_t count;
	int stride;			/* in bytes; negative if it goes down */
	bool reads_source, reads_destination, writes_destination;
};

void timing_play_string(struct timing_core *core, struct timing_block *block,
			const struct timing_string *string);

/* The kernel runs for @ticks on behalf of @block, once all before has retired. */
void timing_run_kernel(struct timing_core *core, struct timing_block *block, uint64_t ticks);

/* Move to @events what has happened in user mode, at least every few million instructions. */
void timing_take_events(struct timing_core *core, uint64_t events[TIMING_EVENTS]);

#endif
