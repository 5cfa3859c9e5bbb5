// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

#include <asm/irq_regs.h>

#include "hw/regs.h"
#include "sample/frequency.h"
#include "sample/notify.h"
#include "sample/output.h"
#include "sample/overflow.h"
#include "sample/period.h"
#include "sample/record.h"
#include "sample/stack.h"
#include "sample/throttle.h"

static bool write_sample(struct perf_counter_instance *inst, const struct perf_counter_site *site,
			 struct perf_counter_ring *ring)
{
	const struct perf_counter_event_header *record = perf_counter_build_sample(inst, site);

	if (unlikely(!perf_counter_ring_write(ring, record)))
		return false;
	if (unlikely(record->flags & PERF_COUNTER_FLAG_STATE_FOLLOWS) && inst->ctx->sched.cpu)
		perf_counter_request_stack(inst->counter);
	return true;
}

/*
 * Count an overflow towards wakeup_events and the allowance, either of which may call
 * for a notification too. Returns false if it was the last that is allowed.
 */
static noinline bool count_and_notify(struct perf_counter_instance *inst, bool notify)
{
	struct perf_counter *counter = inst->counter;
	u32 every = counter->event.wakeup_events;

	if (every && (u32)atomic_inc_return(&counter->sample.overflows) % every == 0)
		notify = true;

	if (counter->sample.allowance) {
		if (!--counter->sample.allowance) {
			inst->sample.state = SAMPLING_SPENT;
			return false;
		}
		notify |= !every;
	}
	if (notify)
		perf_counter_notify(inst, false);
	return true;
}

/* Deal with one overflow. Returns false if no more can be for now. */
static bool deliver(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	struct perf_counter *counter = inst->counter, *output = output_of(counter);
	struct perf_counter_ring *ring = &output->ring;
	bool notify;

	/* Or each use has a long offset from @output, which costs a line of code in all. */
	OPTIMIZER_HIDE_VAR(ring);
	perf_counter_assert_may_write(inst, output);
	if (unlikely(counter->sample.interval))
		perf_counter_stretch_period(inst);

	if (unlikely(!perf_counter_has_ring(output))) {
		notify = !counter->event.wakeup_events;
	} else if (likely(write_sample(inst, site, ring))) {
		notify = perf_counter_half_full(counter, ring);
	} else if (!perf_counter_can_stall(inst, site)) {
		perf_counter_lose_samples(counter, 1, perf_counter_this_period(inst));
		notify = perf_counter_found_full(counter, ring);
	} else {
		perf_counter_stall(inst, site);
		perf_counter_notify(inst, false);
		return false;
	}

	if (unlikely(counter->sample.interval))
		perf_counter_retune(inst);
	perf_counter_advance(inst, 1);
	inst->sample.this_period = 0;

	if (unlikely(notify || counter->event.wakeup_events || counter->sample.allowance))
		return count_and_notify(inst, notify);
	return true;
}

static bool deliver_due(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	bool backlog;

	while (likely(!perf_counter_over_burst(inst))) {
		if (unlikely(!deliver(inst, site)))
			return inst->sample.state == SAMPLING_SPENT;

		/* A software event or a wait pays for its own sample, but not for a backlog. */
		backlog = unlikely((s64)(inst->hw.count - inst->sample.due) >= 0);
		if (((runs_freely(inst) && !site->wait) || backlog) &&
		    unlikely(perf_counter_over_rate(inst)))
			break;
		if (likely(!backlog))
			return false;
	}
	perf_counter_throttle(inst, site);
	return false;
}

/* The next thread pays for this. Past its share, it waits until its own thread is back. */
static noinline bool deliver_at_switch(struct perf_counter_instance *inst,
				       const struct perf_counter_site *site)
{
	cycles_t start = get_cycles();
	bool spent;

	if (perf_counter_stole_too_much(inst->counter)) {
		inst->ctx->sample.overdue = true;
		return false;
	}

	spent = deliver_due(inst, site);
	perf_counter_charge_stolen(inst->counter, start);
	return spent;
}

/* @inst is due, and its context is loaded. Any context, NMI included. */
__flatten bool perf_counter_overflow(struct perf_counter_instance *inst,
				     const struct perf_counter_site *site)
{
	perf_counter_assert_owner(inst->ctx);
	if (unlikely(!takes_overflows(inst)))
		return false;

	if (unlikely(__this_cpu_read(perf_counter_cpus.sched.switching)))
		return deliver_at_switch(inst, site);
	return deliver_due(inst, site);
}

/* The same for one overflow, while the thread is away. The caller pays, so there is no limit. */
bool perf_counter_overflow_away(struct perf_counter_instance *inst,
				const struct perf_counter_site *site)
{
	perf_counter_assert_owner(inst->ctx);
	return takes_overflows(inst) && !deliver(inst, site) &&
	       inst->sample.state == SAMPLING_SPENT;
}

/* A clock cannot stop for user mode, but it need not sample there. Returns true if it did not. */
bool perf_counter_skip_user_mode(struct perf_counter_instance *inst,
				 const struct perf_counter_site *site)
{
	if (inst->source != SOURCE_TIMER || !(inst->excluded & MODE_USER) ||
	    !takes_overflows(inst) || !site->regs || !user_mode(site->regs))
		return false;

	perf_counter_skip_due(inst);
	return true;
}

static bool overflow_unasked(struct perf_counter_instance *inst, unsigned long ip)
{
	struct perf_counter_site site = { .ip = ip };

	if (in_hardirq() && !in_nmi())
		site.regs = get_irq_regs();
	return !perf_counter_skip_user_mode(inst, &site) && perf_counter_overflow(inst, &site);
}

/* @inst has stopped, so no interrupt will come for what it is owed. */
bool perf_counter_flush_overflows(struct perf_counter_instance *inst)
{
	if (is_due(inst) && overflow_unasked(inst, _RET_IP_))
		return true;
	if (is_throttled(inst))
		perf_counter_end_throttle(inst);
	if (inst->sched.state == STATE_OFF)
		perf_counter_flush_lost(inst->counter);
	return false;
}

/*
 * @inst has been turned off while its thread is away, and will not be back for its
 * samples. Those of a wall clock can still be taken: see task/flush.h.
 */
void perf_counter_drop_overflows(struct perf_counter_instance *inst)
{
	if (is_due(inst) && !is_stalled(inst) && !inst->counts_waits) {
		perf_counter_lose_due(inst);
		perf_counter_flush_lost(inst->counter);
	}
}

/* @inst has been turned off. What has elapsed since it was spent belongs to no period. */
void perf_counter_end_allowance(struct perf_counter_instance *inst)
{
	WARN_ON_ONCE(inst->sample.state != SAMPLING_SPENT);
	inst->sample.state = SAMPLING_ON;
	if (unlikely(is_due(inst)))
		perf_counter_skip_due(inst);
	perf_counter_pmu_forget(inst);
	perf_counter_flush_lost(inst->counter);
	perf_counter_notify(inst, true);
}
