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
		inst->sample.period = perf_counter_clamp_period(inst, interval);
	} else {
		counter->sample.interval = interval;
		inst->sample.period = inst->source == SOURCE_PMU ? interval / 16 + 1 : 1;
	}
}

static u64 running_time(const struct perf_counter_instance *inst)
{
	return perf_counter_time_running(inst, perf_counter_now(inst->ctx));
}

/* The period that suits a rate of @events in @elapsed nanoseconds. */
static u64 period_for(const struct perf_counter_instance *inst, u64 events, u64 elapsed)
{
	u32 interval = inst->counter->sample.interval;

	return div64_u64(min(events, MAX_EVENTS) * interval, elapsed ?: 1) ?: 1;
}

/* @inst is due. Let its period end here, so that there is never a backlog. */
void perf_counter_stretch_period(struct perf_counter_instance *inst)
{
	inst->sample.this_period = perf_counter_this_period(inst) +
				   inst->hw.count - inst->sample.due;
	inst->sample.due = inst->hw.count;
}

/* That period has been sampled. Follow a change of phase at once, and smooth out the rest. */
void perf_counter_retune(struct perf_counter_instance *inst)
{
	u64 now = running_time(inst), old = inst->sample.period;
	u64 fit = period_for(inst, inst->sample.this_period, now - inst->sample.period_began);

	if (fit > 2 * old)
		inst->sample.period = min3(fit, MAX_GROWTH * old, MAX_EVENTS);
	else
		inst->sample.period = 2 * fit < old ? fit : (old + fit + 1) / 2;
	inst->sample.period_began = now;

	/* What a copy gains at its start must match what it loses at its end. */
	if (inst->counter->event.stagger)
		WRITE_ONCE(inst->counter->sample.last_period,
			   min_t(u64, inst->sample.period, ULONG_MAX));
}

static void shorten(struct perf_counter_instance *inst)
{
	u64 elapsed = running_time(inst) - inst->sample.period_began, so_far, fit;
	s64 left;

	if (elapsed < 2ULL * inst->counter->sample.interval)
		return;

	left = inst->sample.due - perf_counter_update(inst);
	so_far = perf_counter_this_period(inst) - left;
	fit = period_for(inst, so_far, elapsed);
	if (left > (s64)fit) {
		inst->sample.period = fit;
		perf_counter_begin_period(inst, fit);
		inst->sample.this_period += so_far;
	}
}

/* Where events have become rare, no overflow comes to say so. @ctx is loaded. */
void perf_counter_shorten_periods(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;
	int source;

	for (source = 0; source < NR_LISTED_SOURCES; source++)
		for_each_active(inst, ctx, source)
			if (inst->counter->sample.interval && takes_overflows(inst))
				shorten(inst);
}
