/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Advancing the instances that count events one by one.
 */
#ifndef _PERF_COUNTER_SCHED_ADVANCE_H
#define _PERF_COUNTER_SCHED_ADVANCE_H

#include "core/context.h"
#include "sample/site.h"

void perf_counter_advance(struct perf_counter_context *ctx, enum perf_counter_source source,
			  u64 nr, unsigned long ip);
void perf_counter_advanced(struct perf_counter_instance *inst,
			   const struct perf_counter_site *site);

#endif /* _PERF_COUNTER_SCHED_ADVANCE_H */
