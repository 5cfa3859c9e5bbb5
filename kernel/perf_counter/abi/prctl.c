// SPDX-License-Identifier: GPL-2.0
/*
 * The prctl, by which a thread turns all counters that are on it off and on.
 */
#include "abi/access.h"
#include "sched/toggle.h"

void __perf_counter_prctl(bool enable)
{
	perf_counter_toggle_thread(enable, perf_counter_is_forced);
}
