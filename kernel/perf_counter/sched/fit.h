/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a group could ever be on the PMU. It must fit on every kind of core that
 * it is meant for, so that no count is quietly a part of the whole.
 */
#ifndef _PERF_COUNTER_SCHED_FIT_H
#define _PERF_COUNTER_SCHED_FIT_H

#include "core/counter.h"

int perf_counter_check_fit(struct perf_counter_instance *inst, struct perf_counter_instance *leader,
			   enum perf_counter_reason *why);

#endif /* _PERF_COUNTER_SCHED_FIT_H */
