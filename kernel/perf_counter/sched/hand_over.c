// SPDX-License-Identifier: GPL-2.0
#include "sched/hand_over.h"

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
