// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "hw/clock.h"

/* Have the timer fire by the next overflow of an active clock. */
void perf_counter_arm_clock(struct perf_counter_instance *inst)
{
	struct perf_counter_context *ctx = inst->ctx;
	struct perf_counter_cpu *cpu = ctx->sched.cpu;
	ktime_t now, when;
	u64 clock;
	s64 left;

	if (!cpu || !takes_overflows(inst))
		return;

	perf_counter_assert_owner(ctx);
	clock = perf_counter_clock();
	perf_counter_update_clock(inst, ctx->sched.time + clock);
	left = max_t(s64, inst->sample.due - inst->hw.count, MIN_CLOCK_PERIOD);
	now = ktime_get();
	when = max(ktime_add_safe(now, left), budget_of(inst->counter)->clocks_resume);
	if (hrtimer_is_queued(&cpu->hw.clock_timer) &&
	    when >= hrtimer_get_expires(&cpu->hw.clock_timer))
		return;

	cpu->hw.clock_deadline = clock + (when - now);
	hrtimer_start(&cpu->hw.clock_timer, when, HRTIMER_MODE_ABS_PINNED_HARD);
}

/* @cpu is offline, and hotplug may have moved its timer to another. */
void perf_counter_cancel_clock(struct perf_counter_cpu *cpu)
{
	hrtimer_cancel(&cpu->hw.clock_timer);
}
