// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>

#include "buffer/page.h"
#include "hw/count.h"
#include "sample/output.h"
#include "sample/period.h"

/* Drop the rest of this period, and overflow @length events from now. */
void perf_counter_begin_period(struct perf_counter_instance *inst, u64 length)
{
	inst->sample.this_period = perf_counter_clamp_period(inst, length);
	inst->sample.due = perf_counter_update(inst) + inst->sample.this_period;
	if (inst->source == SOURCE_PMU)
		perf_counter_pmu_rearm(inst);
	else if (inst->source == SOURCE_TIMER && inst->sched.state == STATE_ACTIVE)
		perf_counter_arm_clock(inst);
	if (inst->sched.state == STATE_ACTIVE)
		perf_counter_publish_count(inst);
}

void perf_counter_set_period(struct perf_counter_instance *inst, u64 period)
{
	inst->sample.period = perf_counter_clamp_period(inst, period);
	perf_counter_begin_period(inst, inst->sample.period);
}

/* The count and the running time of @inst are being moved by so much. The period goes on. */
void perf_counter_shift_period(struct perf_counter_instance *inst, u64 events, u64 time)
{
	inst->sample.due += events;
	inst->sample.period_began += time;
}

/* @inst is due. Make one period of all that have elapsed. */
void perf_counter_join_due(struct perf_counter_instance *inst)
{
	u64 more = div64_u64(inst->hw.count - inst->sample.due, inst->sample.period) *
		   inst->sample.period;

	inst->sample.this_period = perf_counter_this_period(inst) + more;
	inst->sample.due += more;
}

/* Move past all periods that have elapsed, and return how many they were. */
u64 perf_counter_skip_due(struct perf_counter_instance *inst)
{
	u64 periods;

	if (!is_due(inst))
		return 0;

	periods = div64_u64(inst->hw.count - inst->sample.due, inst->sample.period) + 1;
	inst->sample.due += periods * inst->sample.period;
	inst->sample.this_period = 0;
	return periods;
}

/* The same, and count them as lost samples. */
void perf_counter_lose_due(struct perf_counter_instance *inst)
{
	u64 first = perf_counter_this_period(inst);
	u64 periods = perf_counter_skip_due(inst);

	perf_counter_lose_samples(inst->counter, periods,
				  first + (periods - 1) * inst->sample.period);
}
