/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting a context on a CPU and taking it off: the context switch.
 *
 * Instances stay active and keep their slots while their thread is away. A switch
 * therefore costs the same however many others are disabled or waiting.
 */
#ifndef _PERF_COUNTER_SCHED_SWITCH_H
#define _PERF_COUNTER_SCHED_SWITCH_H

#include "core/cpu.h"

/* @ctx is new. The moves that its thread has made so far are not for it to count. */
static inline void perf_counter_skip_migrations(struct perf_counter_context *ctx)
{
	ctx->sched.migrations = ctx->task->se.nr_migrations;
}

void perf_counter_ctx_load(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx);
void perf_counter_ctx_unload(struct perf_counter_context *ctx);

#endif /* _PERF_COUNTER_SCHED_SWITCH_H */
