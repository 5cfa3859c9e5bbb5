/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Becoming the owner of a context, from process context. The function that is
 * called must not wake anybody, since the scheduler's locks may be held.
 *
 * Most calls are for the caller's own context, and are no more than a section.
 */
#ifndef _PERF_COUNTER_SCHED_CALL_H
#define _PERF_COUNTER_SCHED_CALL_H

#include "core/cpu.h"

typedef void (*perf_counter_fn)(struct perf_counter_instance *inst, void *arg);

/* One of the two functions, with its arguments */
struct perf_counter_call {
	void (*fn)(void *arg);
	perf_counter_fn inst_fn;
	struct perf_counter_instance *inst;
	void *arg;

	/* For sched/call.c */
	struct task_struct *task;
	int cpu;			/* where @task was found running, or -1 when done */
};

void perf_counter_call_on_task(struct task_struct *task, struct perf_counter_call *call);
void perf_counter_call_on_cpu(struct perf_counter_context *ctx, struct perf_counter_call *call);

static __always_inline struct perf_counter_cpu *perf_counter_enter_irq(void)
{
	lockdep_assert_irqs_enabled();
	local_irq_disable();
	return perf_counter_enter();
}

static __always_inline void perf_counter_leave_irq(struct perf_counter_cpu *cpu)
{
	perf_counter_leave(cpu);
	local_irq_enable();
}

/* Run @fn on top of @task, or else while the scheduler cannot start it. */
static inline void perf_counter_task_call(struct task_struct *task, void (*fn)(void *), void *arg)
{
	if (task == current) {
		struct perf_counter_cpu *cpu = perf_counter_enter_irq();

		fn(arg);
		perf_counter_leave_irq(cpu);
	} else {
		perf_counter_call_on_task(task,
					  &(struct perf_counter_call){ .fn = fn, .arg = arg });
	}
}

/* Run @fn as the owner of @ctx. For a CPU's, the caller holds its mutex. */
static inline void perf_counter_ctx_call(struct perf_counter_context *ctx, void (*fn)(void *),
					 void *arg)
{
	if (ctx->task)
		perf_counter_task_call(ctx->task, fn, arg);
	else
		perf_counter_call_on_cpu(ctx, &(struct perf_counter_call){ .fn = fn, .arg = arg });
}

/* The same for the context of @inst. */
static inline void perf_counter_call(struct perf_counter_instance *inst, perf_counter_fn fn,
				     void *arg)
{
	struct perf_counter_context *ctx = inst->ctx;

	if (ctx->task == current) {
		struct perf_counter_cpu *cpu = perf_counter_enter_irq();

		fn(inst, arg);
		perf_counter_leave_irq(cpu);
	} else {
		struct perf_counter_call call = { .inst_fn = fn, .inst = inst, .arg = arg };

		if (ctx->task)
			perf_counter_call_on_task(ctx->task, &call);
		else
			perf_counter_call_on_cpu(ctx, &call);
	}
}

#endif /* _PERF_COUNTER_SCHED_CALL_H */
