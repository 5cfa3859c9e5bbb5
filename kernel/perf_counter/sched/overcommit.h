/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rule for overcommit = 0: all counters that could meet on a CPU, enabled or
 * not, must fit there at once.
 */
#ifndef _PERF_COUNTER_SCHED_OVERCOMMIT_H
#define _PERF_COUNTER_SCHED_OVERCOMMIT_H

#include "core/counter.h"

extern bool perf_counter_overcommit;

bool perf_counter_needs_turns(struct perf_counter *counter, const struct perf_counter *leaving);

#endif /* _PERF_COUNTER_SCHED_OVERCOMMIT_H */
