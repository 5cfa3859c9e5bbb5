// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/smp.h>

#include "sched/call.h"

/* One of the two functions, with its arguments */
struct call {
	void (*fn)(void *arg);
	perf_counter_fn inst_fn;
	struct perf_counter_instance *inst;
	void *arg;

	struct task_struct *task;
	int cpu;			/* where @task was found running, or -1 when done */
};

static inline void run(void *info)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct call *call = info;

	call->cpu = -1;
	if (call->inst)
		call->inst_fn(call->inst, call->arg);
	else
		call->fn(call->arg);
	perf_counter_leave(cpu);
}

static void run_if_current(void *info)
{
	struct call *call = info;

	if (call->task == current)
		run(call);
}

static int run_unless_running(struct task_struct *task, void *info)
{
	struct perf_counter_context *ctx = task->perf_counter_ctx;
	struct call *call = info;

	if (unlikely(task_curr(task))) {
		call->cpu = task_cpu(task);
		return 0;
	}

	if (ctx)
		raw_write_seqcount_begin(&ctx->sched.seq);
	run(call);
	if (ctx)
		raw_write_seqcount_end(&ctx->sched.seq);
	return 0;
}

static inline void call_on_task(struct task_struct *task, struct call *call)
{
	if (task == current) {
		guard(irq)();
		run(call);
		return;
	}

	call->task = task;
	do {
		task_call_func(task, run_unless_running, call);
		if (call->cpu >= 0)
			smp_call_function_single(call->cpu, run_if_current, call, true);
	} while (call->cpu >= 0);
}

/* The mutex of a CPU's context keeps it loaded or unloaded. */
static void call_on_cpu(struct perf_counter_context *ctx, struct call *call)
{
	lockdep_assert_held(&ctx->mutex);
	scoped_guard(irq) {
		if (!ctx->sched.cpu || ctx->sched.cpu == this_cpu_ptr(&perf_counter_cpus)) {
			run(call);
			return;
		}
	}
	smp_call_function_single(ctx->sched.cpu->id, run, call, true);
}

static inline void call_on_ctx(struct perf_counter_context *ctx, struct call *call)
{
	if (ctx->task)
		call_on_task(ctx->task, call);
	else
		call_on_cpu(ctx, call);
}

/* Run @fn on top of @task, or else while the scheduler cannot start it. */
void perf_counter_task_call(struct task_struct *task, void (*fn)(void *), void *arg)
{
	call_on_task(task, &(struct call){ .fn = fn, .arg = arg });
}

/* Run @fn as the owner of @ctx. For a CPU's, the caller holds its mutex. */
void perf_counter_ctx_call(struct perf_counter_context *ctx, void (*fn)(void *), void *arg)
{
	call_on_ctx(ctx, &(struct call){ .fn = fn, .arg = arg });
}

void __perf_counter_call(struct perf_counter_instance *inst, perf_counter_fn fn, void *arg)
{
	call_on_ctx(inst->ctx, &(struct call){ .inst_fn = fn, .inst = inst, .arg = arg });
}
