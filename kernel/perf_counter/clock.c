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
	/* The caller may have taken @now before somebody else's update. */
	u64 elapsed = max_t(s64, clock_at(counter, now) - counter->prev, 0);

	counter->count += elapsed;
	counter->prev += elapsed;
}

/* Have the timer fire by the next overflow of an active clock. */
void perf_counter_arm_clock(struct perf_counter *counter)
{
	struct perf_counter_cpu *cpu = counter->ctx->cpu;
	s64 left, when;

	if (!cpu || counter->throttled || counter->stalled)
		return;

	left = max_t(s64, counter->due - perf_counter_update(counter), MIN_CLOCK_PERIOD);
	when = max(ktime_add_safe(ktime_get(), left), cpu->clocks_resume);
	if (!hrtimer_is_queued(&cpu->clock_timer) || when < hrtimer_get_expires(&cpu->clock_timer))
		hrtimer_start(&cpu->clock_timer, when, HRTIMER_MODE_ABS_PINNED_HARD);
}

/* The timer is never cancelled: with no clock left, it lapses. */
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
	for_each_loaded(ctx, cpu)
		for_each_active(counter, ctx, SOURCE_TIMER)
			perf_counter_arm_clock(counter);

	perf_counter_note_cost(cpu, start);
	perf_counter_leave(cpu);
	return HRTIMER_NORESTART;
}
