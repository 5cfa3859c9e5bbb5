/* SPDX-License-Identifier: GPL-2.0 */
/* What the gate knows of a command, a region or a function. */
#ifndef GATE_COSTS_H
#define GATE_COSTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum cost {
	/* The measures, which can have a limit. Times are in nanoseconds. */
	COST_INSTRUCTIONS,
	COST_CPU_TIME,
	COST_ELAPSED_TIME,
	COST_PEAK_MEMORY,

	COST_CYCLES,
	COST_KERNEL_CYCLES,	/* a part of those */

	/* What takes time in user mode, besides instructions */
	COST_L1_MISSES,
	COST_L2_MISSES,
	COST_LL_MISSES,
	COST_UNPREFETCHED,
	COST_TLB_MISSES,
	COST_TRANSFERS,
	COST_MISPREDICTIONS,
	COST_DIVISIONS,
	COST_ATOMICS,
	COST_FAILED_FORWARDS,
	COST_REP_BYTES,

	/* And outside it, besides system calls */
	COST_PAGE_FAULTS,
	COST_SWITCHES,
	COST_KERNEL_BYTES,
	COST_IDLE_TIME,
	NR_COSTS
};

#define NR_MEASURES		COST_CYCLES
#define FIRST_USER_CAUSE	COST_L1_MISSES
#define FIRST_KERNEL_CAUSE	COST_PAGE_FAULTS

enum unit { UNIT_COUNT, UNIT_NS, UNIT_BYTES };

extern const struct cost_kind {
	const char *key;	/* in JSON, and in the emulator's totals */
	const char *words;
	enum unit unit;
	double cycles;		/* that one typically takes; only to rank reasons */
} cost_kinds[NR_COSTS];

/* Zeroed, it is empty. */
struct costs {
	int64_t of[NR_COSTS];

	/* System calls, in the order of their names */
	struct calls {
		char *name;
		int64_t count;
	} *calls;
	size_t nr_calls;
};

/* Return NR_COSTS if there is none. */
enum cost cost_by_key(const char *key);

/* Add @more to @sum so many @times; -1 subtracts. */
void costs_add(struct costs *sum, const struct costs *more, int times);
void costs_add_calls(struct costs *costs, const char *name, int64_t count);
void costs_free(struct costs *costs);

/* In JSON, a cost of zero is left out. */
json_t *costs_to_json(const struct costs *costs);

/* Return false if @json is not an object of counts. */
bool costs_from_json(struct costs *costs, const json_t *json);

#endif /* GATE_COSTS_H */
