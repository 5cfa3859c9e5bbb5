/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hardware events: accepting one, and the interrupt of the PMU.
 */
#ifndef _PERF_COUNTER_SOURCE_PMU_H
#define _PERF_COUNTER_SOURCE_PMU_H

#include "core/counter.h"

int perf_counter_open_pmu(struct perf_counter *counter, bool on_thread,
			  enum perf_counter_reason *why);

#endif /* _PERF_COUNTER_SOURCE_PMU_H */
