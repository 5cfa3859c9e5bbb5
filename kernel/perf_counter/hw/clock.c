// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "hw/clock.h"

void perf_counter_update_clock(struct perf_counter_instance *inst, u64 now)
{
	/* The caller may have taken @now before somebody else's update. */
	u64 elapsed = max_t(s64, clock_at(inst, now) - inst->prev, 0);

	inst->count += elapsed;
	inst->prev += elapsed;
}

/* Have the timer fire by the next overflow of an active clock. */
void perf_counter_arm_clock(struct perf_counter_instance *inst)
{
	struct perf_counter_cpu *cpu = inst->ctx->cpu;
	s64 left, when;

	if (!cpu || inst->throttled || inst->stalled)
		return;

	perf_counter_assert_owner(inst->ctx);
	perf_counter_update_clock(inst, perf_counter_now(inst->ctx));
	left = max_t(s64, inst->due - inst->count, MIN_CLOCK_PERIOD);
	when = max(ktime_add_safe(ktime_get(), left), budget_of(inst->counter)->clocks_resume);
	if (!hrtimer_is_queued(&cpu->clock_timer) || when < hrtimer_get_expires(&cpu->clock_timer))
		hrtimer_start(&cpu->clock_timer, when, HRTIMER_MODE_ABS_PINNED_HARD);
}
