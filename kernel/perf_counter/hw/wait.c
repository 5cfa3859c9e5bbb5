// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "hw/wait.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_wakeups, HZ);

/* Few contexts ever have a wall clock, so the others are spared the room. */
int __perf_counter_prepare_waits(struct perf_counter_context *ctx)
{
	struct perf_counter_last_wait *wait;

	if (smp_load_acquire(&ctx->hw.wait))	/* pairs with the exchange below */
		return 0;
	wait = kzalloc(sizeof(*wait), GFP_KERNEL_ACCOUNT);
	if (!wait)
		return -ENOMEM;
	if (cmpxchg(&ctx->hw.wait, NULL, wait))
		kfree(wait);
	return 0;
}

/* The caller holds the scheduler's locks, or is @task. */
static bool is_asleep(struct task_struct *task)
{
	return !task_is_runnable(task) && !(READ_ONCE(task->__state) & (TASK_WAKING | TASK_NEW));
}

/* The thread is leaving the CPU, or its first wall clock has found it away. */
void perf_counter_begin_wait(struct perf_counter_context *ctx)
{
	struct task_struct *task = ctx->task;

	ctx->hw.wait->left_at = perf_counter_wall_time();
	ctx->hw.wait->woken_at = 0;
	if (ctx->lifetime.state == THREAD_FORKING || !is_asleep(task))
		ctx->hw.wait->sleep = 0;
	else
		ctx->hw.wait->sleep = task->in_iowait ? PERF_COUNTER_FLAG_IO_WAIT :
						  PERF_COUNTER_FLAG_ASLEEP;
}

static void add_wait(struct perf_counter_instance *inst, u64 now)
{
	u64 from = max(inst->hw.waited_until, inst->ctx->hw.wait->left_at);

	/* That clock can step back a little while it is being adjusted. */
	inst->hw.waited_until = max(from, now);
	inst->hw.count += inst->hw.waited_until - from;
}

/* @inst is active. */
void perf_counter_update_wait(struct perf_counter_instance *inst)
{
	add_wait(inst, perf_counter_wall_time());
}

/* The thread is about to be loaded. */
void perf_counter_end_wait(struct perf_counter_context *ctx)
{
	u64 now = perf_counter_wall_time();
	struct perf_counter_instance *inst;

	for (int source = SOURCE_CLOCK; source <= SOURCE_TIMER; source++)
		for_each_active(inst, ctx, source)
			if (inst->counts_waits)
				add_wait(inst, now);
}

/*
 * When the thread's last wait became one for a CPU, or U64_MAX if it has not yet. A
 * wake-up that comes while the thread is still leaving its CPU is not noted.
 */
u64 perf_counter_sleep_end(const struct perf_counter_context *ctx)
{
	if (ctx->hw.wait->sleep && ctx->hw.wait->woken_at)
		return max(ctx->hw.wait->woken_at, ctx->hw.wait->left_at);
	return ctx->hw.wait->sleep && is_asleep(ctx->task) ? U64_MAX : ctx->hw.wait->left_at;
}

/* Numbers, and no reference, since a thread often wakes another as its last deed. */
static void note_waker(struct perf_counter_waker *waker, struct pid_namespace *local)
{
	const struct cred *cred = current_cred();

	waker->pid = task_tgid_nr(current);
	waker->tid = task_pid_nr(current);
	waker->uid = uid_eq(cred->uid, cred->euid) ? cred->uid : INVALID_UID;
	if (local != &init_pid_ns) {
		waker->local_pid = task_tgid_nr_ns(current, local);
		waker->local_tid = task_pid_nr_ns(current, local);
	}
}

/* The scheduler's locks make us the owner of @ctx. */
void __perf_counter_wake_up(struct perf_counter_context *ctx)
{
	if (!perf_counter_times_waits(ctx))
		return;

	ctx->hw.wait->woken_at = perf_counter_wall_time();
	ctx->hw.wait->waker = (struct perf_counter_waker){ };
	if (in_task())
		note_waker(&ctx->hw.wait->waker, task_active_pid_ns(ctx->task));
}
