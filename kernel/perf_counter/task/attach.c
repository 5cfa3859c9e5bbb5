// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>

#include "task/attach.h"
#include "task/copy.h"
#include "task/pin.h"

static int copy_to(struct perf_counter *counter, struct perf_counter_context *ctx,
		   perf_counter_allowed_fn allowed)
{
	struct perf_counter_instance *member;

	guard(mutex)(&root_of(counter)->mutex);
	if (!is_leader(&counter->original))
		return -EINVAL;
	if (counter->sample.ended)
		return -ESRCH;

	for_each_in_group(member, &counter->original)
		if (!allowed(member->counter, ctx->task))
			return -EACCES;
	return perf_counter_give_copy(&counter->original, ctx);
}

static int attach_thread(struct perf_counter *counter, struct task_struct *task,
			 perf_counter_allowed_fn allowed)
{
	struct perf_counter_context *ctx = perf_counter_ctx_pin(task, -1);
	int err;

	if (IS_ERR(ctx))
		return PTR_ERR(ctx);

	err = copy_to(counter, ctx, allowed);
	perf_counter_ctx_unpin(ctx);
	return err;
}

/* Trade the reference to @task for one to the next. One that is gone leads to the first. */
static struct task_struct *next_thread_of(struct task_struct *process, struct task_struct *task)
{
	struct list_head *head = &process->signal->thread_head;
	struct task_struct *next;

	guard(rcu)();
	next = list_next_or_null_rcu(head, task && pid_alive(task) ? &task->thread_node : head,
				     struct task_struct, thread_node);
	if (task)
		put_task_struct(task);
	return next ? get_task_struct(next) : NULL;
}

/* The caller holds the exec_update_lock of @process. Threads that are exiting are passed over. */
int perf_counter_attach(struct perf_counter *counter, struct task_struct *process,
			perf_counter_allowed_fn allowed)
{
	struct task_struct *task = NULL;
	int result = -ESRCH, err;

	lockdep_assert_held(&process->signal->exec_update_lock);
	while ((task = next_thread_of(process, task))) {
		err = fatal_signal_pending(current) ? -EINTR :
						      attach_thread(counter, task, allowed);
		if (err && err != -ESRCH) {
			put_task_struct(task);
			return err;
		}
		if (!err)
			result = 0;
		cond_resched();
	}
	return result;
}
