/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A switch between two threads that count the same events in the same slots.
 *
 * The registers run on. Each is read once: what it has counted goes to the thread
 * that leaves, and the next one counts from there. Between two instances of one
 * inherited counter it is not even read, since only their sum is ever shown, so
 * the next instance takes over the last reading too. The counter's @per_thread says
 * when that may not be done. A register that samples is set for its new owner, which
 * is the one write.
 *
 * A value then holds the work of several processes. So a process that could read it
 * takes no register from another, and one that comes to be able to has its
 * registers scrubbed.
 */
#ifndef _PERF_COUNTER_HW_HAND_OVER_H
#define _PERF_COUNTER_HW_HAND_OVER_H

#include "hw/regs.h"

void perf_counter_take_back(struct perf_counter_cpu *cpu, struct perf_counter_context *to);
bool perf_counter_take_over_period(struct perf_counter_instance *inst,
				   struct perf_counter_instance *last);
void perf_counter_mix_processes(struct perf_counter_cpu *cpu, u32 slots);

/* Credit the present owner of @reg, the slot of @inst, and let @inst count from here. */
static inline bool perf_counter_take_over(struct perf_counter_cpu *cpu,
					  const struct perf_counter_reg *reg,
					  struct perf_counter_instance *inst)
{
	struct perf_counter_instance *last = reg->inst;

	if (last->counter != inst->counter &&
	    (reg->config != inst->counter->source.encodings[cpu->hw.cpu_type].config ||
	     last->counter->slot_use != inst->counter->slot_use))
		return false;

	perf_counter_pmu_update(last);
	inst->hw.prev = last->hw.prev;
	return likely(!inst->sample.period) || perf_counter_take_over_period(inst, last);
}

/*
 * Pass the slots of the loaded thread to @to, which has just those. Returns false,
 * with the slots as they were, if they must be stopped and started instead.
 */
static inline bool perf_counter_hand_over(struct perf_counter_cpu *cpu,
					  struct perf_counter_context *to)
{
	struct mm_struct *mm = to->task->mm;
	bool same_process = mm == current->mm;
	struct perf_counter_instance *inst;

	if (!same_process && to->sched.slots && (!mm || arch_perf_counter_can_rdpmc(mm)))
		return false;

	for_each_active(inst, to, SOURCE_PMU) {
		struct perf_counter_reg *reg = cpu->hw.regs + inst->sched.slot;
		const struct perf_counter_instance *last;

		/* Or the compiler works out the address once for each use. */
		OPTIMIZER_HIDE_VAR(reg);
		last = reg->inst;
		if (likely(last->counter == inst->counter &&
			   /* See perf_counter_begin_visit() for what orders this load. */
			   !data_race(inst->counter->sched.per_thread))) {
			inst->hw.prev = last->hw.prev;
		} else if (!perf_counter_take_over(cpu, reg, inst)) {
			perf_counter_take_back(cpu, to);
			return false;
		}
		inst->hw.reg = reg;
		reg->inst = inst;
	}

	if (unlikely(!same_process))
		perf_counter_mix_processes(cpu, to->sched.slots);
	return true;
}

#endif /* _PERF_COUNTER_HW_HAND_OVER_H */
