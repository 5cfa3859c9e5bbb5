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
#include "sample/throttle.h"
#include "sched/turns.h"
#include "sched/visit.h"
#include "sched/wait.h"
#include "task/signal.h"

/* A counter can be closed while we sleep, so this is what we keep of it. */
struct user_work {
	struct perf_counter_context *ctx;
	struct perf_counter *counter;
	struct perf_counter_request request;
	bool interrupted;		/* while it waited for RESTART */
};

static bool must_wait(const struct user_work *work)
{
	return work->request.work & (USER_WORK_STOP | USER_WORK_SLEEP);
}

/* Take the first request of the context. While the thread waits, the instance is held. */
static void take(void *info)
{
	struct user_work *work = info;
	struct perf_counter_instance *inst = perf_counter_take_request(work->ctx, &work->request);

	work->counter = inst ? inst->counter : NULL;
	if (!inst)
		return;

	refcount_inc(&work->counter->refs);
	if (must_wait(work))
		perf_counter_toggle(inst, false, OFF_HELD);
}

static void resume(struct perf_counter_instance *inst, bool restarted)
{
	struct perf_counter_site site = {
		.regs = task_pt_regs(current),
		.addr = inst->counts_waits ? 0 : inst->sample.stalled_addr,
	};
	bool in_wait = is_stalled(inst) && inst->counts_waits && inst->sample.stalled_wait;
	u64 restart_period = inst->counter->event.restart_period;

	perf_counter_unstall(inst);
	if (in_wait)
		perf_counter_sample_stalled_wait(inst);
	else if (is_due(inst))
		perf_counter_handle_due(inst, &site);
	if (is_throttled(inst))
		perf_counter_handle_stopped(inst);
	if (restarted && restart_period && !is_stalled(inst))
		perf_counter_begin_period(inst, restart_period);
	perf_counter_toggle(inst, true, OFF_HELD);
}

static void finish(void *info)
{
	struct perf_counter_instance *leader, *inst;
	struct user_work *work = info;

	perf_counter_end_request(work->ctx);
	for_each_group(leader, work->ctx) {
		inst = perf_counter_find_member(leader, work->counter);
		if (!inst)
			continue;

		if (work->interrupted)
			perf_counter_renew_stop(inst);
		else
			resume(inst, work->request.work & USER_WORK_STOP);
		return;
	}
}

/* Returns an error if there is a signal to deal with first. */
static int perf_counter_await_restart(struct perf_counter *counter, u32 seq)
{
	struct perf_counter *output = output_of(counter);

	return wait_event_freezable(output->sample.stopped,
				    atomic_read(&output->sample.restarts) != seq);
}

static void serve(struct user_work *work)
{
	const struct perf_counter_request *request = &work->request;

	if (request->signals)
		perf_counter_signal_self(work->counter, request->signals,
					 request->work & USER_WORK_HANG_UP);
	if (!must_wait(work))
		return;

	if (request->work & USER_WORK_STOP)
		work->interrupted = perf_counter_await_restart(work->counter, request->restart_seq);
	else
		schedule_timeout_killable(1);
	perf_counter_ctx_call(work->ctx, finish, work);
}

/* The current thread is on its way to user mode, and its task work is done. */
void __perf_counter_resume(void)
{
	struct user_work work = { };

	scoped_guard(irq) {
		work.ctx = current->perf_counter_ctx;
		if (!work.ctx || READ_ONCE(work.ctx->sample.requests) == REQUESTS_NONE)
			return;
		refcount_inc(&work.ctx->refs);
	}

	for (;;) {
		perf_counter_ctx_call(work.ctx, take, &work);
		if (!work.counter)
			break;

		serve(&work);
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
