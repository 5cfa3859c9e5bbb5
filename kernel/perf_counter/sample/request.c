// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/task_work.h>

#include "sample/request.h"

static bool can_run_user_work(const struct perf_counter_instance *inst)
{
	/* If the sleeps and tracepoints of one request led to another, there would be no end. */
	if (inst->ctx->in_user_work && !runs_freely(inst))
		return false;

	return !(current->flags & (PF_KTHREAD | PF_USER_WORKER | PF_EXITING)) &&
	       !(inst->off & OFF_GONE) && !fatal_signal_pending(current);
}

bool perf_counter_may_stop(const struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;

	return counter->event.block && counter->opener != task_pid(current) &&
	       can_run_user_work(inst);
}

/* Any context. The current thread is that of @inst, and can run user work. */
void perf_counter_request(struct perf_counter_instance *inst, u8 work)
{
	struct perf_counter_context *ctx = inst->ctx;
	struct perf_counter *counter = inst->counter;

	/* Any RESTART from now on counts, even if it comes before the thread stops. */
	if (work & USER_WORK_STOP) {
		inst->restart_seq = atomic_read(&counter->restarts);
		/* Pairs with atomic_inc_return() in perf_counter_restart(). */
		smp_mb__before_atomic();
		set_bit(PENDING_STOPPED, &counter->pending);
	}
	inst->user_work |= work;

	if (ctx->user_work_queued)
		return;
	ctx->user_work_queued = true;
	refcount_inc(&ctx->refs);
	task_work_add(current, &ctx->user_work,
		      in_nmi() ? TWA_NMI_CURRENT : TWA_RESUME | TWAF_NO_ALLOC);
}

void perf_counter_request_signal(struct perf_counter_instance *inst, bool spent)
{
	if (!can_run_user_work(inst))
		return;

	if (inst->signals < U8_MAX)
		inst->signals++;
	perf_counter_request(inst, spent ? USER_WORK_HANG_UP : 0);
}

int perf_counter_restart(struct perf_counter *counter)
{
	clear_bit(PENDING_STOPPED, &counter->pending);
	atomic_inc_return(&counter->restarts);
	wake_up_all(&counter->stopped);
	return 0;
}
