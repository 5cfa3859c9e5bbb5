// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "core/refuse.h"
#include "hw/claim.h"
#include "hw/regs.h"

/* Nests outside CPU hotplug and the mutex of any context. */
static DEFINE_MUTEX(claim_mutex);
static LIST_HEAD(thread_counters);
static LIST_HEAD(cpu_counters);
static unsigned int nr_sole_owners, nr_nmi_users;

/* Changes under claim_mutex and cpus_read_lock(). */
bool perf_counter_pmu_claimed;

static void reset_here(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_pmu_reset(cpu, perf_counter_pmu_claimed);
	perf_counter_leave(cpu);
}

static void set_claimed(bool claimed)
{
	cpus_read_lock();
	perf_counter_pmu_claimed = claimed;
	on_each_cpu(reset_here, NULL, true);
	cpus_read_unlock();
}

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

	if (!perf_counter_pmu_claimed) {
		if (perf_counter_pmu.claim())
			return perf_counter_refuse(why, PERF_COUNTER_REASON_PMU_IN_USE);
		set_claimed(true);
		perf_counter_pmu.expose(true);
	}
	if (event->nmi && !nr_nmi_users++)
		perf_counter_pmu.listen_nmi(true);
	nr_sole_owners += event->sole_owner;
	list_add(&counter->pmu_node, on_thread ? &thread_counters : &cpu_counters);
	return 0;
}

void perf_counter_unclaim(struct perf_counter *counter)
{
	guard(mutex)(&claim_mutex);
	list_del(&counter->pmu_node);
	nr_sole_owners -= counter->event.sole_owner;
	if (counter->event.nmi && !--nr_nmi_users)
		perf_counter_pmu.listen_nmi(false);
	if (list_empty(&thread_counters) && list_empty(&cpu_counters)) {
		perf_counter_pmu.expose(false);
		set_claimed(false);
		perf_counter_pmu.release();
	}
}
