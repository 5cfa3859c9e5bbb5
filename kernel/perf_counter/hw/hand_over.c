// SPDX-License-Identifier: GPL-2.0
#include "hw/hand_over.h"

/* Undo a hand-over that has failed part of the way. */
void perf_counter_take_back(struct perf_counter_cpu *cpu, struct perf_counter_context *to)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, cpu->sched.task_ctx, SOURCE_PMU)
		cpu->hw.regs[inst->sched.slot].inst = inst;
	for_each_active(inst, to, SOURCE_PMU)
		inst->hw.reg = NULL;
}

/*
 * Set the register that @last has just been read from for the period of @inst. It must
 * stand still in the kernel, and no overflow may be waiting to be dealt with.
 */
bool perf_counter_take_over_period(struct perf_counter_instance *inst,
				   struct perf_counter_instance *last)
{
	if (unlikely(!(inst->excluded & MODE_KERNEL) || perf_counter_has_wrapped(last) ||
		     is_due(last) || is_due(inst) || !takes_overflows(last) ||
		     !takes_overflows(inst)))
		return false;

	lockdep_assert_once(!(last->ctx->sched.cpu->hw.kernel & inst->sched.slot_bit));
	perf_counter_pmu_arm(inst);
	/* If it gets the register back, that is only to be unloaded. */
	last->hw.prev = inst->hw.prev;
	last->hw.reg = NULL;
	return true;
}

void perf_counter_mix_processes(struct perf_counter_cpu *cpu, u32 slots)
{
	unsigned int slot;

	for_each_slot(slot, slots)
		cpu->hw.regs[slot].process = NO_PROCESS;
}
