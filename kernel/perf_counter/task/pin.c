// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_counter.h>

#include "sched/call.h"
#include "sched/switch.h"
#include "task/pin.h"

/* Give a pinned context to a child that nobody else can find yet. */
struct perf_counter_context *perf_counter_ctx_for_child(struct task_struct *child)
{
	struct perf_counter_context *ctx = perf_counter_ctx_alloc(child);

	if (ctx) {
		/* The parent has the key on, and CPU hotplug may be waiting for this fork. */
		static_key_fast_inc_not_disabled(&perf_counter_threads.key.key);
		ctx->lifetime.state = THREAD_FORKING;
		child->perf_counter_ctx = ctx;
	}
	return ctx;
}

struct pin {
	struct task_struct *task;
	struct perf_counter_context *spare;
	struct perf_counter_context *ctx;	/* the result: NULL or an error too */
};

static void pin_task(void *info)
{
	struct pin *pin = info;
	struct task_struct *task = pin->task;

	if (task->flags & PF_EXITING) {
		pin->ctx = ERR_PTR(-ESRCH);
	} else if (task->perf_counter_ctx) {
		pin->ctx = task->perf_counter_ctx;
		pin->ctx->lifetime.users++;
	} else if (pin->spare) {
		swap(pin->ctx, pin->spare);
		perf_counter_skip_migrations(pin->ctx);
		WRITE_ONCE(task->perf_counter_ctx, pin->ctx);
		if (task == current)
			perf_counter_ctx_load(this_cpu_ptr(&perf_counter_cpus), pin->ctx);
	}
}

static void pin_cpu(void *info)
{
	struct pin *pin = info;

	pin->ctx->lifetime.users++;
}

/*
 * Find or make the context of @task, or without one that of @cpu, and keep it
 * there. The pin passes to the counter that is then added to it.
 */
struct perf_counter_context *perf_counter_ctx_pin(struct task_struct *task, int cpu)
{
	struct pin pin = { .task = task };

	if (!task) {
		pin.ctx = &per_cpu(perf_counter_cpus, cpu).ctx;
		guard(mutex)(&pin.ctx->mutex);
		perf_counter_ctx_call(pin.ctx, pin_cpu, &pin);
		return pin.ctx;
	}

	if (READ_ONCE(task->perf_counter_ctx))
		perf_counter_task_call(task, pin_task, &pin);
	if (pin.ctx)
		return pin.ctx;

	pin.spare = perf_counter_ctx_alloc(task);
	if (!pin.spare)
		return ERR_PTR(-ENOMEM);
	static_branch_deferred_inc(&perf_counter_threads);

	perf_counter_task_call(task, pin_task, &pin);
	if (pin.spare)
		perf_counter_ctx_put(pin.spare);
	return pin.ctx;
}

/* Pin the caller's context, if it has one. */
struct perf_counter_context *perf_counter_ctx_pin_current(void)
{
	struct perf_counter_context *ctx;

	guard(irq)();
	ctx = current->perf_counter_ctx;
	if (ctx)
		ctx->lifetime.users++;
	return ctx;
}

/* Take a context from its thread. Its counters can still be read. */
void perf_counter_ctx_detach(struct perf_counter_context *ctx)
{
	if (ctx->sched.cpu)
		perf_counter_ctx_unload(ctx);
	if (ctx->task->perf_counter_ctx == ctx)
		WRITE_ONCE(ctx->task->perf_counter_ctx, NULL);
}

/* Returns true if the caller must perf_counter_ctx_put(), once it can sleep. */
bool perf_counter_ctx_lose_users(struct perf_counter_context *ctx, unsigned int nr)
{
	perf_counter_assert_owner(ctx);
	WARN_ON_ONCE(ctx->lifetime.users < nr);
	ctx->lifetime.users -= nr;
	if (ctx->lifetime.users || !ctx->task)
		return false;

	perf_counter_ctx_detach(ctx);
	return true;
}

static void unpin(void *info)
{
	struct pin *pin = info;

	if (perf_counter_ctx_lose_users(pin->ctx, 1))
		pin->spare = pin->ctx;
}

void perf_counter_ctx_unpin(struct perf_counter_context *ctx)
{
	struct pin pin = { .ctx = ctx };

	if (ctx->task) {
		perf_counter_task_call(ctx->task, unpin, &pin);
	} else {
		guard(mutex)(&ctx->mutex);
		perf_counter_ctx_call(ctx, unpin, &pin);
	}
	if (pin.spare)
		perf_counter_ctx_put(ctx);
}
