/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Overflows: from a count that has reached its due to a sample and a
 * notification.
 *
 * Every period that elapses ends as a sample or in the count of lost ones. The
 * next is due one period after the last was, however late that was noticed.
 *
 * This layer cannot stop an instance. When an overflow uses up an allowance, it
 * marks it as spent and returns true. The caller then turns the instance off, and
 * calls perf_counter_end_allowance(); sched/group.h does both.
 */
#ifndef _PERF_COUNTER_SAMPLE_OVERFLOW_H
#define _PERF_COUNTER_SAMPLE_OVERFLOW_H

#include "core/counter.h"
#include "core/cpu.h"
#include "sample/site.h"

/* Add @overflows to the allowance, unless the sum is too large. For the owner. */
static inline bool perf_counter_allow(struct perf_counter *counter, int overflows)
{
	if (overflows > INT_MAX - counter->sample.allowance)
		return false;
	counter->sample.allowance += overflows;
	return true;
}

/* @ctx has been loaded. Must its switches be looked at for samples that were put off? */
static inline bool perf_counter_take_overdue(struct perf_counter_context *ctx)
{
	if (likely(!ctx->sample.overdue))
		return false;

	ctx->sample.overdue = false;
	return true;
}

bool __must_check perf_counter_overflow(struct perf_counter_instance *inst,
					const struct perf_counter_site *site);
bool __must_check perf_counter_overflow_away(struct perf_counter_instance *inst,
					     const struct perf_counter_site *site);
bool perf_counter_skip_user_mode(struct perf_counter_instance *inst,
				 const struct perf_counter_site *site);
bool __must_check perf_counter_flush_overflows(struct perf_counter_instance *inst);
void perf_counter_end_allowance(struct perf_counter_instance *inst);
void perf_counter_drop_overflows(struct perf_counter_instance *inst);

#endif /* _PERF_COUNTER_SAMPLE_OVERFLOW_H */
