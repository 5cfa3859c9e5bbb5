// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/smp.h>

#include "sched/call.h"

static __always_inline void run(void *info)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_call *call = info;

	call->cpu = -1;
	if (call->inst)
		call->inst_fn(call->inst, call->arg);
	else
		call->fn(call->arg);
	perf_counter_leave(cpu);
}

static void run_if_current(void *info)
{
	struct perf_counter_call *call = info;

	if (call->task == current)
		run(call);
}

static int run_unless_current(struct task_struct *task, void *info)
{
	struct perf_counter_context *ctx = task->perf_counter_ctx;
	struct perf_counter_call *call = info;

	if (unlikely(task_curr(task))) {
		call->cpu = task_cpu(task);
		return 0;
	}

	if (ctx)
		raw_write_seqcount_begin(&ctx->seq);
	run(call);
	if (ctx)
		raw_write_seqcount_end(&ctx->seq);
	return 0;
}

void perf_counter_call_on_task(struct task_struct *task, struct perf_counter_call *call)
{
	call->task = task;
	do {
		task_call_func(task, run_unless_current, call);
		if (call->cpu >= 0)
			smp_call_function_single(call->cpu, run_if_current, call, true);
	} while (call->cpu >= 0);
}

/* The mutex of a CPU's context keeps it loaded or unloaded. */
void perf_counter_call_on_cpu(struct perf_counter_context *ctx, struct perf_counter_call *call)
{
	lockdep_assert_held(&ctx->mutex);
	local_irq_disable();
	if (!ctx->cpu || ctx->cpu == this_cpu_ptr(&perf_counter_cpus)) {
		run(call);
		local_irq_enable();
	} else {
		local_irq_enable();
		smp_call_function_single(ctx->cpu->id, run, call, true);
	}
}
