/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Clocks. They count the time for which their context is loaded, so only those
 * that sample need any work: they share one timer on each CPU, which
 * source/clock.c answers. A wall clock also counts what hw/wait.h describes.
 */
#ifndef _PERF_COUNTER_HW_CLOCK_H
#define _PERF_COUNTER_HW_CLOCK_H

#include "core/cpu.h"
#include "hw/wait.h"

#define MIN_CLOCK_PERIOD	(10 * NSEC_PER_USEC)

/* What a clock shows when the time of its context is @now. */
static inline u64 clock_at(const struct perf_counter_instance *inst, u64 now)
{
	const struct perf_counter_context *ctx = inst->ctx;
	const struct perf_counter_cpu *cpu;

	if (likely(!(inst->excluded & MODE_IRQ)))
		return now;

	cpu = READ_ONCE(ctx->sched.cpu);
	if (cpu && in_hardirq() && cpu->hw.irq_since)
		now = ctx->sched.time + cpu->hw.irq_since;
	return now - ctx->hw.irq_time;
}

/* The count of an instance whose context is not loaded, unless it is a wall clock. */
static inline u64 perf_counter_peek(const struct perf_counter_instance *inst, u64 now)
{
	if (!is_clock(inst) || inst->sched.state != STATE_ACTIVE)
		return inst->hw.count;
	return inst->hw.count + clock_at(inst, now) - inst->hw.prev;
}

static inline void perf_counter_start_clock(struct perf_counter_instance *inst, u64 now)
{
	inst->hw.prev = clock_at(inst, now);
	if (is_waiting(inst))
		inst->hw.waited_until = perf_counter_wall_time();
}

static inline void perf_counter_update_clock(struct perf_counter_instance *inst, u64 now)
{
	/* The caller may have taken @now before somebody else's update. */
	u64 elapsed = max_t(s64, clock_at(inst, now) - inst->hw.prev, 0);

	inst->hw.count += elapsed;
	inst->hw.prev += elapsed;
	if (is_waiting(inst))
		perf_counter_update_wait(inst);
}

/* Is the timer sure to fire by the next overflow of @inst, whose context is loaded? */
static inline bool perf_counter_clock_is_armed(struct perf_counter_cpu *cpu,
					       const struct perf_counter_instance *inst)
{
	u64 until_timer = inst->ctx->sched.time + cpu->hw.clock_deadline - inst->hw.prev;
	s64 until_due = inst->sample.due - inst->hw.count;

	return hrtimer_is_queued(&cpu->hw.clock_timer) && !(inst->excluded & MODE_IRQ) &&
	       until_due > 0 && until_timer <= until_due;
}

void perf_counter_arm_clock(struct perf_counter_instance *inst);
void perf_counter_cancel_clock(struct perf_counter_cpu *cpu);

#endif /* _PERF_COUNTER_HW_CLOCK_H */
