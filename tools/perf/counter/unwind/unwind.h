/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the callers in a copy of a stack, with or without frame pointers. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "perf_data/user_chain.h"
#include "symbols/objects.h"
#include "symbols/space.h"
#include "unwind/memory.h"
#include "unwind/state.h"

/* Free it before @objects. */
struct unwinder *unwinder_new(struct objects *objects);
void unwinder_free(struct unwinder *unwinder);

/*
 * @memory belongs to the thread, and saves time; it may be NULL. The second stack
 * of a @state that is paused may be replaced.
 * Return: a chain that lasts until the next call.
 */
struct user_chain unwind(struct unwinder *unwinder, const struct space *space,
			 struct user_state *state, struct unwind_memory *memory);

/* Whether the instruction before @address is of the code that a signal's handler returns to. */
bool unwind_ends_handler(struct unwinder *unwinder, const struct space *space, uint64_t address);

#endif /* UNWIND_UNWIND_H */
