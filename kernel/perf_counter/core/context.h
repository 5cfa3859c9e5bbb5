/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A context holds the instances of one thread or of one CPU. A CPU has up to two
 * loaded: its own, and that of the running thread.
 *
 * A context has no spin lock. While it is loaded, its CPU owns it, inside the
 * section of core/cpu.h. Otherwise the owner is whoever keeps its thread off the
 * CPU, or its CPU offline. sched/call.h runs a function as the owner.
 *
 * Each field of the core's objects says what guards it:
 *
 *	[owner]	the owner of the context
 *	[root]	the mutex of the context that the counter was opened on
 *	[both]	both to change it, either to read it
 *	[const]	nothing: it does not change once the object can be found
 *	[atomic]	nothing: it is atomic, or a primitive with a lock of its own
 */
#ifndef _PERF_COUNTER_CORE_CONTEXT_H
#define _PERF_COUNTER_CORE_CONTEXT_H

#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>

#include "core/instance.h"
#include "core/time.h"

/* Why loading a context may mean assigning slots afresh */
#define REASSIGN_STALE		BIT(0)	/* groups have come or gone */
#define REASSIGN_CROWDED	BIT(1)	/* some are waiting for a turn */
#define REASSIGN_BOUND		BIT(2)	/* some count on one CPU only */

/* Hooks that are on for the whole machine, but that few contexts have a use for */
#define HOOK_TRACK	BIT(0)
#define HOOK_IRQ	BIT(1)
#define HOOK_TICK	BIT(2)

/* Groups queue by the rights of their leader's opener, and the first queue is served first. */
enum perf_counter_queue {
	QUEUE_PRIVILEGED,
	QUEUE_ORDINARY,
	NR_QUEUES
};

struct perf_counter_context {
	struct task_struct *task;	/* [const] NULL in a CPU's context */

	/* [owner] */
	struct perf_counter_cpu *cpu;	/* where it is loaded, or NULL */
	u64 time;			/* spent loaded; add the clock if it is now */
	u64 irq_time;			/* of that, in handlers, while the hooks were on */
	u32 migrations;			/* of @task, when last looked at */
	seqcount_t seq;			/* odd while it has an owner, until @dead */

	u32 slots;			/* of the active instances */
	u32 taken;			/* the same, or all for an exclusive group */
	u32 beside;			/* what others had there, when they were assigned */
	struct hlist_head active[NR_SOURCES];
	struct hlist_head mapped;	/* enabled groups that @task can read by itself */
	struct list_head groups;

	/* [owner] Enabled groups that need slots or a certain CPU are on one of these. */
	struct list_head placed;	/* active, in order of merit */
	struct list_head parked;	/* pinned or bound, and not active */
	struct list_head waiting[NR_QUEUES];	/* for a turn, next first */
	u64 turn;			/* the time when the present turn began */
	u16 assigned_on;		/* the CPU where slots were last assigned */
	u8 kind;			/* of that CPU */
	u8 reassign;			/* REASSIGN_ bits */

	/* [owner] */
	u32 users;			/* instances and pins; together they hold one of @refs */
	u16 nr_instances[NR_QUEUES];	/* by the rights of their openers */
	u8 hooks;			/* HOOK_ bits, of all of them */
	bool dead;			/* @task has exited */
	bool forking;			/* pinned until @task is born */
	bool attached;			/* it has gained copies since @task began to fork */
	bool has_dormant;		/* groups; see sched/dormant.h */
	bool overdue;			/* samples are waiting for @task to be back */
	bool has_user_work;
	bool in_user_work;

	struct perf_counter_stack *stack;	/* for @task alone; see sample/stack.c */

	refcount_t refs;		/* [atomic] */
	struct mutex mutex;		/* the [root] of the counters opened here */
};

#define for_each_group(leader, ctx) \
	list_for_each_entry(leader, &(ctx)->groups, group_node)

/* The body may stop instances: one that leaves the list keeps its way forward. */
#define for_each_active(inst, ctx, source) \
	hlist_for_each_entry(inst, &(ctx)->active[source], active_node)

/* The time of @ctx, for its owner. */
static __always_inline u64 perf_counter_now(const struct perf_counter_context *ctx)
{
	return ctx->time + (likely(ctx->cpu) ? perf_counter_clock() : 0);
}

void perf_counter_ctx_init(struct perf_counter_context *ctx);
struct perf_counter_context *perf_counter_ctx_alloc(struct task_struct *task);
void perf_counter_ctx_free(struct perf_counter_context *ctx);
void perf_counter_init_contexts(void);

static inline void perf_counter_ctx_put(struct perf_counter_context *ctx)
{
	if (refcount_dec_and_test(&ctx->refs))
		perf_counter_ctx_free(ctx);
}

#endif /* _PERF_COUNTER_CORE_CONTEXT_H */
