/* SPDX-License-Identifier: GPL-2.0 */
/* Which function was at which address of a process, as time went by. */
#ifndef SYMBOLS_JIT_HISTORY_H
#define SYMBOLS_JIT_HISTORY_H

#include "symbols/jit_dump.h"
#include "symbols/space.h"

/* Zeroed, it is empty. */
struct jit_history {
	struct buffer list;	/* of struct jit_code, to be sorted before it is played */
	size_t nr_played;
	struct space now;	/* what those have made; each mapping has a symbol */
};

void jit_history_sort(struct jit_history *history);

/* Only goes forwards. Return: whether history->now has changed. */
bool jit_history_play(struct jit_history *history, uint64_t until);
void jit_history_free(struct jit_history *history);

#endif /* SYMBOLS_JIT_HISTORY_H */
