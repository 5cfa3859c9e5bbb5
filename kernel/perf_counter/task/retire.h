/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ending groups for good, at an exit or at an exec that gains privilege. They are
 * stopped as the owner of their context, and then folded into their counters.
 */
#ifndef _PERF_COUNTER_TASK_RETIRE_H
#define _PERF_COUNTER_TASK_RETIRE_H

#include "core/context.h"

void perf_counter_retire(struct perf_counter_instance *leader, u64 now);
void perf_counter_fold_retired(struct perf_counter_context *ctx);

#endif /* _PERF_COUNTER_TASK_RETIRE_H */
