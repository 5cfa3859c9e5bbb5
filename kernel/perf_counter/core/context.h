/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A context holds the instances of one thread or of one CPU. A CPU has up to two
 * loaded: its own, and that of the running thread. The originals of a cgroup's
 * counters have a context too, which is never loaded.
 *
 * A context has no spin lock. While it is loaded, its CPU owns it, inside the
 * section of core/cpu.h. Otherwise the owner is whoever keeps its thread off the
 * CPU, or its CPU offline. sched/call.h runs a function as the owner.
 *
 * Each object has a struct for each layer that keeps something in it, which bears that
 * layer's name; @lifetime is that of task/. Any layer may read it. Once core/ has given
 * it its first values, only its own layer changes it.
 *
 * Each field says what guards it:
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
#define HOOK_WAIT	BIT(3)

/* Groups queue by the rights of their leader's opener, and the first queue is served first. */
enum perf_counter_queue {
	QUEUE_PRIVILEGED,
	QUEUE_ORDINARY,
	NR_QUEUES
};

/* Who has ended a sleep. The ids are 0 for an interrupt. */
struct perf_counter_waker {
	pid_t pid, tid;			/* in the first namespace */
	pid_t local_pid, local_tid;	/* in that of the thread that slept */
	kuid_t uid;			/* invalid unless it is both real and effective */
};

/* [owner] A thread's last time off the CPU, while HOOK_WAIT is used; see hw/wait.h */
struct perf_counter_last_wait {
	u64 left_at, woken_at;		/* the second is 0 until that is known */
	struct perf_counter_waker waker;
	u16 sleep;			/* its kind, as a sample's flag; 0 if it was preempted */
};

struct perf_counter_context_hw {
	struct perf_counter_last_wait *wait;	/* [atomic] set once, for its first wall clock */
	u64 irq_time;			/* [owner] spent loaded in handlers, under HOOK_IRQ */
};

enum __packed perf_counter_requests {
	REQUESTS_NONE,
	REQUESTS_WAITING,		/* some instance has work for the thread */
	REQUESTS_RUNNING,		/* the thread is doing that of one instance */
};

/* [owner] */
struct perf_counter_context_sample {
	enum perf_counter_requests requests;
	bool overdue;			/* samples are waiting for the thread to be back */
};

/* [owner] */
struct perf_counter_context_sched {
	struct perf_counter_cpu *cpu;	/* where it is loaded, or NULL */
	u64 time;			/* spent loaded; add the clock if it is now */
	seqcount_t seq;			/* odd while it has an owner, until its thread exits */
	u32 migrations;			/* of its thread, when it was last loaded */

	u32 slots;			/* of the active instances */
	u32 taken;			/* the same, or all for an exclusive group */
	u32 others;			/* what others had of the CPU, when those were assigned */
	u16 assigned_on;		/* that CPU */
	u16 nr_instances[NR_QUEUES];	/* by the rights of their openers */
	u8 cpu_type;			/* of that CPU */
	u8 reassign;			/* REASSIGN_ bits */
	u8 hooks;			/* the HOOK_ bits of all instances */
	bool has_dormant;		/* groups; see sched/dormant.h */

	struct hlist_head mapped;	/* enabled groups that the thread can read by itself */
	struct hlist_head active[NR_LISTED_SOURCES];
	struct list_head groups;

	/* Enabled groups that need slots or a certain CPU are on one of these. */
	struct list_head placed;	/* active, in order of merit */
	struct list_head parked;	/* pinned or bound, and not active */
	struct list_head waiting[NR_QUEUES];	/* for a turn, next first */
	u64 turn;			/* the time when the present turn began */
};

enum __packed perf_counter_thread_state {
	THREAD_ALIVE,
	THREAD_FORKING,			/* the context is pinned until it is born */
	THREAD_DEAD,
};

/* [owner] */
struct perf_counter_context_lifetime {
	u32 users;			/* instances and pins; together they hold one reference */
	enum perf_counter_thread_state state;
	bool attached;			/* it has gained copies since the thread began to fork */
};

/* A switch needs the first 112 bytes. */
struct perf_counter_context {
	struct task_struct *task;	/* [const] NULL unless it is a thread's */
	refcount_t refs;		/* [atomic] */
	struct perf_counter_context_sample sample;
	struct perf_counter_context_sched sched;
	struct perf_counter_context_hw hw;
	struct perf_counter_context_lifetime lifetime;
	struct perf_counter_stack *stack;	/* sample/stack.c keeps it, for @task alone */
	struct mutex mutex;		/* the [root] of the counters opened here */
};

static inline bool is_dead(const struct perf_counter_context *ctx)
{
	return ctx->lifetime.state == THREAD_DEAD;
}

#define for_each_group(leader, ctx) \
	list_for_each_entry(leader, &(ctx)->sched.groups, sched.group_node)

/* The body may stop instances: one that leaves the list keeps its way forward. */
#define for_each_active(inst, ctx, source) \
	for (struct hlist_node *__node = (ctx)->sched.active[source].first; \
	     __node && \
	     (inst = hlist_entry(__node, struct perf_counter_instance, sched.active_node), true); \
	     __node = __node->next)

/* The time of @ctx, for its owner. */
static inline u64 perf_counter_now(const struct perf_counter_context *ctx)
{
	return ctx->sched.time + (likely(ctx->sched.cpu) ? perf_counter_clock() : 0);
}

void perf_counter_ctx_init(struct perf_counter_context *ctx);
void perf_counter_ctx_init_root(struct perf_counter_context *ctx);
struct perf_counter_context *perf_counter_ctx_alloc(struct task_struct *task);
void perf_counter_ctx_free(struct perf_counter_context *ctx);
void perf_counter_init_contexts(void);

static inline void perf_counter_ctx_put(struct perf_counter_context *ctx)
{
	if (refcount_dec_and_test(&ctx->refs))
		perf_counter_ctx_free(ctx);
}

#endif /* _PERF_COUNTER_CORE_CONTEXT_H */
