// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "core/refuse.h"
#include "hw/claim.h"
#include "hw/peer.h"
#include "hw/regs.h"

/* Nests outside CPU hotplug and the mutex of any context. */
static DEFINE_MUTEX(claim_mutex);
static LIST_HEAD(thread_counters);
static LIST_HEAD(cpu_counters);
static unsigned int nr_sole_owners;
static bool sharing;		/* the back end is ready for CPUs to join the peer */

static bool is_unclaimed(void)
{
	return list_empty(&thread_counters) && list_empty(&cpu_counters);
}

static bool has_joined(int id, void *unused)
{
	return READ_ONCE(per_cpu(perf_counter_cpus, id).joined);
}

static void leave_here(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_leave_peer(cpu);
	perf_counter_leave(cpu);
}

/* With no counter left no CPU can join, and one that goes offline leaves by itself. */
static void stop_sharing(struct work_struct *work)
{
	guard(mutex)(&claim_mutex);
	if (!sharing || !is_unclaimed())
		return;

	on_each_cpu_cond(has_joined, leave_here, NULL, true);
	perf_counter_pmu.share(false);
	sharing = false;
}

static DECLARE_DELAYED_WORK(stop_sharing_work, stop_sharing);

static bool any_thread_counts(void)
{
	struct perf_counter *counter;

	list_for_each_entry(counter, &thread_counters, pmu_node)
		if (!test_bit(PENDING_ENDED, &counter->pending))
			return true;
	return false;
}

int perf_counter_claim(struct perf_counter *counter, bool on_thread,
		       enum perf_counter_reason *why)
{
	const struct perf_counter_hw_event *event = &counter->event;

	guard(mutex)(&claim_mutex);
	if (on_thread && nr_sole_owners)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_SOLE_OWNER);
	if (event->sole_owner && any_thread_counts())
		return perf_counter_refuse(why, PERF_COUNTER_REASON_PMU_IN_USE);

	if (!sharing && perf_counter_pmu.share(true))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_PMU_IN_USE);

	sharing = true;
	nr_sole_owners += event->sole_owner;
	list_add(&counter->pmu_node, on_thread ? &thread_counters : &cpu_counters);
	return 0;
}

void perf_counter_unclaim(struct perf_counter *counter)
{
	guard(mutex)(&claim_mutex);
	list_del(&counter->pmu_node);
	nr_sole_owners -= counter->event.sole_owner;
	if (is_unclaimed())
		schedule_delayed_work(&stop_sharing_work, HZ);
}
