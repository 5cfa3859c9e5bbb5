// SPDX-License-Identifier: GPL-2.0
/* What each event is made of, with and without the simulation. */
#include "qemu/osdep.h"
#include "events.h"

static const struct pmu_weight exact[] = {
	[PMU_INSTRUCTIONS]		= { .insn = WHOLE },
	[PMU_BRANCHES]			= { .branch = WHOLE },
	[PMU_CONDITIONAL_BRANCHES]	= { .conditional = WHOLE },
	[PMU_CLOCK]			= { .tick = WHOLE },
};

#define OF_CYCLES(parts)	{ .insn = (parts), .branch = (parts) }

/* These are chosen to differ from one another, so that a wrong event code shows. */
static const struct pmu_weight stand_ins[PMU_EVENTS] = {
	[PMU_CYCLES]			= OF_CYCLES(WHOLE),
	[PMU_REF_CYCLES]		= OF_CYCLES(WHOLE * 3 / 4),
	[PMU_CACHE_REFERENCES]		= { .insn = WHOLE / 16 },
	[PMU_CACHE_MISSES]		= { .insn = 1 },
	[PMU_BRANCH_MISSES]		= { .branch = WHOLE / 32 },
	[PMU_LOADS]			= { .insn = 64 },
	[PMU_STORES]			= { .insn = 32 },
	[PMU_DATA_ACCESSES]		= { .insn = 64 + 32 },
	[PMU_FETCHES]			= { .insn = 128 },
	[PMU_L1_LOAD_MISSES]		= { .insn = 12 },
	[PMU_L1_STORE_MISSES]		= { .insn = 10 },
	[PMU_L1_DATA_MISSES]		= { .insn = 12 + 10 },
	[PMU_L1_FETCH_MISSES]		= { .insn = 14 },
	[PMU_LL_LOADS]			= { .insn = 9 },
	[PMU_LL_STORES]			= { .insn = 8 },
	[PMU_LL_LOAD_MISSES]		= { .insn = 3 },
	[PMU_LL_STORE_MISSES]		= { .insn = 2 },
	[PMU_TLB_LOAD_MISSES]		= { .insn = 6 },
	[PMU_TLB_STORE_MISSES]		= { .insn = 5 },
	[PMU_TLB_DATA_MISSES]		= { .insn = 6 + 5 },
	[PMU_TLB_FETCH_MISSES]		= { .insn = 7 },
	[PMU_FRONT_END_STALLS]		= OF_CYCLES(WHOLE * 3 / 16),
	[PMU_BACK_END_STALLS]		= OF_CYCLES(WHOLE / 4),
	[PMU_SLOTS]			= OF_CYCLES(WHOLE),
	[PMU_ISSUED_SLOTS]		= OF_CYCLES(WHOLE / 2 + WHOLE / 16),
	[PMU_RETIRING_SLOTS]		= OF_CYCLES(WHOLE / 2),
	[PMU_BAD_SPECULATION_SLOTS]	= OF_CYCLES(WHOLE / 16),
	[PMU_FRONT_END_SLOTS]		= OF_CYCLES(WHOLE * 3 / 16),
	[PMU_BACK_END_SLOTS]		= OF_CYCLES(WHOLE / 4),
};

#define EACH(event)		.simulated[event] = WHOLE
#define EACH_DATA(event)	EACH((event) + TIMING_LOAD), EACH((event) + TIMING_STORE)

/* What cycles are spent on, with @one parts for each of them */
#define SPENT(one, event)	.simulated[event] = (one) / TICKS_PER_CYCLE
#define WORK(one)		SPENT(one, EVENT_ISSUE_TICKS)
#define RECOVERY(one)		SPENT(one, EVENT_RECOVERY_TICKS)
#define FRONT_END(one)		SPENT(one, EVENT_FETCH_TICKS)
#define BACK_END(one)		SPENT(one, EVENT_STALL_TICKS)
#define CYCLES(one)		WORK(one), RECOVERY(one), FRONT_END(one), BACK_END(one)

static const struct pmu_weight simulations[PMU_EVENTS] = {
	[PMU_CYCLES]			= { CYCLES(WHOLE) },
	[PMU_REF_CYCLES]		= { CYCLES(WHOLE * 3 / 4) },
	[PMU_CACHE_REFERENCES]		= { EACH(EVENT_L1_MISSES + TIMING_FETCH),
					    EACH_DATA(EVENT_L1_MISSES) },
	[PMU_CACHE_MISSES]		= { EACH(EVENT_LL_MISSES + TIMING_FETCH),
					    EACH_DATA(EVENT_LL_MISSES) },
	[PMU_BRANCH_MISSES]		= { EACH(EVENT_MISPREDICTIONS) },
	[PMU_LOADS]			= { EACH(EVENT_LOADS) },
	[PMU_STORES]			= { EACH(EVENT_STORES) },
	[PMU_DATA_ACCESSES]		= { EACH(EVENT_LOADS), EACH(EVENT_STORES) },
	[PMU_FETCHES]			= { .insn = WHOLE },
	[PMU_L1_LOAD_MISSES]		= { EACH(EVENT_L1_MISSES + TIMING_LOAD) },
	[PMU_L1_STORE_MISSES]		= { EACH(EVENT_L1_MISSES + TIMING_STORE) },
	[PMU_L1_DATA_MISSES]		= { EACH_DATA(EVENT_L1_MISSES) },
	[PMU_L1_FETCH_MISSES]		= { EACH(EVENT_L1_MISSES + TIMING_FETCH) },
	[PMU_LL_LOADS]			= { EACH(EVENT_L1_MISSES + TIMING_LOAD) },
	[PMU_LL_STORES]			= { EACH(EVENT_L1_MISSES + TIMING_STORE) },
	[PMU_LL_LOAD_MISSES]		= { EACH(EVENT_LL_MISSES + TIMING_LOAD) },
	[PMU_LL_STORE_MISSES]		= { EACH(EVENT_LL_MISSES + TIMING_STORE) },
	[PMU_TLB_LOAD_MISSES]		= { EACH(EVENT_TLB_MISSES + TIMING_LOAD) },
	[PMU_TLB_STORE_MISSES]		= { EACH(EVENT_TLB_MISSES + TIMING_STORE) },
	[PMU_TLB_DATA_MISSES]		= { EACH_DATA(EVENT_TLB_MISSES) },
	[PMU_TLB_FETCH_MISSES]		= { EACH(EVENT_TLB_MISSES + TIMING_FETCH) },
	[PMU_FRONT_END_STALLS]		= { FRONT_END(WHOLE) },
	[PMU_BACK_END_STALLS]		= { BACK_END(WHOLE) },
	[PMU_SLOTS]			= { CYCLES(WHOLE) },
	[PMU_ISSUED_SLOTS]		= { WORK(WHOLE), RECOVERY(WHOLE) },
	[PMU_RETIRING_SLOTS]		= { WORK(WHOLE) },
	[PMU_BAD_SPECULATION_SLOTS]	= { RECOVERY(WHOLE) },
	[PMU_FRONT_END_SLOTS]		= { FRONT_END(WHOLE) },
	[PMU_BACK_END_SLOTS]		= { BACK_END(WHOLE) },
};

const struct pmu_weight *pmu_weight_of(enum pmu_event event, bool simulated)
{
	if (event < ARRAY_SIZE(exact))
		return &exact[event];
	return simulated ? &simulations[event] : &stand_ins[event];
}
