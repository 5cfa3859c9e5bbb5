/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Becoming the owner of a context, from process context. The function that is
 * called must not wake anybody, since the scheduler's locks may be held.
 */
#ifndef _PERF_COUNTER_SCHED_CALL_H
#define _PERF_COUNTER_SCHED_CALL_H

#include "core/cpu.h"

typedef void (*perf_counter_fn)(struct perf_counter_instance *inst, void *arg);

static inline struct perf_counter_cpu *perf_counter_enter_irq(void)
{
	lockdep_assert_irqs_enabled();
	local_irq_disable();
	return perf_counter_enter();
}

static inline void perf_counter_leave_irq(struct perf_counter_cpu *cpu)
{
	perf_counter_leave(cpu);
	local_irq_enable();
}

/*
 * Most calls are for a context that is loaded on this CPU, and need only a section.
 * Returns NULL for any other. Else the caller owns @ctx until perf_counter_leave_irq().
 */
static inline struct perf_counter_cpu *perf_counter_try_own(const struct perf_counter_context *ctx)
{
	lockdep_assert_irqs_enabled();
	local_irq_disable();
	if (likely(READ_ONCE(ctx->sched.cpu) == this_cpu_ptr(&perf_counter_cpus)))
		return perf_counter_enter();
	local_irq_enable();
	return NULL;
}

void perf_counter_task_call(struct task_struct *task, void (*fn)(void *), void *arg);
void perf_counter_ctx_call(struct perf_counter_context *ctx, void (*fn)(void *), void *arg);
void __perf_counter_call(struct perf_counter_instance *inst, perf_counter_fn fn, void *arg);

/* As perf_counter_ctx_call(), for the context of @inst. */
static inline void perf_counter_call(struct perf_counter_instance *inst, perf_counter_fn fn,
				     void *arg)
{
	struct perf_counter_cpu *cpu = perf_counter_try_own(inst->ctx);

	if (cpu) {
		fn(inst, arg);
		perf_counter_leave_irq(cpu);
	} else {
		__perf_counter_call(inst, fn, arg);
	}
}

/* The same for the copy of a counter on a CPU. The caller holds the mutex of its root. */
static inline void perf_counter_call_cpu_copy(struct perf_counter_instance *copy,
					      perf_counter_fn fn, void *arg)
{
	guard(mutex)(&copy->ctx->mutex);
	__perf_counter_call(copy, fn, arg);
}

#endif /* _PERF_COUNTER_SCHED_CALL_H */
