/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Making a counter, and putting it on a thread or a CPU.
 */
#ifndef _PERF_COUNTER_TASK_OPEN_H
#define _PERF_COUNTER_TASK_OPEN_H

#include "core/counter.h"

struct perf_counter *perf_counter_create(const struct perf_counter_hw_event *event, bool on_thread,
					 int cpu, enum perf_counter_reason *why);
int perf_counter_install(struct perf_counter *counter, struct task_struct *task, int cpu,
			 struct perf_counter *leader, enum perf_counter_reason *why);

#endif /* _PERF_COUNTER_TASK_OPEN_H */
