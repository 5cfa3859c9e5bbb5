/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers of this CPU: what every switch, read and toggle does to them.
 *
 * A register keeps its value while it is stopped, so a counter that comes back
 * to a slot that nobody else has used costs no write but the one that starts it.
 */
#ifndef _KERNEL_PERF_COUNTER_PMU_H
#define _KERNEL_PERF_COUNTER_PMU_H

#include <linux/static_call.h>

#include "internal.h"

extern struct perf_counter_pmu perf_counter_pmu;
extern unsigned int perf_counter_pmu_shift;	/* 64 - width */
DECLARE_STATIC_CALL(perf_counter_pmu_run, *perf_counter_pmu.run);

void perf_counter_pmu_reset(struct perf_counter_cpu *cpu, bool ours);
void perf_counter_pmu_forget(struct perf_counter_cpu *cpu);
void perf_counter_pmu_route(struct perf_counter_cpu *cpu);
void perf_counter_pmu_rearm(struct perf_counter *counter);
void __perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter *counter);
void __perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter *counter);

static __always_inline void perf_counter_pmu_sync(struct perf_counter_cpu *cpu)
{
	u32 running = cpu->loaded & cpu->gate, before = cpu->running;

	if (running != before) {
		cpu->running = running;
		static_call(perf_counter_pmu_run)(running, before);
	}
}

static __always_inline void perf_counter_pmu_start(struct perf_counter_cpu *cpu, u32 slots)
{
	cpu->loaded |= slots;
	if (unlikely(cpu->nmi || cpu->by_nmi))
		perf_counter_pmu_route(cpu);
	perf_counter_pmu_sync(cpu);
}

static __always_inline void perf_counter_pmu_stop(struct perf_counter_cpu *cpu, u32 slots)
{
	cpu->loaded &= ~slots;
	perf_counter_pmu_sync(cpu);
	if (unlikely(cpu->by_nmi))
		perf_counter_pmu_route(cpu);
}

/*
 * Keep @slots stopped, whatever is started on them, until the result is passed
 * to perf_counter_pmu_thaw(). Many changes then cost two writes in all.
 */
static __always_inline u32 perf_counter_pmu_freeze(struct perf_counter_cpu *cpu, u32 slots)
{
	u32 gate = cpu->gate;

	cpu->gate &= ~slots;
	perf_counter_pmu_sync(cpu);
	return gate;
}

static __always_inline void perf_counter_pmu_thaw(struct perf_counter_cpu *cpu, u32 gate)
{
	cpu->gate = cpu->in_irq ? gate & ~cpu->no_irq : gate;
	perf_counter_pmu_sync(cpu);
}

/*
 * A register starts below zero and is armed again soon after it passes zero, so
 * as a signed number it never wraps.
 */
static __always_inline void perf_counter_pmu_update(struct perf_counter *counter)
{
	u64 raw = arch_perf_counter_read(perf_counter_pmu.index[counter->slot]);
	s64 value = (s64)(raw << perf_counter_pmu_shift) >> perf_counter_pmu_shift;

	counter->count += value - counter->prev;
	counter->prev = value;
}

static __always_inline bool perf_counter_has_wrapped(const struct perf_counter *counter)
{
	return (s64)counter->prev >= 0;
}

/*
 * Set the register of @counter to interrupt when the next overflow is
 * due. Where it cannot, it interrupts earlier or later: overflows are found by
 * comparing counts, and an interrupt only says when to look.
 */
static __always_inline void perf_counter_pmu_arm(struct perf_counter *counter)
{
	const struct perf_counter_hw *hw = &counter->desc->hw;
	s64 distance = perf_counter_pmu.max_period;

	if (counter->period && !counter->throttled && !counter->stalled)
		distance = clamp_t(s64, counter->due - counter->count, hw->min_period, distance);
	distance &= ~(s64)hw->period_mask;

	counter->prev = -distance;
	perf_counter_pmu.write(counter->slot, -distance);
}

/* Ready the slot of @counter to be started. */
static __always_inline void
perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter *counter)
{
	struct perf_counter_reg *reg = &cpu->regs[counter->slot];

	if (unlikely(counter->reg != reg || reg->counter != counter))
		__perf_counter_pmu_load(cpu, counter);
}

/* Take the count from the slot of @counter, which has been stopped. */
static __always_inline void
perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter *counter)
{
	perf_counter_pmu_update(counter);
	if (unlikely(perf_counter_has_wrapped(counter) || counter->attend))
		__perf_counter_pmu_unload(cpu, counter);
}

/* Bring counter->count up to the present, which is @now, whatever its source. */
static __always_inline u64 perf_counter_update_at(struct perf_counter *counter, u64 now)
{
	if (likely(counter->state == STATE_ACTIVE)) {
		if (likely(counter->source == SOURCE_PMU)) {
			if (likely(counter->ctx->cpu))
				perf_counter_pmu_update(counter);
		} else if (is_clock(counter)) {
			perf_counter_update_clock(counter, now);
		}
	}
	return counter->count;
}

static __always_inline u64 perf_counter_update(struct perf_counter *counter)
{
	return perf_counter_update_at(counter, unlikely(is_clock(counter)) ?
					       perf_counter_now(counter->ctx) : 0);
}

#endif /* _KERNEL_PERF_COUNTER_PMU_H */
