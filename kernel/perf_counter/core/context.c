// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_counter.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "core/context.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_threads, HZ);

static struct kmem_cache *context_cache __ro_after_init;

void perf_counter_ctx_init(struct perf_counter_context *ctx)
{
	INIT_LIST_HEAD(&ctx->sched.placed);
	INIT_LIST_HEAD(&ctx->sched.parked);
	INIT_LIST_HEAD(&ctx->sched.waiting[QUEUE_PRIVILEGED]);
	INIT_LIST_HEAD(&ctx->sched.waiting[QUEUE_ORDINARY]);
	INIT_LIST_HEAD(&ctx->sched.groups);
	seqcount_init(&ctx->sched.seq);
	refcount_set(&ctx->refs, 1);
	mutex_init(&ctx->mutex);
}

/* For originals whose copies are on CPUs. The mutex of a CPU's context nests inside its own. */
void perf_counter_ctx_init_root(struct perf_counter_context *ctx)
{
	static struct lock_class_key outer;

	perf_counter_ctx_init(ctx);
	lockdep_set_class(&ctx->mutex, &outer);
}

/* The result is pinned. The caller must get it a reference to the static key. */
struct perf_counter_context *perf_counter_ctx_alloc(struct task_struct *task)
{
	struct perf_counter_context *ctx = kmem_cache_zalloc(context_cache, GFP_KERNEL);

	if (ctx) {
		perf_counter_ctx_init(ctx);
		ctx->task = get_task_struct(task);
		ctx->lifetime.users = 1;
	}
	return ctx;
}

void perf_counter_ctx_free(struct perf_counter_context *ctx)
{
	static_branch_slow_dec_deferred(&perf_counter_threads);
	put_task_struct(ctx->task);
	if (ctx->hw.wait || ctx->stack) {
		kfree(ctx->hw.wait);
		kvfree(ctx->stack);
	}
	kmem_cache_free(context_cache, ctx);
}

void __init perf_counter_init_contexts(void)
{
	context_cache = KMEM_CACHE(perf_counter_context, SLAB_PANIC | SLAB_ACCOUNT);
}
