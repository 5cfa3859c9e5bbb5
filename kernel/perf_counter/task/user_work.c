// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/task_work.h>

#include "core/counter.h"
#include "sample/period.h"
#include "sched/call.h"
#include "sched/turns.h"
#include "task/user_work.h"

/* A counter can be closed while we sleep, so this is what we keep of it. */
struct user_work {
	struct perf_counter_context *ctx;
	struct perf_counter *counter;
	u32 restart_seq;
	u8 what;
	u8 signals;
};

/* Take the first request of the context. While it waits, the counter is held. */
static void take(void *info)
{
	struct user_work *work = info;
	struct perf_counter_context *ctx = work->ctx;
	struct perf_counter_instance *leader, *inst;

	for_each_group(leader, ctx) {
		for_each_in_group(inst, leader) {
			if (!inst->user_work && !inst->signals)
				continue;

			if (inst->user_work & (USER_WORK_STOP | USER_WORK_SLEEP))
				perf_counter_toggle(inst, false, OFF_HELD);
			work->counter = inst->counter;
			work->restart_seq = inst->restart_seq;
			work->what = inst->user_work;
			work->signals = inst->signals;
			inst->user_work = 0;
			inst->signals = 0;
			refcount_inc(&work->counter->refs);
			ctx->in_user_work = true;
			return;
		}
	}
	work->counter = NULL;
	ctx->user_work_queued = false;
	init_task_work(&ctx->user_work, perf_counter_user_work);
	ctx->in_user_work = false;
}

static void resume(struct perf_counter_instance *inst, bool restarted)
{
	struct perf_counter_site site = {
		.regs = task_pt_regs(current),
		.addr = inst->stalled_addr,
	};
	u64 restart_period = inst->counter->event.restart_period;

	inst->stalled = false;
	inst->reg = NULL;
	if (is_due(inst))
		perf_counter_handle_due(inst, &site);
	if (inst->throttled)
		perf_counter_handle_stopped(inst);
	if (restarted && restart_period && !inst->stalled)
		perf_counter_begin_period(inst, restart_period);
	perf_counter_toggle(inst, true, OFF_HELD);
}

static void finish(void *info)
{
	struct user_work *work = info;
	struct perf_counter_instance *leader, *inst;

	work->ctx->in_user_work = false;
	for_each_group(leader, work->ctx)
		for_each_in_group(inst, leader)
			if (inst->counter == work->counter)
				return resume(inst, work->what & USER_WORK_STOP);
}

/* The signal that F_SETSIG chose, or 0 if O_ASYNC is off. */
static int chosen_signal(struct perf_counter *counter, int *fd)
{
	struct fasync_struct *fasync;
	struct fown_struct *owner;
	int signo = 0;

	rcu_read_lock();
	fasync = READ_ONCE(counter->fasync);
	if (fasync) {
		read_lock_irq(&fasync->fa_lock);
		if (fasync->fa_file) {
			*fd = fasync->fa_fd;
			owner = file_f_owner(fasync->fa_file);
			signo = (owner ? READ_ONCE(owner->signum) : 0) ?: SIGIO;
		}
		read_unlock_irq(&fasync->fa_lock);
	}
	rcu_read_unlock();
	return signo;
}

static void send_signals(const struct user_work *work)
{
	unsigned int left = work->signals;
	struct kernel_siginfo info;
	int fd, signo;

	signo = left ? chosen_signal(work->counter, &fd) : 0;
	while (signo && left--) {
		bool last = !left && (work->what & USER_WORK_HANG_UP);
		__poll_t band = last ? EPOLLHUP | EPOLLERR : EPOLLIN | EPOLLRDNORM | EPOLLMSG;

		clear_siginfo(&info);
		info.si_signo = signo;
		info.si_code = last ? POLL_HUP : POLL_IN;
		info.si_band = mangle_poll(band);
		info.si_fd = fd;

		/* These have codes of their own, which ours would be taken for. */
		if (signo != SIGPOLL && sig_specific_sicodes(signo))
			info.si_code = SI_SIGIO;
		if (send_sig_info(signo, &info, current))
			send_sig(SIGIO, current, 1);
	}
}

/* The freezers, of either cgroup version too, take the thread as it is. */
static void wait_for_restart(const struct user_work *work)
{
	const unsigned int state = TASK_KILLABLE | TASK_FREEZABLE;
	struct perf_counter *counter = work->counter;

	cgroup_enter_frozen();
	wait_event_state(counter->stopped,
			 atomic_read(&counter->restarts) != work->restart_seq, state);
	cgroup_leave_frozen(false);
}

static void run_user_work(struct callback_head *head)
{
	struct perf_counter_context *ctx = container_of(head, typeof(*ctx), user_work);
	struct user_work work = { .ctx = ctx };

	for (;;) {
		perf_counter_ctx_call(ctx, take, &work);
		if (!work.counter)
			break;

		send_signals(&work);
		if (work.what & USER_WORK_STOP)
			wait_for_restart(&work);
		else if (work.what & USER_WORK_SLEEP)
			schedule_timeout_killable(1);
		if (work.what & (USER_WORK_STOP | USER_WORK_SLEEP))
			perf_counter_ctx_call(ctx, finish, &work);

		perf_counter_put(work.counter);
		cond_resched();
	}
	perf_counter_ctx_put(ctx);
}

/*
 * Task work runs newest first, and the reader may be waiting for older work,
 * such as the closing of a file. So go to the back of the queue.
 */
void perf_counter_user_work(struct callback_head *work)
{
	init_task_work(work, run_user_work);
	if (task_work_add(current, work, TWA_RESUME))
		run_user_work(work);
}
