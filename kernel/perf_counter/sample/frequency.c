// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "hw/count.h"
#include "sample/frequency.h"
#include "sample/period.h"

/* Two events that happen to be close must not set the period. */
#define MAX_GROWTH	8
/* This many events times an interval fit in 64 bits. */
#define MAX_EVENTS	BIT_ULL(33)

/* The first period errs on the short side, which the first samples mend. */
void perf_counter_init_frequency(struct perf_counter *counter)
{
	struct perf_counter_instance *inst = &counter->original;
	u32 interval = NSEC_PER_SEC / (u32)counter->event.irq_period;

	if (is_clock(inst)) {
		inst->period = perf_counter_clamp_period(inst, interval);
	} else {
		counter->interval = interval;
		inst->period = inst->source == SOURCE_PMU ? interval / 16 + 1 : 1;
	}
}

static u64 running_time(const struct perf_counter_instance *inst)
{
	return perf_counter_time_running(inst, perf_counter_now(inst->ctx));
}

/* The period that suits a rate of @events in @elapsed nanoseconds. */
static u64 period_for(const struct perf_counter_instance *inst, u64 events, u64 elapsed)
{
	return div64_u64(min(events, MAX_EVENTS) * inst->counter->interval, elapsed ?: 1) ?: 1;
}

/* @inst is due. Let its period end here, so that there is never a backlog. */
void perf_counter_stretch_period(struct perf_counter_instance *inst)
{
	inst->this_period = perf_counter_this_period(inst) + inst->count - inst->due;
	inst->due = inst->count;
}

/* That period has been sampled. Follow a change of phase at once, and smooth out the rest. */
void perf_counter_retune(struct perf_counter_instance *inst)
{
	u64 now = running_time(inst), old = inst->period;
	u64 fit = period_for(inst, inst->this_period, now - inst->period_began);

	if (fit > 2 * old)
		inst->period = min3(fit, MAX_GROWTH * old, MAX_EVENTS);
	else
		inst->period = 2 * fit < old ? fit : (old + fit + 1) / 2;
	inst->period_began = now;

	/* What a copy gains at its start must match what it loses at its end. */
	if (inst->counter->event.stagger)
		WRITE_ONCE(inst->counter->last_period, min_t(u64, inst->period, ULONG_MAX));
}

static void shorten(struct perf_counter_instance *inst)
{
	u64 elapsed = running_time(inst) - inst->period_began, so_far, fit;
	s64 left;

	if (elapsed < 2ULL * inst->counter->interval)
		return;

	left = inst->due - perf_counter_update(inst);
	so_far = perf_counter_this_period(inst) - left;
	fit = period_for(inst, so_far, elapsed);
	if (left > (s64)fit) {
		inst->period = fit;
		perf_counter_begin_period(inst, fit);
		inst->this_period += so_far;
	}
}

/* Where events have become rare, no overflow comes to say so. @ctx is loaded. */
void perf_counter_shorten_periods(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;
	int source;

	for (source = 0; source < NR_SOURCES; source++)
		for_each_active(inst, ctx, source)
			if (inst->counter->interval && !inst->throttled && !inst->stalled)
				shorten(inst);
}
