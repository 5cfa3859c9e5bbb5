/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine's PMU, as its back end has described it. A slot is one of its
 * registers, and a set of slots is a mask.
 */
#ifndef _PERF_COUNTER_CORE_PMU_H
#define _PERF_COUNTER_CORE_PMU_H

#include <linux/perf_counter_pmu.h>
#include <linux/static_call.h>

#define ALL_SLOTS	GENMASK(PERF_COUNTER_MAX_SLOTS - 1, 0)

#define for_each_slot(slot, mask) \
	for (u32 __left = (mask); __left && (slot = __ffs(__left), true); __left &= __left - 1)

extern struct perf_counter_pmu perf_counter_pmu;
extern unsigned int perf_counter_pmu_shift;	/* 64 - width */
DECLARE_STATIC_CALL(perf_counter_pmu_run, *perf_counter_pmu.run);

#endif /* _PERF_COUNTER_CORE_PMU_H */
