// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <linux/math64.h>
#include <linux/random.h>

#include "buffer/page.h"
#include "hw/count.h"
#include "sample/output.h"
#include "sample/period.h"

/* It follows from the count at the period's @end, so that a long wait can look ahead. */
static u32 how_early(const struct perf_counter_instance *inst, u64 end)
{
	return jhash_2words(lower_32_bits(end), upper_32_bits(end), inst->sample.seed);
}

static u64 part_of_period(const struct perf_counter_instance *inst, u32 part)
{
	return mul_u64_u32_shr(inst->sample.period, part, 32);
}

/* Of the period that is so many @periods after this one, for a clock with jitter. */
static u64 end_of_period(const struct perf_counter_instance *inst, u64 periods)
{
	return inst->sample.due + part_of_period(inst, inst->sample.early) +
	       periods * inst->sample.period;
}

void perf_counter_advance_with_jitter(struct perf_counter_instance *inst, u64 periods)
{
	u64 end = end_of_period(inst, periods);

	if (!periods)
		return;
	inst->sample.early = how_early(inst, end);
	inst->sample.due = end - part_of_period(inst, inst->sample.early);
}

/* @inst is new, and has its period. */
void perf_counter_begin_first_period(struct perf_counter_instance *inst)
{
	inst->sample.due = 0;
	if (perf_counter_has_jitter(inst))
		inst->sample.seed = get_random_u32();
	perf_counter_advance(inst, 1);
	inst->sample.state = SAMPLING_ON;
}

/* Drop the rest of this period, and overflow @length events from now. */
void perf_counter_begin_period(struct perf_counter_instance *inst, u64 length)
{
	inst->sample.this_period = perf_counter_clamp_period(inst, length);
	inst->sample.due = perf_counter_update(inst) + inst->sample.this_period;
	if (perf_counter_has_jitter(inst))
		inst->sample.early = 0;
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
	if (inst->counter->sample.interval)
		inst->sample.period_began += time;
}

/* @inst is due. So many later overflows are too. */
static u64 more_due(const struct perf_counter_instance *inst)
{
	u64 begun, end;

	if (!perf_counter_has_jitter(inst))
		return div64_u64(inst->hw.count - inst->sample.due, inst->sample.period);

	begun = div64_u64(inst->hw.count - end_of_period(inst, -1), inst->sample.period);
	end = end_of_period(inst, begun);
	return begun - (begun && end - inst->hw.count > part_of_period(inst, how_early(inst, end)));
}

/* @inst is due. Make one period of all that have elapsed. */
void perf_counter_join_due(struct perf_counter_instance *inst)
{
	u64 more = more_due(inst);

	inst->sample.this_period = perf_counter_this_period(inst) + more * inst->sample.period;
	perf_counter_advance(inst, more);
}

/* Move past all periods that have elapsed, and return how many they were. */
u64 perf_counter_skip_due(struct perf_counter_instance *inst)
{
	u64 periods;

	if (!is_due(inst))
		return 0;

	periods = more_due(inst) + 1;
	perf_counter_advance(inst, periods);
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
