// SPDX-License-Identifier: GPL-2.0
/*
 * What an overflow asks of the counted thread itself, before it runs more user
 * code: to take a signal (signal_self), or to wait for the reader (block).
 */
#include <linux/cgroup.h>
#include <linux/fs.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/task_work.h>

#include "pmu.h"

/* A counter can be closed while we sleep, so this is what we keep of it. */
struct errand {
	struct perf_counter_context *ctx;
	struct perf_counter_desc *desc;
	u32 ticket;
	u8 what;
	u8 signals;
};

static bool can_run_errands(const struct perf_counter *counter)
{
	/* If the sleeps and tracepoints of one errand led to another, there would be no end. */
	if (counter->ctx->on_errand && !runs_freely(counter))
		return false;

	return !(current->flags & (PF_KTHREAD | PF_USER_WORKER | PF_EXITING)) &&
	       !(counter->off & OFF_GONE) && !fatal_signal_pending(current);
}

bool perf_counter_may_stop(const struct perf_counter *counter)
{
	const struct perf_counter_desc *desc = counter->desc;

	return desc->event.block && desc->opener != task_pid(current) && can_run_errands(counter);
}

/* Take the first errand of the context. While it waits, the counter is held. */
static void take(void *info)
{
	struct errand *errand = info;
	struct perf_counter_context *ctx = errand->ctx;
	struct perf_counter *leader, *counter;

	for_each_group(leader, ctx) {
		for_each_in_group(counter, leader) {
			if (!counter->errands && !counter->signals)
				continue;

			if (counter->errands & (ERRAND_STOP | ERRAND_NAP))
				perf_counter_toggle(counter, false, OFF_HELD);
			errand->desc = counter->desc;
			errand->ticket = counter->ticket;
			errand->what = counter->errands;
			errand->signals = counter->signals;
			counter->errands = 0;
			counter->signals = 0;
			refcount_inc(&errand->desc->refs);
			ctx->on_errand = true;
			return;
		}
	}
	errand->desc = NULL;
	ctx->errands_queued = false;
	ctx->on_errand = false;
}

static void resume(struct perf_counter *counter, bool restarted)
{
	struct perf_counter_site site = {
		.regs = task_pt_regs(current),
		.addr = counter->stalled_addr,
	};
	u64 restart_period = counter->desc->event.restart_period;

	counter->stalled = false;
	counter->reg = NULL;
	if (is_due(counter))
		perf_counter_overflow(counter, &site);
	if (counter->throttled)
		perf_counter_settle(counter);
	if (restarted && restart_period && !counter->stalled)
		perf_counter_begin_period(counter, restart_period);
	perf_counter_toggle(counter, true, OFF_HELD);
}

static void finish(void *info)
{
	struct errand *errand = info;
	struct perf_counter *leader, *counter;

	errand->ctx->on_errand = false;
	for_each_group(leader, errand->ctx)
		for_each_in_group(counter, leader)
			if (counter->desc == errand->desc)
				return resume(counter, errand->what & ERRAND_STOP);
}

/* The signal that F_SETSIG chose, or 0 if O_ASYNC is off. */
static int chosen_signal(struct perf_counter_desc *desc, int *fd)
{
	struct fasync_struct *fasync;
	struct fown_struct *owner;
	int signo = 0;

	rcu_read_lock();
	fasync = READ_ONCE(desc->fasync);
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

static void send_signals(const struct errand *errand)
{
	unsigned int left = errand->signals;
	struct kernel_siginfo info;
	int fd, signo;

	signo = left ? chosen_signal(errand->desc, &fd) : 0;
	while (signo && left--) {
		bool last = !left && (errand->what & ERRAND_HANG_UP);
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
static void wait_for_restart(const struct errand *errand)
{
	const unsigned int state = TASK_KILLABLE | TASK_FREEZABLE;
	struct perf_counter_desc *desc = errand->desc;

	cgroup_enter_frozen();
	wait_event_state(desc->stopped, atomic_read(&desc->restarts) != errand->ticket, state);
	cgroup_leave_frozen(false);
}

static void run_errands(struct callback_head *work)
{
	struct perf_counter_context *ctx = container_of(work, struct perf_counter_context, errands);
	struct errand errand = { .ctx = ctx };

	for (;;) {
		perf_counter_ctx_call(ctx, take, &errand);
		if (!errand.desc)
			break;

		send_signals(&errand);
		if (errand.what & ERRAND_STOP)
			wait_for_restart(&errand);
		else if (errand.what & ERRAND_NAP)
			schedule_timeout_killable(1);
		if (errand.what & (ERRAND_STOP | ERRAND_NAP))
			perf_counter_ctx_call(ctx, finish, &errand);

		perf_counter_desc_put(errand.desc);
		cond_resched();
	}
	perf_counter_ctx_put(ctx);
}

/*
 * Task work runs newest first, and the reader may be waiting for older work,
 * such as the closing of a file. So go to the back of the queue.
 */
static void requeue_errands(struct callback_head *work)
{
	init_task_work(work, run_errands);
	if (task_work_add(current, work, TWA_RESUME))
		run_errands(work);
}

/* Any context. The current thread is that of @counter, and can run errands. */
void perf_counter_ask(struct perf_counter *counter, u8 errand)
{
	struct perf_counter_context *ctx = counter->ctx;
	struct perf_counter_desc *desc = counter->desc;

	/* Any RESTART from now on counts, even if it comes before the thread stops. */
	if (errand & ERRAND_STOP) {
		counter->ticket = atomic_read(&desc->restarts);
		/* Pairs with atomic_inc_return() in perf_counter_restart(). */
		smp_mb__before_atomic();
		set_bit(NEWS_STOPPED, &desc->news);
	}
	counter->errands |= errand;

	if (ctx->errands_queued)
		return;
	ctx->errands_queued = true;
	refcount_inc(&ctx->refs);
	init_task_work(&ctx->errands, requeue_errands);
	task_work_add(current, &ctx->errands,
		      in_nmi() ? TWA_NMI_CURRENT : TWA_RESUME | TWAF_NO_ALLOC);
}

void perf_counter_ask_signal(struct perf_counter *counter, bool spent)
{
	if (!can_run_errands(counter))
		return;

	if (counter->signals < U8_MAX)
		counter->signals++;
	perf_counter_ask(counter, spent ? ERRAND_HANG_UP : 0);
}

int perf_counter_restart(struct perf_counter_desc *desc)
{
	clear_bit(NEWS_STOPPED, &desc->news);
	atomic_inc_return(&desc->restarts);
	wake_up_all(&desc->stopped);
	return 0;
}
