// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gate/reasons.h"

/* A reason is named if it weighs at least this much of the weightiest. */
#define NOTABLE		0.1

/* The share of a change that must be unexplained, before dependences are blamed */
#define MOST		0.6

#define SLOWEST_ACCESS_CYCLES	500.0

/* Keep the weightiest of all that are offered. */
static void offer(struct reason *reasons, struct reason reason)
{
	for (int i = 0; i < MAX_REASONS; i++) {
		if (fabs(reason.cycles) <= fabs(reasons[i].cycles))
			continue;
		memmove(&reasons[i + 1], &reasons[i], (MAX_REASONS - 1 - i) * sizeof(reason));
		reasons[i] = reason;
		return;
	}
}

/* Return the cycles that it explains. */
static double offer_cost(struct reason *reasons, const struct costs *rise, enum cost cost,
			 double cycles_each)
{
	struct reason reason = {
		.kind = BY_COST, .key = cost_kinds[cost].key, .cost = cost,
		.rise = rise->of[cost], .cycles = cycles_each * rise->of[cost],
	};

	offer(reasons, reason);
	return reason.cycles;
}

static double user_cycles(const struct costs *costs)
{
	return costs->of[COST_CYCLES] - costs->of[COST_KERNEL_CYCLES];
}

/* Return 0 for a function that did not run. */
static double cycles_per_instruction(const struct costs *costs)
{
	return costs->of[COST_INSTRUCTIONS] ? user_cycles(costs) / costs->of[COST_INSTRUCTIONS] : 0;
}

/*
 * If the counts leave most of a change unexplained, instructions wait longer for one another.
 * But a scattered access takes many times its typical cost when nothing overlaps it.
 */
static bool are_to_blame(const struct reason *chains, const struct costs *rise)
{
	return chains->before && chains->now && fabs(chains->now - chains->before) >= 0.01 &&
	       user_cycles(rise) && chains->cycles / user_cycles(rise) > MOST &&
	       SLOWEST_ACCESS_CYCLES * rise->of[COST_UNPREFETCHED] / chains->cycles < 1;
}

static void offer_user_mode(struct reason *reasons, const struct costs *before,
			    const struct costs *now, const struct costs *rise)
{
	struct reason chains = {
		.kind = BY_DEPENDENCES, .key = "dependences", .cycles = user_cycles(rise),
		.before = cycles_per_instruction(before), .now = cycles_per_instruction(now),
	};
	double each = fmin(chains.before, chains.now) ?: cost_kinds[COST_INSTRUCTIONS].cycles;

	chains.cycles -= offer_cost(reasons, rise, COST_INSTRUCTIONS, each);
	for (int cost = FIRST_USER_CAUSE; cost < FIRST_KERNEL_CAUSE; cost++)
		chains.cycles -= offer_cost(reasons, rise, cost, cost_kinds[cost].cycles);
	if (are_to_blame(&chains, rise))
		offer(reasons, chains);
}

/* System calls share what the other causes leave of the kernel's time. */
static void offer_kernel(struct reason *reasons, const struct costs *rise)
{
	double left = rise->of[COST_KERNEL_CYCLES], calls = 0, idle;

	for (int cost = FIRST_KERNEL_CAUSE; cost < COST_IDLE_TIME; cost++)
		left -= offer_cost(reasons, rise, cost, cost_kinds[cost].cycles);
	idle = offer_cost(reasons, rise, COST_IDLE_TIME, cost_kinds[COST_IDLE_TIME].cycles);

	/* A call that waits is worth naming, however little else it costs. */
	left = fabs(left) + NOTABLE * fabs(idle);
	for (size_t i = 0; i < rise->nr_calls; i++)
		calls += llabs(rise->calls[i].count);
	for (size_t i = 0; calls && i < rise->nr_calls; i++)
		offer(reasons, (struct reason){
			.kind = BY_CALLS, .key = "calls", .call = rise->calls[i].name,
			.rise = rise->calls[i].count, .cycles = left * rise->calls[i].count / calls,
		});
	if (!calls && !reasons[0].cycles)
		offer_cost(reasons, rise, COST_KERNEL_CYCLES, 1);
}

size_t reasons_find(struct reason reasons[MAX_REASONS], const struct costs *before,
		    const struct costs *now, const struct costs *rise)
{
	size_t nr = 0;

	memset(reasons, 0, MAX_REASONS * sizeof(*reasons));
	offer_user_mode(reasons, before, now, rise);
	offer_kernel(reasons, rise);
	while (nr < MAX_REASONS && reasons[nr].cycles &&
	       fabs(reasons[nr].cycles) >= NOTABLE * fabs(reasons[0].cycles))
		nr++;
	return nr;
}
