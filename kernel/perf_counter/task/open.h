/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making a counter, and putting it on a thread or a CPU.
 */
#ifndef _PERF_COUNTER_TASK_OPEN_H
#define _PERF_COUNTER_TASK_OPEN_H

#include "core/counter.h"
#include "sched/overcommit.h"

static inline bool perf_counter_needs_trial(const struct perf_counter *counter)
{
	return counter->original.source == SOURCE_PMU && !READ_ONCE(perf_counter_overcommit);
}

int perf_counter_prepare(struct perf_counter *counter, bool on_thread,
			 enum perf_counter_reason *why);
int perf_counter_check_group(struct perf_counter_instance *inst,
			     struct perf_counter_instance *leader, enum perf_counter_reason *why);
int perf_counter_end_trial(struct perf_counter *counter, enum perf_counter_reason *why);
int perf_counter_install(struct perf_counter *counter, struct task_struct *task, int cpu,
			 struct perf_counter *leader, enum perf_counter_reason *why);

#endif /* _PERF_COUNTER_TASK_OPEN_H */
