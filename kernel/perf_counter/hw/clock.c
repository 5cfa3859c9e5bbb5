// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "hw/clock.h"

void perf_counter_update_clock(struct perf_counter_instance *inst, u64 now)
{
	__perf_counter_update_clock(inst, now);
}

/* Have the timer fire by the next overflow of an active clock. */
void perf_counter_arm_clock(struct perf_counter_instance *inst)
{
	struct perf_counter_context *ctx = inst->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	ktime_t now, when;
	u64 clock;
	s64 left;

	if (!cpu || inst->throttled || inst->stalled)
		return;

	perf_counter_assert_owner(ctx);
	clock = perf_counter_clock();
	perf_counter_update_clock(inst, ctx->time + clock);
	left = max_t(s64, inst->due - inst->count, MIN_CLOCK_PERIOD);
	now = ktime_get();
	when = max(ktime_add_safe(now, left), budget_of(inst->counter)->clocks_resume);
	if (hrtimer_is_queued(&cpu->clock_timer) && when >= hrtimer_get_expires(&cpu->clock_timer))
		return;

	cpu->clock_deadline = clock + (when - now);
	hrtimer_start(&cpu->clock_timer, when, HRTIMER_MODE_ABS_PINNED_HARD);
}
