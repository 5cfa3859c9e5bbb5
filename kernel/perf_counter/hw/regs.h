/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers of this CPU: what every switch, read and toggle does to them.
 *
 * A register keeps its value while it is stopped, so a counter that comes back
 * to a slot that nobody else has used costs no write but the one that starts it.
 */
#ifndef _PERF_COUNTER_HW_REGS_H
#define _PERF_COUNTER_HW_REGS_H

#include "core/counter.h"
#include "core/cpu.h"
#include "core/pmu.h"

void perf_counter_pmu_give_up(struct perf_counter_cpu *cpu, u32 slots);
void perf_counter_pmu_route(struct perf_counter_cpu *cpu);
void perf_counter_pmu_rearm(struct perf_counter_instance *inst);
void __perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst);
void __perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst);

static __always_inline void perf_counter_pmu_sync(struct perf_counter_cpu *cpu)
{
	u32 running = cpu->loaded & cpu->runnable, before = cpu->running;

	if (running != before) {
		cpu->running = running;
		static_call(perf_counter_pmu_run)(running, before);
	}
}

static __always_inline void perf_counter_pmu_start(struct perf_counter_cpu *cpu, u32 slots)
{
	cpu->loaded |= slots;
	if (unlikely(cpu->reroutes))
		perf_counter_pmu_route(cpu);
	perf_counter_pmu_sync(cpu);
}

static __always_inline void perf_counter_pmu_stop(struct perf_counter_cpu *cpu, u32 slots)
{
	cpu->loaded &= ~slots;
	perf_counter_pmu_sync(cpu);
	if (unlikely(cpu->reroutes))
		perf_counter_pmu_route(cpu);
}

/*
 * Keep @slots stopped, whatever is started on them, until the result is passed
 * to perf_counter_pmu_thaw(). Many changes then cost two writes in all.
 */
static __always_inline u32 perf_counter_pmu_freeze(struct perf_counter_cpu *cpu, u32 slots)
{
	u32 runnable = cpu->runnable;

	cpu->runnable &= ~slots;
	perf_counter_pmu_sync(cpu);
	return runnable;
}

static __always_inline void perf_counter_pmu_thaw(struct perf_counter_cpu *cpu, u32 runnable)
{
	cpu->runnable = cpu->in_irq ? runnable & ~cpu->no_irq : runnable;
	perf_counter_pmu_sync(cpu);
}

/*
 * A register starts below zero and is armed again soon after it passes zero, so
 * as a signed number it never wraps.
 */
static __always_inline s64 perf_counter_pmu_read(unsigned int slot)
{
	u64 raw = arch_perf_counter_read(perf_counter_pmu.index[slot]);

	return (s64)(raw << perf_counter_pmu_shift) >> perf_counter_pmu_shift;
}

/* Has firmware let the stopped @slot count what was not ours to count? */
static __always_inline bool
perf_counter_pmu_has_strayed(const struct perf_counter_cpu *cpu, unsigned int slot)
{
	return static_branch_unlikely(&perf_counter_pmu_may_restart) &&
	       perf_counter_pmu_read(slot) != cpu->regs[slot].stopped_at;
}

static __always_inline void perf_counter_pmu_update(struct perf_counter_instance *inst)
{
	s64 value = perf_counter_pmu_read(inst->slot);

	inst->count += value - inst->prev;
	inst->prev = value;
}

static __always_inline bool perf_counter_has_wrapped(const struct perf_counter_instance *inst)
{
	return (s64)inst->prev >= 0;
}

/*
 * Set the register of @inst to interrupt when the next overflow is
 * due. Where it cannot, it interrupts earlier or later: overflows are found by
 * comparing counts, and an interrupt only says when to look.
 */
static __always_inline void perf_counter_pmu_arm(struct perf_counter_instance *inst)
{
	const struct perf_counter_hw *hw = &inst->counter->hw[inst->ctx->kind];
	s64 distance = perf_counter_pmu.max_period;

	if (inst->period && likely(!inst->takes_no_overflow))
		distance = clamp_t(s64, inst->due - inst->count, hw->min_period, distance);
	distance &= ~(s64)hw->period_mask;

	inst->prev = -distance;
	perf_counter_pmu.write(inst->slot, -distance);
}

/* Ready the slot of @inst to be started. */
static __always_inline void
perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	struct perf_counter_reg *reg = &cpu->regs[inst->slot];

	if (unlikely(inst->reg != reg || reg->inst != inst ||
		     perf_counter_pmu_has_strayed(cpu, inst->slot)))
		__perf_counter_pmu_load(cpu, inst);
}

/* Take the count from the slot of @inst, which has been stopped. */
static __always_inline void
perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	perf_counter_pmu_update(inst);
	if (static_branch_unlikely(&perf_counter_pmu_may_restart))
		cpu->regs[inst->slot].stopped_at = inst->prev;
	if (unlikely(perf_counter_has_wrapped(inst) || inst->needs_slow_path))
		__perf_counter_pmu_unload(cpu, inst);
	if (static_branch_unlikely(&perf_counter_pmu_has_transient))
		perf_counter_pmu_give_up(cpu, inst->slot_bit & perf_counter_pmu.transient);
}

#endif /* _PERF_COUNTER_HW_REGS_H */
