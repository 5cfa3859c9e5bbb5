// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler's tick, for the sake of sampling by frequency.
 */
#include <linux/perf_counter.h>

#include "sample/frequency.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_frequencies, HZ);

void __perf_counter_tick(void)
{
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;

	if (!perf_counter_hook_is_used(HOOK_TICK))
		return;

	cpu = perf_counter_enter();
	for_each_loaded(ctx, cpu)
		perf_counter_shorten_periods(ctx);
	perf_counter_leave(cpu);
}
