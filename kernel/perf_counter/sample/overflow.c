// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/ptrace.h>
#include <linux/timekeeping.h>

#include <asm/irq_regs.h>

#include "buffer/page.h"
#include "buffer/ring.h"
#include "hw/count.h"
#include "sample/budget.h"
#include "sample/notify.h"
#include "sample/overflow.h"
#include "sample/record.h"
#include "sample/request.h"

/* The most samples in one go, with interrupts off */
#define MAX_BURST	256
/* How far interrupts may crowd out other work before a pause */
#define MAX_PRESSURE	(64 * PRESSURE_STEP)

int perf_counter_max_irq_rate __read_mostly = 100000;

/* Has half of the ring filled since this last said so? */
static __always_inline bool passed_mark(struct perf_counter *counter)
{
	struct perf_counter_ring *ring = &counter->ring;

	if (counter->event.wakeup_events || ring->head - ring->mark < ring->size / 2)
		return false;
	ring->mark = ring->head;
	return true;
}

/* The reader hears of a full ring once, unless each thread that finds it so must stop. */
static bool drop(struct perf_counter *counter, u64 samples, u64 others)
{
	struct perf_counter_ring *ring = &counter->ring;
	bool wake = !ring->full || counter->event.block;

	perf_counter_ring_lose(ring, samples, others);
	ring->full = true;
	return wake;
}

/* Write a record that is not a sample. */
void perf_counter_emit(struct perf_counter_instance *inst,
		       const struct perf_counter_event_header *record)
{
	struct perf_counter *counter = inst->counter;
	struct perf_counter_ring *ring = &counter->ring;
	bool wake = false;

	perf_counter_lock_output(counter);
	if (ring->data)
		wake = perf_counter_ring_write(ring, record) ? passed_mark(counter) :
							       drop(counter, 0, 1);
	perf_counter_unlock_output(counter);

	if (wake)
		perf_counter_notify(inst, false);
}

/* Move past all periods that have elapsed, and return how many they were. */
static u64 skip_due(struct perf_counter_instance *inst)
{
	u64 periods;

	if (!is_due(inst))
		return 0;

	periods = div64_u64(inst->count - inst->due, inst->period) + 1;
	inst->due += periods * inst->period;
	inst->this_period = 0;
	return periods;
}

static void lose_due(struct perf_counter_instance *inst)
{
	struct perf_counter *counter = inst->counter;
	u64 periods = skip_due(inst);

	perf_counter_lock_output(counter);
	if (periods && counter->ring.data)
		perf_counter_ring_lose(&counter->ring, periods, 0);
	perf_counter_unlock_output(counter);
}

static void set_throttled(struct perf_counter_instance *inst, bool throttled)
{
	struct perf_counter_throttle_event record = {
		.header.type	= throttled ? PERF_COUNTER_EVENT_THROTTLE :
					      PERF_COUNTER_EVENT_UNTHROTTLE,
		.header.size	= sizeof(record),
		.time		= ktime_get_mono_fast_ns(),
		.cpu		= smp_processor_id(),
	};

	lose_due(inst);
	inst->throttled = throttled;
	perf_counter_emit(inst, &record.header);
}

/*
 * A sample of user code can be taken later just as well, as long as the thread
 * has not gone on. So with `block` the thread waits, and the sample is not lost.
 */
static bool can_stall(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	return perf_counter_may_stop(inst) &&
	       (inst->counter->event.exclude_kernel || (site->regs && user_mode(site->regs)));
}

static void throttle(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	if (can_stall(inst, site)) {
		inst->stalled = true;
		perf_counter_request(inst, USER_WORK_SLEEP);
	} else if (runs_freely(inst)) {
		set_throttled(inst, true);
	} else {
		lose_due(inst);
	}
	/* A switch or a turn ends throttling, and many clocks outlast a tick. */
	if (inst->source == SOURCE_TIMER)
		cpu->clocks_resume = ktime_get_mono_fast_ns() + TICK_NSEC;
	irq_work_queue(&cpu->tick_work);
}

static __always_inline bool over_budget(const struct perf_counter_instance *inst)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	unsigned long now = jiffies;

	cpu->overflows = now == cpu->window ? cpu->overflows + 1 : 1;
	cpu->window = now;
	if ((u64)cpu->overflows * HZ > READ_ONCE(perf_counter_max_irq_rate))
		return true;
	return unlikely(cpu->pressure > MAX_PRESSURE) &&
	       (inst->source == SOURCE_TIMER || !(inst->excluded & MODE_KERNEL));
}

/* No later record may come to bring a LOST record with it. */
static void flush_lost(struct perf_counter *counter)
{
	perf_counter_lock_output(counter);
	perf_counter_ring_flush_lost(&counter->ring);
	perf_counter_unlock_output(counter);
}

/* @inst has been turned off. What has elapsed since it was spent belongs to no period. */
void perf_counter_end_allowance(struct perf_counter_instance *inst)
{
	inst->spent = false;
	skip_due(inst);
	inst->reg = NULL;
	flush_lost(inst->counter);
	perf_counter_notify(inst, true);
}

/* Deal with one overflow. Returns false if no more can be for now. */
static __always_inline bool deliver(struct perf_counter_instance *inst,
				    const struct perf_counter_site *site)
{
	const struct perf_counter_event_header *record = NULL;
	struct perf_counter *counter = inst->counter;
	u32 every = counter->event.wakeup_events;
	bool wake;

	if (READ_ONCE(counter->ring.data))
		record = perf_counter_build_sample(inst, site);

	perf_counter_lock_output(counter);
	if (!record) {
		wake = !every;
	} else if (likely(perf_counter_ring_write(&counter->ring, record))) {
		wake = passed_mark(counter) || (!every && counter->allowance);
	} else if (!can_stall(inst, site)) {
		wake = drop(counter, 1, 0) || (!every && counter->allowance);
	} else {
		perf_counter_unlock_output(counter);
		inst->stalled = true;
		inst->stalled_addr = site->addr;
		perf_counter_notify(inst, false);
		return false;
	}

	if (every && ++counter->overflows == every) {
		counter->overflows = 0;
		wake = true;
	}
	perf_counter_unlock_output(counter);

	inst->due += inst->period;
	inst->this_period = 0;
	if (unlikely(counter->allowance) && !--counter->allowance) {
		inst->spent = true;
		return false;
	}
	if (unlikely(wake))
		perf_counter_notify(inst, false);
	return true;
}

/* @inst is due, and its context is loaded. Any context, NMI included. */
bool perf_counter_overflow(struct perf_counter_instance *inst, const struct perf_counter_site *site)
{
	unsigned int burst = 0;

	if (unlikely(inst->throttled | inst->stalled | inst->spent))
		return false;

	/* A clock cannot stop for user mode, but it need not sample there. */
	if (unlikely(inst->source == SOURCE_TIMER && (inst->excluded & MODE_USER)) &&
	    site->regs && user_mode(site->regs)) {
		skip_due(inst);
		return false;
	}

	while (deliver(inst, site)) {
		/* A software event pays for its own sample, but not for a backlog. */
		if ((runs_freely(inst) || is_due(inst)) &&
		    unlikely(over_budget(inst) || ++burst == MAX_BURST)) {
			throttle(inst, site);
			return false;
		}
		if (likely(!is_due(inst)))
			return false;
	}
	return inst->spent;
}

/* @inst has stopped, so no interrupt will come for what it is owed. */
bool perf_counter_flush_overflows(struct perf_counter_instance *inst)
{
	struct perf_counter_site site = { .ip = _RET_IP_ };

	if (is_due(inst)) {
		if (in_hardirq() && !in_nmi())
			site.regs = get_irq_regs();
		if (perf_counter_overflow(inst, &site))
			return true;
	}
	if (inst->throttled)
		set_throttled(inst, false);
	if (inst->state == STATE_OFF)
		flush_lost(inst->counter);
	return false;
}

static bool unthrottle(struct perf_counter_instance *inst)
{
	if (!inst->throttled)
		return false;

	perf_counter_update(inst);
	set_throttled(inst, false);
	return true;
}

void perf_counter_unthrottle(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	struct perf_counter_instance *inst;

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
	if (cpu->pressure > MAX_PRESSURE)
		cpu->pressure = 0;
}
