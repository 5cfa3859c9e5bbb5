// SPDX-License-Identifier: GPL-2.0
/*
 * Exit: all of the thread's groups end, and it gives up its context.
 */
#include "hw/regs.h"
#include "sched/call.h"
#include "sched/dormant.h"
#include "sched/turns.h"
#include "task/pin.h"
#include "task/retire.h"

static void retire_all(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter_cpu *cpu = ctx->sched.cpu;
	u32 runnable = cpu ? perf_counter_pmu_freeze(cpu, ctx->sched.slots) : 0;
	u64 now = perf_counter_now(ctx);
	struct perf_counter_instance *leader;

	/* A child whose fork has failed was never loaded. */
	if (ctx->sched.has_dormant)
		perf_counter_wake_context(ctx);
	ctx->lifetime.state = THREAD_DEAD;
	for_each_group(leader, ctx)
		perf_counter_retire(leader, now);
	perf_counter_resched(ctx, now);
	perf_counter_ctx_detach(ctx);
	if (cpu)
		perf_counter_pmu_thaw(cpu, runnable);
}

/* @task is exiting, or is a child whose fork has failed. */
void __perf_counter_exit(struct task_struct *task)
{
	struct perf_counter_context *ctx =
		task == current ? perf_counter_ctx_pin_current() : task->perf_counter_ctx;

	if (ctx) {
		perf_counter_ctx_call(ctx, retire_all, ctx);
		perf_counter_fold_retired(ctx);
		perf_counter_ctx_unpin(ctx);
	}
}
