/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers of this CPU: what every switch, read and toggle does to them.
 *
 * A register keeps its value while it is stopped, so a counter that comes back
 * to a slot that nobody else has used costs no write but the one that starts it.
 */
#ifndef _PERF_COUNTER_HW_REGS_H
#define _PERF_COUNTER_HW_REGS_H

#include <linux/jiffies.h>

#include "core/counter.h"
#include "core/cpu.h"
#include "core/pmu.h"

void perf_counter_pmu_set_usable(struct perf_counter_cpu *cpu, bool usable);
void perf_counter_pmu_forget_stopped(struct perf_counter_cpu *cpu);
void perf_counter_pmu_note_exec(struct perf_counter_cpu *cpu, u32 slots);
void perf_counter_pmu_give_up(struct perf_counter_cpu *cpu, u32 slots);
void perf_counter_pmu_route(struct perf_counter_cpu *cpu);
void perf_counter_pmu_rearm(struct perf_counter_instance *inst);
void __perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst);
void __perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst);

static inline void perf_counter_pmu_sync(struct perf_counter_cpu *cpu)
{
	u32 running = cpu->hw.loaded & cpu->hw.runnable, before = cpu->hw.running;

	if (running != before) {
		cpu->hw.running = running;
		static_call(perf_counter_pmu_run)(running, before);
	}
}

static inline void perf_counter_pmu_start(struct perf_counter_cpu *cpu, u32 slots)
{
	cpu->hw.loaded |= slots;
	if (unlikely(cpu->hw.reroutes))
		perf_counter_pmu_route(cpu);
	perf_counter_pmu_sync(cpu);
}

static inline void perf_counter_pmu_stop(struct perf_counter_cpu *cpu, u32 slots)
{
	cpu->hw.loaded &= ~slots;
	perf_counter_pmu_sync(cpu);
	if (unlikely(cpu->hw.reroutes))
		perf_counter_pmu_route(cpu);
}

/*
 * Keep @slots stopped, whatever is started on them, until the result is passed
 * to perf_counter_pmu_thaw(). Many changes then cost two writes in all.
 */
static inline u32 perf_counter_pmu_freeze(struct perf_counter_cpu *cpu, u32 slots)
{
	u32 runnable = cpu->hw.runnable;

	cpu->hw.runnable &= ~slots;
	perf_counter_pmu_sync(cpu);
	return runnable;
}

static inline void perf_counter_pmu_thaw(struct perf_counter_cpu *cpu, u32 runnable)
{
	cpu->hw.runnable = cpu->hw.in_irq ? runnable & ~cpu->hw.no_irq : runnable;
	perf_counter_pmu_sync(cpu);
}

/*
 * A register starts below zero and is armed again soon after it passes zero, so
 * as a signed number it never wraps.
 */
static inline s64 perf_counter_pmu_read(unsigned int slot)
{
	u64 raw = arch_perf_counter_read(perf_counter_pmu.index[slot]);

	return (s64)(raw << perf_counter_pmu.shift) >> perf_counter_pmu.shift;
}

/* Has firmware let the stopped @slot count what was not ours to count? */
static inline bool
perf_counter_pmu_has_restarted(const struct perf_counter_cpu *cpu, unsigned int slot)
{
	return static_branch_unlikely(&perf_counter_pmu_may_restart) &&
	       perf_counter_pmu_read(slot) != cpu->hw.regs[slot].stopped_at;
}

static inline void perf_counter_pmu_update(struct perf_counter_instance *inst)
{
	s64 value = perf_counter_pmu_read(inst->sched.slot);

	inst->hw.count += value - inst->hw.prev;
	inst->hw.prev = value;
}

static inline bool perf_counter_has_wrapped(const struct perf_counter_instance *inst)
{
	return (s64)inst->hw.prev >= 0;
}

/* The same, and remember it: the interrupt may still be on its way. */
static inline bool perf_counter_note_wrap(struct perf_counter_cpu *cpu,
					  const struct perf_counter_instance *inst)
{
	if (!perf_counter_has_wrapped(inst))
		return false;

	cpu->hw.last_overflow = jiffies;
	return true;
}

/* @inst is not loaded. Have its register set afresh when it next is. */
static inline void perf_counter_pmu_forget(struct perf_counter_instance *inst)
{
	if (inst->source == SOURCE_PMU)
		inst->hw.reg = NULL;
}

/*
 * Set the register of @inst to interrupt when the next overflow is
 * due. Where it cannot, it interrupts earlier or later: overflows are found by
 * comparing counts, and an interrupt only says when to look.
 */
static inline void perf_counter_pmu_arm(struct perf_counter_instance *inst)
{
	const struct perf_counter_hw *hw =
		&inst->counter->source.encodings[__this_cpu_read(perf_counter_cpus.hw.cpu_type)];
	s64 distance = perf_counter_pmu.max_period;

	if (takes_overflows(inst))
		distance = clamp_t(s64, inst->sample.due - inst->hw.count, hw->min_period,
				   distance);
	distance &= ~(s64)hw->period_mask;

	inst->hw.prev = -distance;
	perf_counter_pmu.write(inst->sched.slot, -distance);
}

/* Ready the slot of @inst to be started. */
static inline void
perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	struct perf_counter_reg *reg = &cpu->hw.regs[inst->sched.slot];

	if (unlikely(inst->hw.reg != reg || reg->inst != inst ||
		     perf_counter_pmu_has_restarted(cpu, inst->sched.slot)))
		__perf_counter_pmu_load(cpu, inst);
}

/* Take the count from the slot of @inst, which has been stopped. */
static inline void
perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	perf_counter_pmu_update(inst);
	if (static_branch_unlikely(&perf_counter_pmu_may_restart))
		cpu->hw.regs[inst->sched.slot].stopped_at = inst->hw.prev;
	if (unlikely(perf_counter_has_wrapped(inst) || inst->sched.needs_slow_path))
		__perf_counter_pmu_unload(cpu, inst);
	if (static_branch_unlikely(&perf_counter_pmu_has_transient))
		perf_counter_pmu_give_up(cpu, inst->sched.slot_bit & perf_counter_pmu.transient);
}

#endif /* _PERF_COUNTER_HW_REGS_H */
