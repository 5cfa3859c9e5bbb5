// SPDX-License-Identifier: GPL-2.0
/*
 * How user code tells the scheduler's time from the TSC.
 */
#include <linux/perf_counter_pmu.h>
#include <linux/sched/clock.h>

#include <asm/timer.h>

bool arch_perf_counter_user_clock(struct perf_counter_user_clock *clock)
{
	struct cyc2ns_data data;

	if (!using_native_sched_clock() || !sched_clock_stable())
		return false;

	cyc2ns_read_begin(&data);
	clock->mult = data.cyc2ns_mul;
	clock->shift = data.cyc2ns_shift;
	cyc2ns_read_end();
	return true;
}
