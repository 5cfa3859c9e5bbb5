// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/timekeeping.h>

#include "buffer/page.h"
#include "hw/count.h"
#include "sample/output.h"
#include "sample/period.h"
#include "sample/request.h"
#include "sample/throttle.h"

int perf_counter_max_irq_rate __read_mostly = 100000;

static void set_throttled(struct perf_counter_instance *inst, bool throttled)
{
	struct perf_counter_throttle_event record = {
		.header.type	= throttled ? PERF_COUNTER_EVENT_THROTTLE :
					      PERF_COUNTER_EVENT_UNTHROTTLE,
		.header.size	= sizeof(record),
		.time		= ktime_get_mono_fast_ns(),
		.cpu		= smp_processor_id(),
	};

	perf_counter_lose_due(inst);
	inst->sample.state = throttled ? SAMPLING_THROTTLED : SAMPLING_ON;
	perf_counter_emit(inst, &record.header);
}

/*
 * A sample of user code can be taken later just as well, as long as the thread
 * has not gone on. So with `block` the thread waits, and the sample is not lost.
 */
bool perf_counter_can_stall(const struct perf_counter_instance *inst,
			    const struct perf_counter_site *site)
{
	return perf_counter_may_stop(inst) &&
	       (inst->counter->event.exclude_kernel || (site->regs && user_mode(site->regs)));
}

/* Keep the overflow of @inst due. The caller has its thread stop. */
void perf_counter_stall(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	inst->sample.state = SAMPLING_STALLED;
	if (inst->counts_waits)
		inst->sample.stalled_wait = site->wait ? site->wait->flags : 0;
	else
		inst->sample.stalled_addr = site->addr;
}

/* @inst is off, and its thread has waited or never will. */
void perf_counter_unstall(struct perf_counter_instance *inst)
{
	perf_counter_pmu_forget(inst);
	if (is_stalled(inst))
		inst->sample.state = SAMPLING_ON;
}

/* @inst has passed a limit. Any context, NMI included. */
void perf_counter_throttle(struct perf_counter_instance *inst,
			   const struct perf_counter_site *site)
{
	if (perf_counter_can_stall(inst, site)) {
		perf_counter_stall(inst, site);
		perf_counter_request(inst, USER_WORK_SLEEP);
	} else if (runs_freely(inst)) {
		set_throttled(inst, true);
		irq_work_queue(&inst->ctx->sched.cpu->tick_work);
	} else {
		perf_counter_lose_due(inst);
	}

	/* A switch or a turn ends throttling, and many clocks outlast a tick. */
	if (inst->source == SOURCE_TIMER)
		budget_of(inst->counter)->clocks_resume = ktime_get_mono_fast_ns() + TICK_NSEC;
}

/* The count of @inst is up to date. The caller sees to its next interrupt. */
void perf_counter_end_throttle(struct perf_counter_instance *inst)
{
	set_throttled(inst, false);
}

static bool unthrottle(struct perf_counter_instance *inst)
{
	if (!is_throttled(inst))
		return false;

	perf_counter_update(inst);
	perf_counter_end_throttle(inst);
	return true;
}

/* A tick has passed. */
void perf_counter_unthrottle(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	struct perf_counter_instance *inst;

	perf_counter_assert_entered();
	for_each_loaded(ctx, cpu) {
		for_each_active(inst, ctx, SOURCE_PMU) {
			if (unthrottle(inst)) {
				perf_counter_pmu_rearm(inst);
				perf_counter_publish_count(inst);
			}
		}
		for_each_active(inst, ctx, SOURCE_TIMER)
			if (unthrottle(inst))
				perf_counter_arm_clock(inst);
	}
}
