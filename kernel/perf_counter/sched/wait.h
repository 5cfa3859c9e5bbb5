/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking the samples that a wall clock is owed for its thread's time off the CPU. That
 * happens when the thread is back, or before then at a flush.
 */
#ifndef _PERF_COUNTER_SCHED_WAIT_H
#define _PERF_COUNTER_SCHED_WAIT_H

#include "core/counter.h"
#include "sample/site.h"

void perf_counter_sample_wait(struct perf_counter_instance *inst, unsigned long ip,
			      const struct perf_counter_remote_user *remote);
void perf_counter_sample_waits(struct perf_counter_context *ctx, unsigned long ip);
void perf_counter_sample_stalled_wait(struct perf_counter_instance *inst);

#endif /* _PERF_COUNTER_SCHED_WAIT_H */
