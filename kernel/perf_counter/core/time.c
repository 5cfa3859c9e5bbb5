// SPDX-License-Identifier: GPL-2.0
#include <linux/once.h>

#include "core/time.h"

DEFINE_STATIC_KEY_FALSE(perf_counter_time_is_cycles);
struct perf_counter_user_clock perf_counter_time_scale __read_mostly;

static void choose_clock(void)
{
	if (arch_perf_counter_user_clock(&perf_counter_time_scale))
		static_branch_enable(&perf_counter_time_is_cycles);
}

/* Before the first counter is made. At boot the scheduler's clock is still on trial. */
void perf_counter_choose_clock(void)
{
	DO_ONCE_SLEEPABLE(choose_clock);
}
