// SPDX-License-Identifier: GPL-2.0
/*
 * Contexts: their lifetime, and how to become the owner of one.
 *
 * A thread has a context for just as long as it has counters, so that all other
 * threads pass our hooks with one test of a pointer.
 */
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "internal.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_threads, HZ);

static struct kmem_cache *context_cache __ro_after_init;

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

/*
 * Run @fn as the owner of @ctx. It must not wake anybody: it may hold the locks
 * of the scheduler. The mutex of a CPU's context keeps it loaded or unloaded.
 */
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

struct counter_call {
	struct perf_counter *counter;
	perf_counter_fn fn;
	void *arg;
};

static void call_on_counter(void *info)
{
	struct counter_call *call = info;

	call->fn(call->counter, call->arg);
}

void perf_counter_call(struct perf_counter *counter, perf_counter_fn fn, void *arg)
{
	struct counter_call call = { counter, fn, arg };

	perf_counter_ctx_call(counter->ctx, call_on_counter, &call);
}

void perf_counter_ctx_init(struct perf_counter_context *ctx)
{
	INIT_LIST_HEAD(&ctx->placed);
	INIT_LIST_HEAD(&ctx->parked);
	INIT_LIST_HEAD(&ctx->waiting);
	INIT_LIST_HEAD(&ctx->groups);
	seqcount_init(&ctx->away);
	refcount_set(&ctx->refs, 1);
	mutex_init(&ctx->mutex);
}

/* The result is pinned. The caller must get it a reference to the static key. */
static struct perf_counter_context *alloc_context(struct task_struct *task)
{
	struct perf_counter_context *ctx = kmem_cache_zalloc(context_cache, GFP_KERNEL);

	if (ctx) {
		perf_counter_ctx_init(ctx);
		ctx->task = get_task_struct(task);
		ctx->users = 1;
	}
	return ctx;
}

void perf_counter_ctx_put(struct perf_counter_context *ctx)
{
	if (!refcount_dec_and_test(&ctx->refs))
		return;

	static_branch_slow_dec_deferred(&perf_counter_threads);
	put_task_struct(ctx->task);
	kmem_cache_free(context_cache, ctx);
}

/* Give a pinned context to a child that nobody else can find yet. */
struct perf_counter_context *perf_counter_ctx_for_child(struct task_struct *child)
{
	struct perf_counter_context *ctx = alloc_context(child);

	if (ctx) {
		/* The parent has the key on, and CPU hotplug may be waiting for this fork. */
		static_key_fast_inc_not_disabled(&perf_counter_threads.key.key);
		ctx->forking = true;
		child->perf_counter_ctx = ctx;
	}
	return ctx;
}

struct pin {
	struct task_struct *task;
	struct perf_counter_context *spare;
	struct perf_counter_context *ctx;	/* the result: NULL or an error too */
};

static struct perf_counter_context *add_user(struct perf_counter_context *ctx)
{
	if (ctx->users >= PERF_COUNTER_MAX_COUNTERS)
		return ERR_PTR(-ENOSPC);
	ctx->users++;
	return ctx;
}

static void pin_task(void *info)
{
	struct pin *pin = info;
	struct task_struct *task = pin->task;

	if (task->flags & PF_EXITING) {
		pin->ctx = ERR_PTR(-ESRCH);
	} else if (task->perf_counter_ctx) {
		pin->ctx = add_user(task->perf_counter_ctx);
	} else if (pin->spare) {
		swap(pin->ctx, pin->spare);
		pin->ctx->migrations = task->se.nr_migrations;
		WRITE_ONCE(task->perf_counter_ctx, pin->ctx);
		if (task == current)
			perf_counter_ctx_load(this_cpu_ptr(&perf_counter_cpus), pin->ctx);
	}
}

static void pin_cpu(void *info)
{
	struct pin *pin = info;

	pin->ctx = add_user(pin->ctx);
}

/*
 * Find or make the context of @task, or without one that of @cpu, and keep a
 * place in it. The pin passes to the counter that takes that place.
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

	perf_counter_task_call(task, pin_task, &pin);
	if (pin.ctx)
		return pin.ctx;

	pin.spare = alloc_context(task);
	if (!pin.spare)
		return ERR_PTR(-ENOMEM);
	static_branch_deferred_inc(&perf_counter_threads);

	perf_counter_task_call(task, pin_task, &pin);
	if (pin.spare)
		perf_counter_ctx_put(pin.spare);
	return pin.ctx;
}

/* Pin the caller's context, if it has one, however full it is. */
struct perf_counter_context *perf_counter_ctx_pin_current(void)
{
	struct perf_counter_context *ctx;

	guard(irq)();
	ctx = current->perf_counter_ctx;
	if (ctx)
		ctx->users++;
	return ctx;
}

/* Take a context from its thread. Its counters can still be read. */
void perf_counter_ctx_detach(struct perf_counter_context *ctx)
{
	if (ctx->cpu)
		perf_counter_ctx_unload(ctx);
	if (ctx->task->perf_counter_ctx == ctx)
		WRITE_ONCE(ctx->task->perf_counter_ctx, NULL);
}

/* Returns true if the caller must perf_counter_ctx_put(), once it can sleep. */
bool perf_counter_ctx_lose_users(struct perf_counter_context *ctx, unsigned int nr)
{
	ctx->users -= nr;
	if (ctx->users || !ctx->task)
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

void __init perf_counter_init_contexts(void)
{
	context_cache = KMEM_CACHE(perf_counter_context, SLAB_PANIC | SLAB_ACCOUNT);
}
