// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "hw/count.h"
#include "sample/period.h"

/* Drop the rest of this period, and overflow @length events from now. */
void perf_counter_begin_period(struct perf_counter_instance *inst, u64 length)
{
	inst->this_period = perf_counter_clamp_period(inst, length);
	inst->due = perf_counter_update(inst) + inst->this_period;
	if (inst->source == SOURCE_PMU)
		perf_counter_pmu_rearm(inst);
	else if (inst->source == SOURCE_TIMER && inst->state == STATE_ACTIVE)
		perf_counter_arm_clock(inst);
	if (inst->state == STATE_ACTIVE)
		perf_counter_publish_count(inst);
}
