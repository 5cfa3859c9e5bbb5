// SPDX-License-Identifier: GPL-2.0
/*
 * Matching counters to slots. Each counter can use only some of them, so a set
 * may fit only if earlier counters move. This finds a way whenever there is one.
 */
#include "internal.h"

/* The slots that threads may not use */
u32 perf_counter_reserved __read_mostly;

/* Recurses once for each slot at most. */
static bool seat(struct perf_counter_plan *plan, struct perf_counter *counter, u32 allowed,
		 u32 wish, u32 *tried)
{
	u32 free = allowed & ~plan->used;
	unsigned int slot;

	if (free) {
		slot = __ffs(free & wish ?: free);
		plan->used |= BIT(slot);
		goto found;
	}

	while (allowed & ~*tried) {
		slot = __ffs(allowed & ~*tried);
		*tried |= BIT(slot);
		if (seat(plan, plan->counters[slot], plan->allowed[slot], 0, tried))
			goto found;
	}
	return false;

found:
	plan->counters[slot] = counter;
	plan->allowed[slot] = allowed;
	return true;
}

/* Neither this nor the next looks into counters that are already in the plan. */
bool perf_counter_plan_counter(struct perf_counter_plan *plan, struct perf_counter *counter)
{
	u32 tried = 0;

	return seat(plan, counter, perf_counter_allowed_slots(counter), counter->slot_bit, &tried);
}

static void unseat(struct perf_counter_plan *plan, struct perf_counter *counter)
{
	unsigned int slot;

	for_each_slot(slot, plan->used)
		if (plan->counters[slot] == counter)
			plan->used &= ~BIT(slot);
}

/* Add the hardware members of a group to @plan: all of them, or none. */
bool perf_counter_plan_group(struct perf_counter_plan *plan, struct perf_counter *leader,
			     bool disabled_too)
{
	bool exclusive = leader->desc->event.exclusive;
	bool barred = plan->closed || (exclusive && plan->used);
	struct perf_counter *counter, *seated;
	u32 before = plan->used;

	for_each_in_group(counter, leader) {
		if (!counter->slot_bit || (counter->state == STATE_OFF && !disabled_too))
			continue;
		if (!barred && perf_counter_plan_counter(plan, counter))
			continue;

		for (seated = leader; seated != counter; seated = seated->next)
			unseat(plan, seated);
		return false;
	}

	plan->closed |= exclusive && plan->used != before;
	return true;
}
