/* SPDX-License-Identifier: GPL-2.0 */
/* Adding up the emulator's lines of costs by function. */
#ifndef GATE_FUNCTIONS_H
#define GATE_FUNCTIONS_H

#include "gate/benchmark.h"
#include "gate/names.h"

/* Zeroed, it is empty. */
struct ledger {
	struct items functions;
	struct hash positions;	/* from 1, of functions and of their callers */
};

/* Show @names where this code was. Do that for all code before any is added to a ledger. */
void ledger_place(struct names *names, const char *rows);

void ledger_add(struct ledger *ledger, struct names *names, const char *rows);

/* Give @item the functions and their sum, with all costs times @scale. That ends @ledger. */
void ledger_finish(struct ledger *ledger, struct item *item, double scale, int cycles_per_ns);

/* Add all costs in @rows to @sum. */
void costs_add_rows(struct costs *sum, const char *rows);

#endif /* GATE_FUNCTIONS_H */
