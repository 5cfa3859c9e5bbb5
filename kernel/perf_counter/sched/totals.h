/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Changing what a counter shows, which is the sum of its instances and of the
 * totals that its exited copies have left.
 */
#ifndef _PERF_COUNTER_SCHED_TOTALS_H
#define _PERF_COUNTER_SCHED_TOTALS_H

#include "core/counter.h"

void perf_counter_set_count(struct perf_counter *counter, u64 count);
void perf_counter_reset(struct perf_counter *counter);
void perf_counter_keep_totals(const struct perf_counter_instance *copy);

#endif /* _PERF_COUNTER_SCHED_TOTALS_H */
