/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Advancing the instances that count events one by one.
 */
#ifndef _PERF_COUNTER_SCHED_ADVANCE_H
#define _PERF_COUNTER_SCHED_ADVANCE_H

#include "buffer/page.h"
#include "sched/group.h"

void perf_counter_advance(struct perf_counter_context *ctx, enum perf_counter_source source,
			  u64 nr, unsigned long ip);

/* A counter that samples or is mapped has just been advanced. */
static inline void perf_counter_advanced(struct perf_counter_instance *inst,
					 const struct perf_counter_site *site)
{
	perf_counter_publish_count(inst);
	if (is_due(inst))
		perf_counter_handle_due(inst, site);
}

#endif /* _PERF_COUNTER_SCHED_ADVANCE_H */
