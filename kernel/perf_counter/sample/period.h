/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The periods of an instance. Each overflows when its count reaches inst->sample.due, which
 * is at its end. But a program's loop can fall in step with a clock, whose samples then
 * miss most of it. So with `stagger`, a clock overflows at a random point of each period.
 */
#ifndef _PERF_COUNTER_SAMPLE_PERIOD_H
#define _PERF_COUNTER_SAMPLE_PERIOD_H

#include "hw/clock.h"

static inline u64 perf_counter_clamp_period(const struct perf_counter_instance *inst, u64 period)
{
	return is_clock(inst) ? max_t(u64, period, MIN_CLOCK_PERIOD) : period;
}

/* The length of the period that is going on. */
static inline u64 perf_counter_this_period(const struct perf_counter_instance *inst)
{
	return inst->sample.this_period ?: inst->sample.period;
}

static inline bool perf_counter_has_jitter(const struct perf_counter_instance *inst)
{
	return is_clock(inst) && inst->counter->event.stagger;
}

void perf_counter_advance_with_jitter(struct perf_counter_instance *inst, u64 periods);

/* Make the overflow that is so many @periods after this one the next. */
static inline void perf_counter_advance(struct perf_counter_instance *inst, u64 periods)
{
	if (unlikely(perf_counter_has_jitter(inst)))
		perf_counter_advance_with_jitter(inst, periods);
	else
		inst->sample.due += periods * inst->sample.period;
}

void perf_counter_begin_first_period(struct perf_counter_instance *inst);
void perf_counter_set_period(struct perf_counter_instance *inst, u64 period);
void perf_counter_shift_period(struct perf_counter_instance *inst, u64 events, u64 time);
void perf_counter_begin_period(struct perf_counter_instance *inst, u64 length);
void perf_counter_join_due(struct perf_counter_instance *inst);
u64 perf_counter_skip_due(struct perf_counter_instance *inst);
void perf_counter_lose_due(struct perf_counter_instance *inst);

#endif /* _PERF_COUNTER_SAMPLE_PERIOD_H */
