/* SPDX-License-Identifier: GPL-2.0 */
/* What the gate counts of a command, a region or a function. */
#ifndef GATE_COSTS_H
#define GATE_COSTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The cycles are an estimate from the others, which are its causes. */
enum cost {
	COST_CYCLES,
	COST_INSTRUCTIONS,
	COST_L1_MISSES,
	COST_LL_MISSES,
	COST_MISPREDICTIONS,
	COST_REP_BYTES,
	NR_COSTS
};

#define FIRST_CAUSE	COST_INSTRUCTIONS

struct costs {
	int64_t of[NR_COSTS];
};

/* The cycles that one of each cause takes. */
struct weights {
	double of[NR_COSTS];
};

extern const struct cost_name {
	const char *key;	/* in JSON */
	const char *words;
} cost_names[NR_COSTS];

void costs_add(struct costs *sum, const struct costs *more);
void costs_estimate_cycles(struct costs *costs, const struct weights *weights);

/* In JSON, a cost of zero is left out. */
json_t *costs_to_json(const struct costs *costs);

/* NULL has no costs. Return false if @json is not an object of counts. */
bool costs_from_json(struct costs *costs, const json_t *json);

#endif /* GATE_COSTS_H */
