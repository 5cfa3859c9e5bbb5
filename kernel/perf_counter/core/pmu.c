// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/init.h>

#include "core/pmu.h"

struct perf_counter_pmu perf_counter_pmu __ro_after_init ____cacheline_aligned = { .name = "none" };
DEFINE_STATIC_CALL_NULL(perf_counter_pmu_run, *perf_counter_pmu.run);
DEFINE_STATIC_KEY_FALSE(perf_counter_pmu_may_restart);
DEFINE_STATIC_KEY_FALSE(perf_counter_pmu_has_transient);

u32 perf_counter_type_slots[PERF_COUNTER_MAX_CPU_TYPES] __read_mostly;
unsigned long perf_counter_types_seen __read_mostly;
unsigned int perf_counter_nr_reserved __read_mostly;

/**
 * perf_counter_register_pmu - tell the core of the machine's PMU
 * @pmu: the back end, which is copied
 */
void __init perf_counter_register_pmu(const struct perf_counter_pmu *pmu)
{
	unsigned int type;

	perf_counter_pmu = *pmu;
	perf_counter_pmu.shift = 64 - pmu->width;
	static_call_update(perf_counter_pmu_run, pmu->run);
	if (pmu->may_restart)
		static_branch_enable(&perf_counter_pmu_may_restart);
	if (pmu->transient)
		static_branch_enable(&perf_counter_pmu_has_transient);
	for (type = 0; type < pmu->nr_cpu_types; type++)
		perf_counter_type_slots[type] = pmu->slots;
}

/* Return the kind of this CPU, which is coming online, and give its slots. */
unsigned int perf_counter_identify(u32 *slots)
{
	unsigned int type = 0;
	u32 others;

	*slots = perf_counter_pmu.slots;
	if (perf_counter_pmu.identify)
		type = perf_counter_pmu.identify(slots);

	others = test_and_set_bit(type, &perf_counter_types_seen) ? perf_counter_type_slots[type] :
								    ALL_SLOTS;
	WRITE_ONCE(perf_counter_type_slots[type], *slots & others);
	return type;
}

/* Fill in @hw. If this kind of core cannot count @event, @hw has no slots and says why. */
enum perf_counter_reason perf_counter_encode(const struct perf_counter_hw_event *event,
					     unsigned int type, struct perf_counter_hw *hw)
{
	enum perf_counter_reason reason;

	*hw = (struct perf_counter_hw){ };
	reason = perf_counter_pmu.encode(event, type, hw);
	if (!reason && !(hw->slots & READ_ONCE(perf_counter_type_slots[type])))
		reason = PERF_COUNTER_REASON_NOT_ON_THIS_CPU;
	if (reason)
		*hw = (struct perf_counter_hw){ .refusal = reason };
	return reason;
}
