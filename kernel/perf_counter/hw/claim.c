// SPDX-License-Identifier: GPL-2.0
#include <linux/export.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "core/refuse.h"
#include "hw/claim.h"
#include "hw/share.h"
#include "hw/regs.h"

static DEFINE_SPINLOCK(claim_lock);
static LIST_HEAD(thread_counters);
static LIST_HEAD(cpu_counters);
static unsigned int nr_sole_owners;
static unsigned int nr_seeing_guests;	/* counters without exclude_guest */
static unsigned int nr_guests;		/* that have the whole PMU while they run */

/*
 * Is the back end ready for CPUs to join perf_events? Changing this takes the mutex,
 * which nests outside CPU hotplug; clearing it takes claim_lock too.
 */
static bool sharing;
static DEFINE_MUTEX(sharing_mutex);

static bool is_unclaimed(void)
{
	return list_empty(&thread_counters) && list_empty(&cpu_counters);
}

static bool has_joined(int id, void *unused)
{
	return READ_ONCE(per_cpu(perf_counter_cpus, id).hw.joined);
}

static void leave_here(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_leave_perf(cpu);
	perf_counter_leave(cpu);
}

/* With no counter left no CPU can join, and one that goes offline leaves by itself. */
static void stop_sharing(struct work_struct *work)
{
	guard(mutex)(&sharing_mutex);
	scoped_guard(spinlock, &claim_lock) {
		if (!sharing || !is_unclaimed())
			return;
		WRITE_ONCE(sharing, false);
	}
	on_each_cpu_cond(has_joined, leave_here, NULL, true);
	perf_counter_pmu.share(false);
}

static void start_sharing(void)
{
	guard(mutex)(&sharing_mutex);
	if (sharing)
		return;

	perf_counter_pmu.share(true);
	/* Pairs with perf_counter_claim(). */
	smp_store_release(&sharing, true);
}

static DECLARE_DELAYED_WORK(stop_sharing_work, stop_sharing);

static bool any_thread_counts(void)
{
	struct perf_counter *counter;

	list_for_each_entry(counter, &thread_counters, hw.node)
		if (!READ_ONCE(counter->sample.ended))
			return true;
	return false;
}

static enum perf_counter_reason enlist(struct perf_counter *counter, bool on_thread)
{
	enum perf_counter_reason reason = 0;

	spin_lock(&claim_lock);
	if (on_thread && nr_sole_owners) {
		reason = PERF_COUNTER_REASON_SOLE_OWNER;
	} else if (counter->event.sole_owner && any_thread_counts()) {
		reason = PERF_COUNTER_REASON_PMU_IN_USE;
	} else if (nr_guests && !counter->event.exclude_guest) {
		reason = PERF_COUNTER_REASON_GUEST_HAS_PMU;
	} else {
		nr_sole_owners += counter->event.sole_owner;
		nr_seeing_guests += !counter->event.exclude_guest;
		list_add(&counter->hw.node, on_thread ? &thread_counters : &cpu_counters);
	}
	spin_unlock(&claim_lock);
	return reason;
}

int perf_counter_claim(struct perf_counter *counter, bool on_thread,
		       enum perf_counter_reason *why)
{
	enum perf_counter_reason reason = enlist(counter, on_thread);

	if (reason)
		return perf_counter_refuse(why, reason);

	/* Now that we are on a list, it cannot be cleared. Pairs with start_sharing(). */
	if (unlikely(!smp_load_acquire(&sharing)))
		start_sharing();
	return 0;
}

void perf_counter_unclaim(struct perf_counter *counter)
{
	spin_lock(&claim_lock);
	list_del(&counter->hw.node);
	nr_sole_owners -= counter->event.sole_owner;
	nr_seeing_guests -= !counter->event.exclude_guest;
	if (is_unclaimed())
		schedule_delayed_work(&stop_sharing_work, HZ);
	spin_unlock(&claim_lock);
}

/**
 * perf_counter_admit_guest - ask to make a guest that has the whole PMU while it runs
 *
 * Until perf_counter_dismiss_guest(), no counter that would count it can be opened.
 *
 * Return: 0, or -EBUSY if one is open already.
 */
int perf_counter_admit_guest(void)
{
	bool admitted;

	spin_lock(&claim_lock);
	admitted = !nr_seeing_guests;
	nr_guests += admitted;
	spin_unlock(&claim_lock);
	return admitted ? 0 : -EBUSY;
}
EXPORT_SYMBOL_GPL(perf_counter_admit_guest);

/**
 * perf_counter_dismiss_guest - say that such a guest is gone
 */
void perf_counter_dismiss_guest(void)
{
	spin_lock(&claim_lock);
	if (!WARN_ON_ONCE(!nr_guests))
		nr_guests--;
	spin_unlock(&claim_lock);
}
EXPORT_SYMBOL_GPL(perf_counter_dismiss_guest);
