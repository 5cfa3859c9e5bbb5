// SPDX-License-Identifier: GPL-2.0
#include "sched/assign.h"

/* Does this kind of core have the events of all the group's members? */
bool perf_counter_counts_on(struct perf_counter_instance *leader, unsigned int type)
{
	struct perf_counter_instance *inst;

	for_each_in_group(inst, leader)
		if (inst->sched.slot_bit && !inst->counter->source.encodings[type].slots)
			return false;
	return true;
}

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
	u32 slots = inst->counter->source.encodings[assignment->cpu_type].slots &
		    (inst->ctx->task ? assignment->for_thread : assignment->for_cpu);
	u32 allowed = slots & ~assignment->perf, tried = 0;

	if (place(assignment, inst, allowed, inst->sched.slot_bit, &tried))
		return true;

	tried = 0;
	allowed |= slots & assignment->yielded;
	return assignment->yielded &&
	       place(assignment, inst, allowed, inst->sched.slot_bit, &tried);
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
		if (!inst->sched.slot_bit || (inst->sched.state == STATE_OFF && !disabled_too))
			continue;
		if (!barred && perf_counter_assign_one(assignment, inst))
			continue;

		for (placed = leader; placed != inst; placed = placed->sched.next)
			unplace(assignment, placed);
		return false;
	}

	assignment->closed |= exclusive && assignment->used != before;
	return true;
}
