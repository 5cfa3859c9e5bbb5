/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Setting the period of an instance.
 */
#ifndef _PERF_COUNTER_SAMPLE_PERIOD_H
#define _PERF_COUNTER_SAMPLE_PERIOD_H

#include "hw/clock.h"

static inline u64 perf_counter_clamp_period(const struct perf_counter_instance *inst, u64 period)
{
	return is_clock(inst) ? max_t(u64, period, MIN_CLOCK_PERIOD) : period;
}

void perf_counter_begin_period(struct perf_counter_instance *inst, u64 length);

#endif /* _PERF_COUNTER_SAMPLE_PERIOD_H */
