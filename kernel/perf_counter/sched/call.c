// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>
#include <linux/smp.h>

#include "core/cpu.h"
#include "sched/call.h"

struct call {
	struct task_struct *task;
	void (*fn)(void *arg);
	void *arg;
	int cpu;
	bool done;
};

static void run(void *info)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct call *call = info;

	call->fn(call->arg);
	call->done = true;
	perf_counter_leave(cpu);
}

static void run_here(struct call *call)
{
	lockdep_assert_irqs_enabled();
	local_irq_disable();
	run(call);
	local_irq_enable();
}

static void run_if_current(void *info)
{
	struct call *call = info;

	if (call->task == current)
		run(call);
}

static int run_unless_current(struct task_struct *task, void *info)
{
	struct call *call = info;

	if (task_curr(task))
		call->cpu = task_cpu(task);
	else
		run(call);
	return 0;
}

/* Run @fn on top of @task, or else while the scheduler cannot start it. */
void perf_counter_task_call(struct task_struct *task, void (*fn)(void *), void *arg)
{
	struct call call = { .task = task, .fn = fn, .arg = arg };

	if (task == current)
		run_here(&call);

	while (!call.done) {
		task_call_func(task, run_unless_current, &call);
		if (!call.done)
			smp_call_function_single(call.cpu, run_if_current, &call, true);
	}
}

/* Run @fn as the owner of @ctx. The mutex of a CPU's context keeps it loaded or unloaded. */
void perf_counter_ctx_call(struct perf_counter_context *ctx, void (*fn)(void *), void *arg)
{
	struct call call = { .fn = fn, .arg = arg };

	if (ctx->task) {
		perf_counter_task_call(ctx->task, fn, arg);
		return;
	}

	lockdep_assert_held(&ctx->mutex);
	if (ctx->cpu)
		smp_call_function_single(ctx->cpu->id, run, &call, true);
	else
		run_here(&call);
}

struct instance_call {
	struct perf_counter_instance *inst;
	perf_counter_fn fn;
	void *arg;
};

static void call_on_instance(void *info)
{
	struct instance_call *call = info;

	call->fn(call->inst, call->arg);
}

void perf_counter_call(struct perf_counter_instance *inst, perf_counter_fn fn, void *arg)
{
	struct instance_call call = { inst, fn, arg };

	perf_counter_ctx_call(inst->ctx, call_on_instance, &call);
}
