/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Static tracepoints as events. Each has one probe, however many counters.
 */
#ifndef _PERF_COUNTER_SOURCE_TRACEPOINT_H
#define _PERF_COUNTER_SOURCE_TRACEPOINT_H

#include "core/counter.h"

int perf_counter_open_tracepoint(struct perf_counter *counter, bool on_thread,
				 enum perf_counter_reason *why);
void perf_counter_close_tracepoint(struct perf_counter *counter);

#endif /* _PERF_COUNTER_SOURCE_TRACEPOINT_H */
