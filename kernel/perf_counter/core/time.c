// SPDX-License-Identifier: GPL-2.0
#include <linux/once.h>
#include <linux/perf_counter_pmu.h>

#include "core/time.h"

DEFINE_STATIC_KEY_FALSE(perf_counter_time_is_cycles);
u32 perf_counter_time_mult __read_mostly;

static void choose_clock(void)
{
	struct perf_counter_user_clock clock;
	u64 mult;

	if (!arch_perf_counter_user_clock(&clock))
		return;

	mult = (u64)clock.mult << TIME_SHIFT >> clock.shift;
	if (mult <= U32_MAX) {
		perf_counter_time_mult = mult;
		static_branch_enable(&perf_counter_time_is_cycles);
	}
}

/* Before the first counter is made. At boot the scheduler's clock is still on trial. */
void perf_counter_choose_clock(void)
{
	DO_ONCE_SLEEPABLE(choose_clock);
}
