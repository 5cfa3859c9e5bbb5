/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holding the PMU, from the first hardware counter to the last, and sole owners.
 */
#ifndef _PERF_COUNTER_HW_CLAIM_H
#define _PERF_COUNTER_HW_CLAIM_H

#include "core/counter.h"

extern bool perf_counter_pmu_claimed;

int perf_counter_claim(struct perf_counter *counter, bool on_thread,
		       enum perf_counter_reason *why);
void perf_counter_unclaim(struct perf_counter *counter);

#endif /* _PERF_COUNTER_HW_CLAIM_H */
