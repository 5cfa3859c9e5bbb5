// SPDX-License-Identifier: GPL-2.0
/*
 * Whether times can be told from the TSC, and so by user code too.
 */
#include <linux/clocksource.h>
#include <linux/perf_counter_pmu.h>
#include <linux/sched/clock.h>

#include <asm/cpufeature.h>
#include <asm/timer.h>
#include <asm/tsc.h>

/*
 * A guest's scheduler goes by the hypervisor's clock, which tells nothing of the TSC.
 * But a hypervisor calls that invariant only if it keeps the rate, across migration too.
 */
static bool tsc_is_steady(void)
{
	if (using_native_sched_clock())
		return sched_clock_stable();
	return boot_cpu_has(X86_FEATURE_CONSTANT_TSC) && boot_cpu_has(X86_FEATURE_NONSTOP_TSC) &&
	       !check_tsc_unstable();
}

bool arch_perf_counter_user_clock(struct perf_counter_user_clock *clock)
{
	if (!tsc_khz || !tsc_is_steady())
		return false;

	clocks_calc_mult_shift(&clock->mult, &clock->shift, tsc_khz, NSEC_PER_MSEC, 0);
	return true;
}
