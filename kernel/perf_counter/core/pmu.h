/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine's PMU, as its back end has described it. A slot is one of its
 * registers, and a set of slots is a mask.
 */
#ifndef _PERF_COUNTER_CORE_PMU_H
#define _PERF_COUNTER_CORE_PMU_H

#include <linux/jump_label.h>
#include <linux/perf_counter_pmu.h>
#include <linux/static_call.h>

#define ALL_SLOTS	GENMASK(PERF_COUNTER_MAX_SLOTS - 1, 0)

#define for_each_slot(slot, mask) \
	for (u32 __left = (mask); __left && (slot = __ffs(__left), true); __left &= __left - 1)

extern struct perf_counter_pmu perf_counter_pmu;
DECLARE_STATIC_CALL(perf_counter_pmu_run, *perf_counter_pmu.run);
DECLARE_STATIC_KEY_FALSE(perf_counter_pmu_may_restart);
DECLARE_STATIC_KEY_FALSE(perf_counter_pmu_has_transient);

/* For each kind of core, the slots that all such CPUs have. Hotplug may change them. */
extern u32 perf_counter_type_slots[PERF_COUNTER_MAX_CPU_TYPES];
extern unsigned long perf_counter_types_seen;	/* those that have been online */
extern unsigned int perf_counter_nr_reserved;	/* the setting reserve_percpu */

/*
 * What is left of a CPU's @slots for threads. General ones are reserved first, and
 * the highest setting means all, even where a kind of core has more.
 */
static inline u32 perf_counter_thread_slots(u32 slots)
{
	unsigned int nr = READ_ONCE(perf_counter_nr_reserved);

	if (nr && nr >= hweight32(perf_counter_pmu.slots))
		return 0;
	for (; nr && slots; nr--)
		slots &= ~BIT(__fls(slots));
	return slots;
}

unsigned int perf_counter_identify(u32 *slots);
enum perf_counter_reason perf_counter_encode(const struct perf_counter_hw_event *event,
					     unsigned int type, struct perf_counter_hw *hw);

#endif /* _PERF_COUNTER_CORE_PMU_H */
