// SPDX-License-Identifier: GPL-2.0
/*
 * Holding the PMU, from the first hardware counter to the last, and sole owners.
 */
#include <linux/cpu.h>

#include "pmu.h"

/* Nests outside CPU hotplug and the mutex of any context. */
static DEFINE_MUTEX(claim_mutex);
static LIST_HEAD(thread_descs);
static LIST_HEAD(cpu_descs);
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

static int encode(const struct perf_counter_hw_event *event, struct perf_counter_hw *hw)
{
	bool generic = !(event->config & PERF_COUNTER_RAW_FLAG);

	if (generic && event->config >= PERF_COUNTER_HW_MAX)
		return -ENOENT;
	if (!perf_counter_pmu.slots)
		return -ENODEV;
	if (generic && !(perf_counter_pmu.events & BIT(event->config)))
		return -ENOENT;

	return perf_counter_pmu.encode(event, hw) ?: hw->slots ? 0 : -ENOENT;
}

static bool any_thread_counts(void)
{
	struct perf_counter_desc *desc;

	list_for_each_entry(desc, &thread_descs, pmu_node)
		if (!test_bit(NEWS_ENDED, &desc->news))
			return true;
	return false;
}

int perf_counter_get_pmu(struct perf_counter_desc *desc, bool on_thread)
{
	const struct perf_counter_hw_event *event = &desc->event;
	int err = encode(event, &desc->hw);

	if (err)
		return err;

	guard(mutex)(&claim_mutex);
	if (on_thread ? nr_sole_owners : event->sole_owner && any_thread_counts())
		return -EBUSY;

	if (!perf_counter_pmu_claimed) {
		err = perf_counter_pmu.claim();
		if (err)
			return err;
		set_claimed(true);
		perf_counter_pmu.expose(true);
	}
	if (event->nmi && !nr_nmi_users++)
		perf_counter_pmu.listen_nmi(true);
	nr_sole_owners += event->sole_owner;
	list_add(&desc->pmu_node, on_thread ? &thread_descs : &cpu_descs);
	return 0;
}

void perf_counter_put_pmu(struct perf_counter_desc *desc)
{
	guard(mutex)(&claim_mutex);
	list_del(&desc->pmu_node);
	nr_sole_owners -= desc->event.sole_owner;
	if (desc->event.nmi && !--nr_nmi_users)
		perf_counter_pmu.listen_nmi(false);
	if (list_empty(&thread_descs) && list_empty(&cpu_descs)) {
		perf_counter_pmu.expose(false);
		set_claimed(false);
		perf_counter_pmu.release();
	}
}
