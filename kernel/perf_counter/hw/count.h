/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The present count of an instance, whatever its source. For its owner.
 *
 * A follower has no register and no hook. While it is active, it adds to its count
 * what another instance on its CPU does, so any number of them can share that one.
 *
 * When some followers stop and others start at one instant, they all take the same
 * reading of each register. Otherwise what the kernel does in between would be in
 * the count of neither.
 */
#ifndef _PERF_COUNTER_HW_COUNT_H
#define _PERF_COUNTER_HW_COUNT_H

#include "hw/clock.h"
#include "hw/regs.h"

void perf_counter_pick_shared(struct perf_counter_instance *inst);
void perf_counter_start_follower(struct perf_counter_instance *inst, u64 now);
void perf_counter_update_follower(struct perf_counter_instance *inst, u64 now);
void perf_counter_begin_instant(struct perf_counter_cpu *cpu);

static inline void perf_counter_end_instant(struct perf_counter_cpu *cpu)
{
	cpu->hw.regs_read = false;
}

/* Bring inst->hw.count up to the present, which is @now, whatever its source. */
static inline u64 perf_counter_update_at(struct perf_counter_instance *inst, u64 now)
{
	if (likely(inst->sched.state == STATE_ACTIVE)) {
		if (likely(inst->source == SOURCE_PMU)) {
			if (likely(inst->ctx->sched.cpu))
				perf_counter_pmu_update(inst);
		} else if (is_clock(inst)) {
			perf_counter_update_clock(inst, now);
		} else if (unlikely(inst->source == SOURCE_SHARED)) {
			perf_counter_update_follower(inst, now);
		}
	}
	return inst->hw.count;
}

/* The same for any but a follower. */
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
