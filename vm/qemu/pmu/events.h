/* SPDX-License-Identifier: GPL-2.0 */
/* The events that a counter can count, whatever their codes. */
#ifndef I386_PMU_EVENTS_H
#define I386_PMU_EVENTS_H

#include "sim/sim.h"

enum pmu_event {
	PMU_NOTHING,
	PMU_INSTRUCTIONS,
	PMU_BRANCHES,
	PMU_CONDITIONAL_BRANCHES,
	PMU_CLOCK,
	PMU_CYCLES,
	PMU_REF_CYCLES,
	PMU_CACHE_REFERENCES,
	PMU_CACHE_MISSES,
	PMU_BRANCH_MISSES,
	PMU_LOADS,
	PMU_STORES,
	PMU_DATA_ACCESSES,
	PMU_FETCHES,
	PMU_L1_LOAD_MISSES,
	PMU_L1_STORE_MISSES,
	PMU_L1_DATA_MISSES,
	PMU_L1_FETCH_MISSES,
	PMU_LL_LOADS,
	PMU_LL_STORES,
	PMU_LL_LOAD_MISSES,
	PMU_LL_STORE_MISSES,
	PMU_TLB_LOAD_MISSES,
	PMU_TLB_STORE_MISSES,
	PMU_TLB_DATA_MISSES,
	PMU_TLB_FETCH_MISSES,
	PMU_FRONT_END_STALLS,
	PMU_BACK_END_STALLS,

	/* The rest count slots, of which a cycle has several. */
	PMU_SLOTS,
	PMU_ISSUED_SLOTS,

	/* These four add up to PMU_SLOTS, and stand as in IA32_PERF_METRICS. */
	PMU_RETIRING_SLOTS,
	PMU_BAD_SPECULATION_SLOTS,
	PMU_FRONT_END_SLOTS,
	PMU_BACK_END_SLOTS,
	PMU_EVENTS
};

/* Events are reckoned in parts, of which this many make one. */
#define WHOLE		256

/* The parts of an event that each thing adds. A branch is an instruction too. */
struct pmu_weight {
	uint32_t insn;
	uint32_t branch;
	uint32_t conditional;
	uint32_t tick;
	uint32_t simulated[TIMING_EVENTS];
};

const struct pmu_weight *pmu_weight_of(enum pmu_event event, bool simulated);

#endif
