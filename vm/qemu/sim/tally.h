/* SPDX-License-Identifier: GPL-2.0 */
/* What each block has cost in some part of a run, and samples of who called it. */
#ifndef I386_SIM_TALLY_H
#define I386_SIM_TALLY_H

#include "timing/kernel.h"

/* A block and then its callers, as far as they are not NULL */
struct sim_stack {
	struct timing_block *blocks[12];
};

/* Zeroed, it is empty. */
struct sim_tally {
	GHashTable *rows, *stacks;
};

void sim_tally_add(struct sim_tally *tally, struct timing_block *block);
void sim_tally_add_stack(struct sim_tally *tally, const struct sim_stack *stack, uint64_t ticks);
void sim_tally_clear(struct sim_tally *tally);

/* The blocks that took less than @least_ticks share one line. */
void sim_tally_write(const struct sim_tally *tally, FILE *file, uint64_t least_ticks);

#endif
