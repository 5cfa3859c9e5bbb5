/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A thread's time off the CPU, which a wall clock adds to its time on it.
 *
 * A switch only notes when the thread left, and whether it went to sleep. The wake-up
 * notes when that sleep ended, and the rest of the wait is for a CPU. These times are
 * of CLOCK_MONOTONIC, since the thread may come back on another CPU.
 */
#ifndef _PERF_COUNTER_HW_WAIT_H
#define _PERF_COUNTER_HW_WAIT_H

#include <linux/timekeeping.h>

#include "core/counter.h"

static inline bool perf_counter_times_waits(const struct perf_counter_context *ctx)
{
	return unlikely(ctx->sched.hooks & HOOK_WAIT);
}

/* Is @inst a wall clock whose thread is away? */
static inline bool is_waiting(const struct perf_counter_instance *inst)
{
	return unlikely(inst->counts_waits) && !inst->ctx->sched.cpu;
}

static inline u64 perf_counter_wall_time(void)
{
	return ktime_get_mono_fast_ns();
}

int __perf_counter_prepare_waits(struct perf_counter_context *ctx);

/* @inst is about to be added to its context, which is pinned. */
static inline int perf_counter_prepare_waits(const struct perf_counter_instance *inst)
{
	return unlikely(inst->counts_waits) ? __perf_counter_prepare_waits(inst->ctx) : 0;
}

/* For the owner of a thread's context, which is not loaded */
void perf_counter_begin_wait(struct perf_counter_context *ctx);
void perf_counter_update_wait(struct perf_counter_instance *inst);
void perf_counter_end_wait(struct perf_counter_context *ctx);

u64 perf_counter_sleep_end(const struct perf_counter_context *ctx);

#endif /* _PERF_COUNTER_HW_WAIT_H */
