// SPDX-License-Identifier: GPL-2.0
/*
 * Overflows: from a count that has reached its due to a sample and a
 * notification, and throttling when there are too many.
 *
 * Every period that elapses ends as a sample or in the count of lost ones. The
 * next is due one period after the last was, however late that was noticed.
 */
#include <linux/jiffies.h>
#include <linux/math64.h>
#include <linux/ptrace.h>
#include <linux/timekeeping.h>

#include <asm/irq_regs.h>

#include "pmu.h"

/* The most samples in one go, with interrupts off */
#define MAX_BURST	256
/* How far interrupts may crowd out other work before a pause */
#define MAX_PRESSURE	(64 * PRESSURE_STEP)

int perf_counter_max_irq_rate __read_mostly = 100000;

/* Has half of the ring filled since this last said so? */
static __always_inline bool passed_mark(struct perf_counter_desc *desc)
{
	struct perf_counter_ring *ring = &desc->ring;

	if (desc->event.wakeup_events || ring->head - ring->mark < ring->size / 2)
		return false;
	ring->mark = ring->head;
	return true;
}

/* The reader hears of a full ring once, unless each thread that finds it so must stop. */
static bool drop(struct perf_counter_desc *desc, u64 samples, u64 others)
{
	struct perf_counter_ring *ring = &desc->ring;
	bool news = !ring->full || desc->event.block;

	perf_counter_ring_lose(ring, samples, others);
	ring->full = true;
	return news;
}

/* Write a record that is not a sample. */
void perf_counter_emit(struct perf_counter *counter,
		       const struct perf_counter_event_header *record)
{
	struct perf_counter_desc *desc = counter->desc;
	struct perf_counter_ring *ring = &desc->ring;
	bool news = false;

	perf_counter_lock_output(desc);
	if (ring->data)
		news = perf_counter_ring_write(ring, record) ? passed_mark(desc) : drop(desc, 0, 1);
	perf_counter_unlock_output(desc);

	if (news)
		perf_counter_notify(counter, false);
}

/* Move past all periods that have elapsed, and return how many they were. */
static u64 skip_due(struct perf_counter *counter)
{
	u64 periods;

	if (!is_due(counter))
		return 0;

	periods = div64_u64(counter->count - counter->due, counter->period) + 1;
	counter->due += periods * counter->period;
	counter->odd_period = 0;
	return periods;
}

static void lose_due(struct perf_counter *counter)
{
	struct perf_counter_desc *desc = counter->desc;
	u64 periods = skip_due(counter);

	perf_counter_lock_output(desc);
	if (periods && desc->ring.data)
		perf_counter_ring_lose(&desc->ring, periods, 0);
	perf_counter_unlock_output(desc);
}

static void set_throttled(struct perf_counter *counter, bool throttled)
{
	struct perf_counter_throttle_event record = {
		.header.type	= throttled ? PERF_COUNTER_EVENT_THROTTLE :
					      PERF_COUNTER_EVENT_UNTHROTTLE,
		.header.size	= sizeof(record),
		.time		= ktime_get_mono_fast_ns(),
		.cpu		= smp_processor_id(),
	};

	lose_due(counter);
	counter->throttled = throttled;
	perf_counter_emit(counter, &record.header);
}

/*
 * A sample of user code can be taken later just as well, as long as the thread
 * has not gone on. So with `block` the thread waits, and the sample is not lost.
 */
static bool can_stall(struct perf_counter *counter, const struct perf_counter_site *site)
{
	return perf_counter_may_stop(counter) &&
	       (counter->desc->event.exclude_kernel || (site->regs && user_mode(site->regs)));
}

static void slow_down(struct perf_counter *counter, const struct perf_counter_site *site)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	if (can_stall(counter, site)) {
		counter->stalled = true;
		perf_counter_ask(counter, ERRAND_NAP);
	} else if (runs_freely(counter)) {
		set_throttled(counter, true);
	} else {
		lose_due(counter);
	}
	/* A switch or a turn ends throttling, and many clocks outlast a tick. */
	if (counter->source == SOURCE_TIMER)
		cpu->clocks_resume = ktime_get_mono_fast_ns() + TICK_NSEC;
	irq_work_queue(&cpu->tick_work);
}

static __always_inline bool over_budget(const struct perf_counter *counter)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	unsigned long now = jiffies;

	cpu->overflows = now == cpu->window ? cpu->overflows + 1 : 1;
	cpu->window = now;
	if ((u64)cpu->overflows * HZ > READ_ONCE(perf_counter_max_irq_rate))
		return true;
	return unlikely(cpu->pressure > MAX_PRESSURE) &&
	       (counter->source == SOURCE_TIMER || !(counter->excluded & MODE_KERNEL));
}

/* The allowance is used up. What has elapsed since belongs to no period. */
static void spend(struct perf_counter *counter)
{
	counter->stalled = true;
	perf_counter_turn_off(counter, OFF_DISABLED, perf_counter_now(counter->ctx));
	counter->stalled = false;
	skip_due(counter);
	counter->reg = NULL;
	perf_counter_notify(counter, true);
}

/* Deal with one overflow. Returns false if no more can be for now. */
static __always_inline bool deliver(struct perf_counter *counter,
				    const struct perf_counter_site *site)
{
	const struct perf_counter_event_header *record = NULL;
	struct perf_counter_desc *desc = counter->desc;
	u32 every = desc->event.wakeup_events;
	bool news;

	if (READ_ONCE(desc->ring.data))
		record = perf_counter_build_sample(counter, site);

	perf_counter_lock_output(desc);
	if (!record) {
		news = !every;
	} else if (likely(perf_counter_ring_write(&desc->ring, record))) {
		news = passed_mark(desc) || (!every && desc->allowance);
	} else if (!can_stall(counter, site)) {
		news = drop(desc, 1, 0) || (!every && desc->allowance);
	} else {
		perf_counter_unlock_output(desc);
		counter->stalled = true;
		counter->stalled_addr = site->addr;
		perf_counter_notify(counter, false);
		return false;
	}

	if (every && ++desc->overflows == every) {
		desc->overflows = 0;
		news = true;
	}
	perf_counter_unlock_output(desc);

	counter->due += counter->period;
	counter->odd_period = 0;
	if (unlikely(desc->allowance) && !--desc->allowance) {
		spend(counter);
		return false;
	}
	if (unlikely(news))
		perf_counter_notify(counter, false);
	return true;
}

/* @counter is due, and its context is loaded. Any context, NMI included. */
void perf_counter_overflow(struct perf_counter *counter, const struct perf_counter_site *site)
{
	unsigned int burst = 0;

	if (unlikely(counter->throttled | counter->stalled))
		return;

	/* A clock cannot stop for user mode, but it need not sample there. */
	if (unlikely(counter->source == SOURCE_TIMER && (counter->excluded & MODE_USER)) &&
	    site->regs && user_mode(site->regs)) {
		skip_due(counter);
		return;
	}

	while (deliver(counter, site)) {
		/* A software event pays for its own sample, but not for a backlog. */
		if ((runs_freely(counter) || is_due(counter)) &&
		    unlikely(over_budget(counter) || ++burst == MAX_BURST))
			return slow_down(counter, site);
		if (likely(!is_due(counter)))
			return;
	}
}

/* @counter has stopped, so no interrupt will come for what it is owed. */
void perf_counter_settle(struct perf_counter *counter)
{
	struct perf_counter_site site = { .ip = _RET_IP_ };

	if (is_due(counter)) {
		if (in_hardirq() && !in_nmi())
			site.regs = get_irq_regs();
		perf_counter_overflow(counter, &site);
	}
	if (counter->throttled)
		set_throttled(counter, false);

	/* No later record may come to bring a LOST record with it. */
	if (counter->state == STATE_OFF) {
		perf_counter_lock_output(counter->desc);
		perf_counter_ring_flush_lost(&counter->desc->ring);
		perf_counter_unlock_output(counter->desc);
	}
}

static bool unthrottle(struct perf_counter *counter)
{
	if (!counter->throttled)
		return false;

	perf_counter_update(counter);
	set_throttled(counter, false);
	return true;
}

void perf_counter_unthrottle(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	struct perf_counter *counter;

	for_each_loaded(ctx, cpu) {
		for_each_active(counter, ctx, SOURCE_PMU)
			if (unthrottle(counter))
				perf_counter_pmu_rearm(counter);
		for_each_active(counter, ctx, SOURCE_TIMER)
			if (unthrottle(counter))
				perf_counter_arm_clock(counter);
	}
	if (cpu->pressure > MAX_PRESSURE)
		cpu->pressure = 0;
}
