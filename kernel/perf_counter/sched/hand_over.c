// SPDX-License-Identifier: GPL-2.0
#include "sched/hand_over.h"

/* Its register stands still in the kernel, and no overflow is waiting to be dealt with. */
static bool can_pass_period(const struct perf_counter_instance *inst)
{
	return (inst->excluded & MODE_KERNEL) && !is_due(inst) && !inst->throttled;
}

/* Credit the present owner of the slot of @inst, and let @inst count from here. */
bool perf_counter_take_over_by_reading(struct perf_counter_cpu *cpu,
				       struct perf_counter_instance *inst)
{
	const struct perf_counter_reg *reg = &cpu->regs[inst->slot];
	struct perf_counter_instance *last = reg->inst;

	if (reg->config != inst->counter->hw[cpu->kind].config ||
	    last->counter->slot_use != inst->counter->slot_use)
		return false;

	perf_counter_pmu_update(last);
	inst->prev = last->prev;
	return !inst->period || (can_pass_period(last) && can_pass_period(inst) &&
				 !perf_counter_has_wrapped(last));
}

/* Undo a hand-over that has failed part of the way. */
void perf_counter_take_back(struct perf_counter_cpu *cpu, struct perf_counter_context *to)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, cpu->task_ctx, SOURCE_PMU)
		cpu->regs[inst->slot].inst = inst;
	for_each_active(inst, to, SOURCE_PMU)
		inst->reg = NULL;
}

void perf_counter_finish_hand_over(struct perf_counter_cpu *cpu, u32 slots, bool same_process)
{
	unsigned int slot;

	for_each_slot(slot, slots & cpu->sampling)
		perf_counter_pmu_arm(cpu->regs[slot].inst);
	if (!same_process)
		for_each_slot(slot, slots)
			cpu->regs[slot].process = NO_PROCESS;
}
