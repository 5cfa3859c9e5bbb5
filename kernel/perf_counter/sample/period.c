// SPDX-License-Identifier: GPL-2.0
#include <linux/math64.h>
#include <linux/random.h>

#include "buffer/page.h"
#include "hw/count.h"
#include "sample/output.h"
#include "sample/period.h"

/*
 * A thread that ends before its first period does is never sampled. With `stagger` it
 * starts at a random point of that period, so that each of its events is as likely to
 * be sampled as any other. The sample still stands for a whole period.
 */
void perf_counter_inherit_period(struct perf_counter_instance *copy,
				 const struct perf_counter_instance *from)
{
	const struct perf_counter *counter = copy->counter;
	u32 part;

	copy->period = READ_ONCE(counter->last_period) ?: READ_ONCE(from->period);
	copy->due = copy->period;
	if (!counter->event.stagger)
		return;

	part = get_random_u32();
	copy->due -= mul_u64_u32_shr(copy->period, part, 32);
	copy->period_began = -mul_u64_u32_shr(counter->interval, part, 32);
}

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

/* Move past all periods that have elapsed, and return how many they were. */
u64 perf_counter_skip_due(struct perf_counter_instance *inst)
{
	u64 periods;

	if (!is_due(inst))
		return 0;

	periods = div64_u64(inst->count - inst->due, inst->period) + 1;
	inst->due += periods * inst->period;
	inst->this_period = 0;
	return periods;
}

/* The same, and count them as lost samples. */
void perf_counter_lose_due(struct perf_counter_instance *inst)
{
	u64 first = perf_counter_this_period(inst);
	u64 periods = perf_counter_skip_due(inst);

	perf_counter_lose_samples(inst->counter, periods, first + (periods - 1) * inst->period);
}
