/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What sampling needs of a new counter, and of a new copy.
 */
#ifndef _PERF_COUNTER_SAMPLE_INIT_H
#define _PERF_COUNTER_SAMPLE_INIT_H

#include "core/counter.h"

int perf_counter_get_budgets(struct perf_counter *counter);
void perf_counter_init_sampling(struct perf_counter *counter);
void perf_counter_inherit_sampling(struct perf_counter_instance *copy,
				   const struct perf_counter_instance *from);

#endif /* _PERF_COUNTER_SAMPLE_INIT_H */
