// SPDX-License-Identifier: GPL-2.0
#include "core/pmu.h"
#include "sched/assign.h"

/* The slots that threads may not use */
u32 perf_counter_reserved __read_mostly;

/* Recurses once for each slot at most. */
static bool place(struct perf_counter_assignment *assignment,
		  struct perf_counter_instance *inst, u32 allowed, u32 wish, u32 *tried)
{
	u32 free = allowed & ~assignment->used;
	unsigned int slot;

	if (free) {
		slot = __ffs(free & wish ?: free);
		assignment->used |= BIT(slot);
		goto found;
	}

	while (allowed & ~*tried) {
		slot = __ffs(allowed & ~*tried);
		*tried |= BIT(slot);
		if (place(assignment, assignment->instances[slot], assignment->allowed[slot], 0,
			  tried))
			goto found;
	}
	return false;

found:
	assignment->instances[slot] = inst;
	assignment->allowed[slot] = allowed;
	return true;
}

/* Neither this nor the next looks into counters that are already assigned. */
bool perf_counter_assign_one(struct perf_counter_assignment *assignment,
			     struct perf_counter_instance *inst)
{
	u32 tried = 0;

	return place(assignment, inst, perf_counter_allowed_slots(inst), inst->slot_bit, &tried);
}

static void unplace(struct perf_counter_assignment *assignment,
		    struct perf_counter_instance *inst)
{
	unsigned int slot;

	for_each_slot(slot, assignment->used)
		if (assignment->instances[slot] == inst)
			assignment->used &= ~BIT(slot);
}

/* Add the hardware members of a group to @assignment: all of them, or none. */
bool perf_counter_assign_group(struct perf_counter_assignment *assignment,
			       struct perf_counter_instance *leader, bool disabled_too)
{
	bool exclusive = leader->counter->event.exclusive;
	bool barred = assignment->closed || (exclusive && assignment->used);
	struct perf_counter_instance *inst, *placed;
	u32 before = assignment->used;

	for_each_in_group(inst, leader) {
		if (!inst->slot_bit || (inst->state == STATE_OFF && !disabled_too))
			continue;
		if (!barred && perf_counter_assign_one(assignment, inst))
			continue;

		for (placed = leader; placed != inst; placed = placed->next)
			unplace(assignment, placed);
		return false;
	}

	assignment->closed |= exclusive && assignment->used != before;
	return true;
}
