/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the callers in a copy of a stack, with or without frame pointers. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "symbols/objects.h"
#include "symbols/space.h"
#include "unwind/memory.h"
#include "unwind/state.h"

/* Free it before @objects. */
struct unwinder *unwinder_new(struct objects *objects);
void unwinder_free(struct unwinder *unwinder);

/*
 * Appends to @chain the user's part of a call chain, in the form of perf_data/format.h.
 * @memory belongs to the thread, and saves time; it may be NULL.
 * Return: true if the chain reaches the function that the thread started in.
 */
bool unwind(struct unwinder *unwinder, const struct space *space, const struct user_state *state,
	    struct unwind_memory *memory, struct buffer *chain);

#endif /* UNWIND_UNWIND_H */
