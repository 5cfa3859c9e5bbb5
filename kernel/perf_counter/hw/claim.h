/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine's hardware counters, and who keeps others from the PMU: sole owners,
 * and guests that have all of it.
 *
 * The back end shares the PMU from the first counter until a second after the last,
 * so that a program that opens and closes counters does not keep patching text.
 */
#ifndef _PERF_COUNTER_HW_CLAIM_H
#define _PERF_COUNTER_HW_CLAIM_H

#include "core/counter.h"

int perf_counter_claim(struct perf_counter *counter, bool on_thread,
		       enum perf_counter_reason *why);
void perf_counter_unclaim(struct perf_counter *counter);

#endif /* _PERF_COUNTER_HW_CLAIM_H */
