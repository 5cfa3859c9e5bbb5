/* SPDX-License-Identifier: GPL-2.0 */
/* Why a function's time has changed. */
#ifndef GATE_REASONS_H
#define GATE_REASONS_H

#include "gate/costs.h"

#define MAX_REASONS	3

struct reason {
	enum { BY_COST, BY_CALLS, BY_DEPENDENCES } kind;
	const char *key;	/* in JSON */
	double cycles;		/* that it explains */

	enum cost cost;		/* BY_COST */
	const char *call;	/* BY_CALLS */
	int64_t rise;		/* of either */
	double before, now;	/* BY_DEPENDENCES: the cycles for each instruction */
};

/* Fill @reasons, the weightiest first, and return their number. They point into @rise. */
size_t reasons_find(struct reason reasons[MAX_REASONS], const struct costs *before,
		    const struct costs *now, const struct costs *rise);

#endif /* GATE_REASONS_H */
