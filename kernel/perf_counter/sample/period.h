/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The periods of an instance. Each ends when its count reaches inst->sample.due.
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

void perf_counter_set_period(struct perf_counter_instance *inst, u64 period);
void perf_counter_shift_period(struct perf_counter_instance *inst, u64 events, u64 time);
void perf_counter_begin_period(struct perf_counter_instance *inst, u64 length);
void perf_counter_join_due(struct perf_counter_instance *inst);
u64 perf_counter_skip_due(struct perf_counter_instance *inst);
void perf_counter_lose_due(struct perf_counter_instance *inst);

#endif /* _PERF_COUNTER_SAMPLE_PERIOD_H */
