/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Becoming the owner of a context, from process context. The function that is
 * called must not wake anybody, since the scheduler's locks may be held.
 */
#ifndef _PERF_COUNTER_SCHED_CALL_H
#define _PERF_COUNTER_SCHED_CALL_H

#include "core/context.h"

typedef void (*perf_counter_fn)(struct perf_counter_instance *inst, void *arg);

void perf_counter_task_call(struct task_struct *task, void (*fn)(void *), void *arg);
void perf_counter_ctx_call(struct perf_counter_context *ctx, void (*fn)(void *), void *arg);
void perf_counter_call(struct perf_counter_instance *inst, perf_counter_fn fn, void *arg);

#endif /* _PERF_COUNTER_SCHED_CALL_H */
