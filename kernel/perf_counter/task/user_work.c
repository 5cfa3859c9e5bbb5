// SPDX-License-Identifier: GPL-2.0
/*
 * What a thread does for its counters on its way back to user mode, as
 * sample/request.h has asked it to. This is not task work, which also runs in
 * the middle of an exit and of other system calls, where a thread must not stop.
 */
#include <linux/freezer.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "core/counter.h"
#include "sample/period.h"
#include "sample/request.h"
#include "sched/call.h"
#include "sched/turns.h"
#include "task/signal.h"

/* A counter can be closed while we sleep, so this is what we keep of it. */
struct user_work {
	struct perf_counter_context *ctx;
	struct perf_counter *counter;
	u32 restart_seq;
	u8 what;
	u8 signals;
	bool interrupted;		/* while it waited for RESTART */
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
			work->signals = inst->muted ? 0 : inst->signals;
			inst->user_work = 0;
			inst->signals = 0;
			refcount_inc(&work->counter->refs);
			ctx->in_user_work = true;
			perf_counter_note_pass(work->counter);
			return;
		}
	}
	work->counter = NULL;
	ctx->has_user_work = false;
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
	for_each_group(leader, work->ctx) {
		for_each_in_group(inst, leader) {
			if (inst->counter != work->counter)
				continue;
			if (work->interrupted)
				inst->user_work |= USER_WORK_STOP;
			else
				resume(inst, work->what & USER_WORK_STOP);
			return;
		}
	}
}

/* Returns an error if there is a signal to deal with first. */
static int perf_counter_await_restart(struct perf_counter *counter, u32 seq)
{
	struct perf_counter *output = output_of(counter);

	return wait_event_freezable(output->stopped, atomic_read(&output->restarts) != seq);
}

/* The current thread is on its way to user mode, and its task work is done. */
void __perf_counter_resume(void)
{
	struct user_work work = { };

	scoped_guard(irq) {
		work.ctx = current->perf_counter_ctx;
		if (!work.ctx || !READ_ONCE(work.ctx->has_user_work))
			return;
		refcount_inc(&work.ctx->refs);
	}

	for (;;) {
		perf_counter_ctx_call(work.ctx, take, &work);
		if (!work.counter)
			break;

		if (work.signals)
			perf_counter_signal_self(work.counter, work.signals,
						 work.what & USER_WORK_HANG_UP);
		if (work.what & USER_WORK_STOP)
			work.interrupted = perf_counter_await_restart(work.counter,
								      work.restart_seq);
		else if (work.what & USER_WORK_SLEEP)
			schedule_timeout_killable(1);
		if (work.what & (USER_WORK_STOP | USER_WORK_SLEEP))
			perf_counter_ctx_call(work.ctx, finish, &work);

		perf_counter_put(work.counter);
		/* Let Linux stop, freeze or signal the thread, and come back before user code. */
		if (work.interrupted) {
			set_thread_flag(TIF_NOTIFY_RESUME);
			break;
		}
		cond_resched();
	}
	perf_counter_ctx_put(work.ctx);
}
