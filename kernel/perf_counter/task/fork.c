// SPDX-License-Identifier: GPL-2.0
/*
 * Fork: the child gets a copy of each group that is to be inherited.
 */
#include <linux/sched.h>

#include "core/counter.h"
#include "hw/wait.h"
#include "sched/call.h"
#include "task/copy.h"
#include "task/pin.h"
#include "task/signal.h"
#include "task/walk.h"

struct fork {
	struct task_struct *child;
	u64 clone_flags;
	struct perf_counter_context *ctx;	/* the child's, in catch_up() */
	struct perf_counter_context *first_root;	/* of the child's copies */
};

static bool is_heritable(const struct perf_counter_instance *leader, void *arg)
{
	const struct perf_counter_hw_event *event = &leader->counter->event;
	const struct fork *fork = arg;

	return event->inherit && !(leader->sched.off & OFF_GONE) &&
	       (!event->inherit_once || is_original(leader)) &&
	       (!event->inherit_thread || (fork->clone_flags & CLONE_THREAD));
}

static int inherit(struct perf_counter_instance *leader, void *arg)
{
	struct fork *fork = arg;
	struct perf_counter_context *ctx = fork->child->perf_counter_ctx;
	struct perf_counter_context *root = root_of(leader->counter);

	perf_counter_note_handlers(leader);
	if (!ctx) {
		ctx = perf_counter_ctx_for_child(fork->child);
		fork->first_root = root;
	}
	return ctx ? perf_counter_copy_group(leader, ctx, root == fork->first_root) : -ENOMEM;
}

/*
 * The child's context stays pinned until the fork is over. If that fails, the
 * child is freed whoever refers to it, so we must be the last to let it go.
 */
int __perf_counter_fork(struct task_struct *child, u64 clone_flags)
{
	static const struct perf_counter_visitor visitor = { is_heritable, inherit };
	struct perf_counter_context *ctx = perf_counter_ctx_pin_current();
	struct fork fork = { child, clone_flags };
	int err;

	if (!ctx)
		return 0;

	WRITE_ONCE(ctx->lifetime.attached, false);
	err = perf_counter_walk(ctx, &visitor, &fork);
	perf_counter_ctx_unpin(ctx);
	return err;
}

static int inherit_late(struct perf_counter_instance *leader, void *arg)
{
	const struct fork *fork = arg;
	struct perf_counter_instance *member;
	int err = PTR_ERR_OR_ZERO(fork->ctx) ?: perf_counter_give_copy(leader, fork->ctx);

	if (err && err != -ESRCH)
		for_each_in_group(member, leader)
			WRITE_ONCE(member->counter->lifetime.missed, true);
	return 0;
}

/* @child can be found by now. It gets what an attach has given us in the meantime. */
static void catch_up(struct task_struct *child)
{
	static const struct perf_counter_visitor visitor = { is_heritable, inherit_late };
	struct fork fork = { child, same_thread_group(child, current) ? CLONE_THREAD : 0 };
	struct perf_counter_context *ctx;

	scoped_guard(irq)
		if (!current->perf_counter_ctx || !current->perf_counter_ctx->lifetime.attached)
			return;

	ctx = perf_counter_ctx_pin_current();
	if (!ctx)
		return;

	fork.ctx = perf_counter_ctx_pin(child, -1);
	perf_counter_walk(ctx, &visitor, &fork);
	if (!IS_ERR(fork.ctx))
		perf_counter_ctx_unpin(fork.ctx);
	perf_counter_ctx_unpin(ctx);
}

struct birth {
	struct task_struct *child;
	struct perf_counter_context *unused;	/* the result */
};

static void end_fork(void *info)
{
	struct birth *birth = info;
	struct perf_counter_context *ctx = birth->child->perf_counter_ctx;

	/* The child can be found by now, so its context may be somebody else's work. */
	if (ctx && ctx->lifetime.state == THREAD_FORKING) {
		ctx->lifetime.state = THREAD_ALIVE;
		/* The time that its making has taken is its parent's. */
		if (perf_counter_times_waits(ctx))
			perf_counter_begin_wait(ctx);
		if (perf_counter_ctx_lose_users(ctx, 1))
			birth->unused = ctx;
	}
}

void __perf_counter_post_fork(struct task_struct *child)
{
	struct birth birth = { .child = child };

	catch_up(child);
	/* A context that the fork made is pinned, so it cannot have gone. */
	if (!READ_ONCE(child->perf_counter_ctx))
		return;

	perf_counter_task_call(child, end_fork, &birth);
	if (birth.unused)
		perf_counter_ctx_put(birth.unused);
}
