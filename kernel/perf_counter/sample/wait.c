// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "hw/wait.h"
#include "sample/period.h"
#include "sample/record.h"
#include "sample/wait.h"

/* An opener may know those who could have told it themselves. */
static bool may_know(const struct perf_counter_opener *opener,
		     const struct perf_counter_waker *waker)
{
	return opener->privileged || uid_eq(opener->uid, waker->uid);
}

static void name_waker(const struct perf_counter_instance *inst, struct perf_counter_wait *part)
{
	const struct perf_counter_opener *opener = &inst->counter->opener;
	const struct perf_counter_waker *waker = &inst->ctx->hw.wait->waker;

	if (!waker->tid) {
		part->waker_pid = PERF_COUNTER_WAKER_INTERRUPT;
		part->waker_tid = PERF_COUNTER_WAKER_INTERRUPT;
	} else if (may_know(opener, waker) && opener->pid_ns == &init_pid_ns) {
		part->waker_pid = waker->pid;
		part->waker_tid = waker->tid;
	} else if (may_know(opener, waker) && waker->local_tid &&
		   opener->pid_ns == task_active_pid_ns(inst->ctx->task)) {
		part->waker_pid = waker->local_pid;
		part->waker_tid = waker->local_tid;
	} else {
		part->waker_pid = PERF_COUNTER_WAKER_HIDDEN;
		part->waker_tid = PERF_COUNTER_WAKER_HIDDEN;
	}
}

/*
 * Fill in the NR_WAIT_PARTS @parts of the last wait, as far as @inst has counted it. If
 * the thread is current, @ip is where the scheduler has called us.
 */
void perf_counter_describe_wait(const struct perf_counter_instance *inst, unsigned long ip,
				struct perf_counter_wait *parts)
{
	const struct perf_counter_context *ctx = inst->ctx;
	u64 start = ctx->hw.wait->left_at, end = max(inst->hw.waited_until, start);
	u64 woken = min(perf_counter_sleep_end(ctx), end);
	struct perf_counter_wait part = { .time = start };

	if (!(inst->excluded & MODE_KERNEL))
		part.frames = perf_counter_walk_waiter(ctx->task, ip, &part.nr_frames);
	parts[WAIT_BEFORE] = part;

	part.flags = PERF_COUNTER_FLAG_RUNNABLE;
	part.length = end - woken;
	part.time = end;
	parts[WAIT_FOR_CPU] = part;

	part.flags = ctx->hw.wait->sleep;
	part.length = woken - start;
	part.time = woken;
	if (ctx->hw.wait->woken_at)
		name_waker(inst, &part);
	parts[WAIT_ASLEEP] = part;
}

/* @inst has counted up to the end of @part, and is due. Ready its one sample for that. */
struct perf_counter_site perf_counter_site_of_wait(struct perf_counter_instance *inst,
						   struct perf_counter_wait *part)
{
	perf_counter_join_due(inst);
	part->time -= inst->hw.count - inst->sample.due;
	return (struct perf_counter_site){
		.ip	= part->nr_frames ? part->frames[0] : 0,
		.wait	= part,
	};
}
