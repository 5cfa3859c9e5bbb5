// SPDX-License-Identifier: GPL-2.0
#include "hw/count.h"
#include "sched/advance.h"

/* Count @nr switches or migrations, which no mode excludes. */
void perf_counter_advance(struct perf_counter_context *ctx, enum perf_counter_source source,
			  u64 nr, unsigned long ip)
{
	struct perf_counter_site site = { .ip = ip };
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, source) {
		perf_counter_add_events(inst, nr);
		if (inst->sched.needs_slow_path)
			perf_counter_advanced(inst, &site);
	}
}
