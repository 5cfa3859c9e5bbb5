// SPDX-License-Identifier: GPL-2.0
/*
 * Clocks. Both count the time for which their context is loaded, so only those
 * that sample need any work: they share one timer on each CPU.
 */
#include <linux/ptrace.h>

#include <asm/irq_regs.h>

#include "pmu.h"

void perf_counter_update_clock(struct perf_counter *counter, u64 now)
{
	const struct perf_counter_cpu *cpu = counter->ctx->cpu;

	/* The caller may have taken @now before somebody else's update. */
	if ((s64)(now - counter->prev) <= 0)
		return;

	if (!(counter->excluded & MODE_IRQ) || !cpu || !cpu->in_irq)
		counter->count += now - counter->prev;
	counter->prev = now;
}

/* Set the timer for the first overflow. If there is none, let it lapse. */
void perf_counter_arm_clocks(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	struct perf_counter *counter;
	s64 first = S64_MAX;

	for_each_loaded(ctx, cpu)
		for_each_active(counter, ctx, SOURCE_TIMER)
			if (counter->period && !counter->throttled && !counter->stalled)
				first = min_t(s64, first,
					      counter->due - perf_counter_update(counter));

	if (first != S64_MAX)
		hrtimer_start(&cpu->clock_timer, max_t(s64, first, PERF_COUNTER_MIN_CLOCK_PERIOD),
			      HRTIMER_MODE_REL_PINNED_HARD);
}

enum hrtimer_restart perf_counter_clock_timer(struct hrtimer *timer)
{
	struct perf_counter_site site = { .regs = get_irq_regs(), .ip = _RET_IP_ };
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_context *ctx;
	struct perf_counter *counter;
	cycles_t start = get_cycles();

	/* Hotplug may have moved the timer here; then this is merely early. */
	for_each_loaded(ctx, cpu) {
		for_each_active(counter, ctx, SOURCE_TIMER) {
			perf_counter_update(counter);
			if (is_due(counter))
				perf_counter_overflow(counter, &site);
		}
	}
	perf_counter_arm_clocks(cpu);

	perf_counter_note_cost(cpu, start);
	perf_counter_leave(cpu);
	return HRTIMER_NORESTART;
}
