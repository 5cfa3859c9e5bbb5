/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Giving a thread a context, and taking it away. A thread has one for just as long
 * as it has instances or pins, so that all other threads pass our hooks with one
 * test of a pointer.
 */
#ifndef _PERF_COUNTER_TASK_PIN_H
#define _PERF_COUNTER_TASK_PIN_H

#include "core/context.h"

struct perf_counter_context *perf_counter_ctx_for_child(struct task_struct *child);
struct perf_counter_context *perf_counter_ctx_pin(struct task_struct *task, int cpu);
struct perf_counter_context *perf_counter_ctx_pin_current(void);
void perf_counter_ctx_unpin(struct perf_counter_context *ctx);
void perf_counter_ctx_detach(struct perf_counter_context *ctx);
bool perf_counter_ctx_lose_users(struct perf_counter_context *ctx, unsigned int nr);

#endif /* _PERF_COUNTER_TASK_PIN_H */
