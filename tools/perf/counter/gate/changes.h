/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions have changed, in a region or in the whole command, and why. */
#ifndef GATE_CHANGES_H
#define GATE_CHANGES_H

#include "gate/benchmark.h"
#include "gate/reasons.h"

/* Its strings are those of the two benchmarks. */
struct function_change {
	const char *file, *function;
	const struct item *caller;	/* in the user's code, or NULL */
	struct costs rise;
	double size;			/* in cycles */
	struct reason reasons[MAX_REASONS];
	size_t nr_reasons;
};

/* The largest first, with noise left out */
struct function_changes {
	struct function_change *at;
	size_t nr;
};

/* Two runs of a region, or of the whole command */
struct sides {
	long double scale;	/* brings the old costs to the new number of calls */
	struct item old, new;
	bool by_instructions;	/* nothing else can be compared */
};

void function_changes_find(struct function_changes *changes, const struct sides *sides);

#endif /* GATE_CHANGES_H */
