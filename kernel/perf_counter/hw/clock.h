/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Clocks. Both count the time for which their context is loaded, so only those
 * that sample need any work: they share one timer on each CPU, which
 * source/clock.c answers.
 */
#ifndef _PERF_COUNTER_HW_CLOCK_H
#define _PERF_COUNTER_HW_CLOCK_H

#include "core/cpu.h"

#define MIN_CLOCK_PERIOD	(10 * NSEC_PER_USEC)

/* What a clock shows when the time of its context is @now. */
static inline u64 clock_at(const struct perf_counter_instance *inst, u64 now)
{
	const struct perf_counter_context *ctx = inst->ctx;
	const struct perf_counter_cpu *cpu;

	if (likely(!(inst->excluded & MODE_IRQ)))
		return now;

	cpu = READ_ONCE(ctx->cpu);
	return (cpu && cpu->irq_since ? ctx->time + cpu->irq_since : now) - ctx->irq_time;
}

/* The count of an instance whose context is not loaded, found without touching it. */
static __always_inline u64 perf_counter_peek(const struct perf_counter_instance *inst, u64 now)
{
	bool ticks = inst->state == STATE_ACTIVE && is_clock(inst);

	return inst->count + (ticks ? clock_at(inst, now) - inst->prev : 0);
}

void perf_counter_update_clock(struct perf_counter_instance *inst, u64 now);
void perf_counter_arm_clock(struct perf_counter_instance *inst);

#endif /* _PERF_COUNTER_HW_CLOCK_H */
