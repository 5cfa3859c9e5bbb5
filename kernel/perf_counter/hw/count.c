// SPDX-License-Identifier: GPL-2.0
#include "hw/count.h"

/* @inst is not active. Its counter may have been given another shared one. */
void perf_counter_pick_shared(struct perf_counter_instance *inst)
{
	inst->hw.shared = inst->counter->lifetime.shared->on_cpu[cpu_with(inst->ctx)->id];
}

static u64 shared_count(const struct perf_counter_instance *inst, u64 now)
{
	struct perf_counter_instance *shared = inst->hw.shared;

	if (shared->source == SOURCE_PMU && cpu_with(inst->ctx)->hw.regs_read)
		return shared->hw.count;
	return perf_counter_update_at(shared, now);
}

void perf_counter_start_follower(struct perf_counter_instance *inst, u64 now)
{
	inst->hw.prev = shared_count(inst, now);
}

void perf_counter_update_follower(struct perf_counter_instance *inst, u64 now)
{
	u64 count = shared_count(inst, now);

	inst->hw.count += count - inst->hw.prev;
	inst->hw.prev = count;
}

/* Take the reading that followers use until perf_counter_end_instant(), if that is not done. */
void perf_counter_begin_instant(struct perf_counter_cpu *cpu)
{
	struct perf_counter_instance *inst;

	if (cpu->hw.regs_read)
		return;

	for_each_active(inst, &cpu->ctx, SOURCE_PMU)
		perf_counter_pmu_update(inst);
	cpu->hw.regs_read = true;
}
