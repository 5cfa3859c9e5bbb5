// SPDX-License-Identifier: GPL-2.0
#include <linux/cache.h>
#include <linux/init.h>

#include "core/pmu.h"

struct perf_counter_pmu perf_counter_pmu __ro_after_init = { .name = "none" };
unsigned int perf_counter_pmu_shift __ro_after_init;
DEFINE_STATIC_CALL_NULL(perf_counter_pmu_run, *perf_counter_pmu.run);

/**
 * perf_counter_register_pmu - tell the core of the machine's PMU
 * @pmu: the back end, which is copied
 */
void __init perf_counter_register_pmu(const struct perf_counter_pmu *pmu)
{
	perf_counter_pmu = *pmu;
	perf_counter_pmu_shift = 64 - pmu->width;
	static_call_update(perf_counter_pmu_run, pmu->run);
}
