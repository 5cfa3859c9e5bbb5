/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling by frequency. The period follows the rate of events in the time that
 * the instance runs, and a sample stands for all events since the one before.
 */
#ifndef _PERF_COUNTER_SAMPLE_FREQUENCY_H
#define _PERF_COUNTER_SAMPLE_FREQUENCY_H

#include "core/cpu.h"

void perf_counter_init_frequency(struct perf_counter *counter);
void perf_counter_stretch_period(struct perf_counter_instance *inst);
void perf_counter_retune(struct perf_counter_instance *inst);
void perf_counter_shorten_periods(struct perf_counter_context *ctx);

#endif /* _PERF_COUNTER_SAMPLE_FREQUENCY_H */
