/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counters that have a copy on each CPU that could ever be online, or on the one that
 * they name. The original never counts: it stays in a context that is never loaded, and
 * gives the group its shape. Unlike a thread's copies, these gain each new member.
 */
#ifndef _PERF_COUNTER_TASK_CPU_COPIES_H
#define _PERF_COUNTER_TASK_CPU_COPIES_H

#include "core/counter.h"

int perf_counter_prepare_cpu_copies(struct perf_counter *counter, struct perf_counter_context *root,
				    struct perf_counter *leader, enum perf_counter_reason *why);
void perf_counter_add_cpu_copies(struct perf_counter *counter, struct perf_counter_context *root,
				 struct perf_counter *leader, bool held);

#endif /* _PERF_COUNTER_TASK_CPU_COPIES_H */
