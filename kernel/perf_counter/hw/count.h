/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The present count of an instance, whatever its source. For its owner.
 */
#ifndef _PERF_COUNTER_HW_COUNT_H
#define _PERF_COUNTER_HW_COUNT_H

#include "hw/clock.h"
#include "hw/regs.h"

/* Bring inst->hw.count up to the present, which is @now, whatever its source. */
static inline u64 perf_counter_update_at(struct perf_counter_instance *inst, u64 now)
{
	if (likely(inst->sched.state == STATE_ACTIVE)) {
		if (likely(inst->source == SOURCE_PMU)) {
			if (likely(inst->ctx->sched.cpu))
				perf_counter_pmu_update(inst);
		} else if (is_clock(inst)) {
			perf_counter_update_clock(inst, now);
		}
	}
	return inst->hw.count;
}

static inline u64 perf_counter_update(struct perf_counter_instance *inst)
{
	return perf_counter_update_at(inst, unlikely(is_clock(inst)) ?
				      perf_counter_now(inst->ctx) : 0);
}

static inline void perf_counter_add_events(struct perf_counter_instance *inst, u64 nr)
{
	inst->hw.count += nr;
}

#endif /* _PERF_COUNTER_HW_COUNT_H */
