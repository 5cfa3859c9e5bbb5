/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sources of events, as rows of one table. To add one, give it a name in
 * &enum perf_counter_source and a row here, and have its hook advance the
 * instances on that list of the loaded contexts.
 */
#ifndef _PERF_COUNTER_SOURCE_SOURCE_H
#define _PERF_COUNTER_SOURCE_SOURCE_H

#include "core/counter.h"

int perf_counter_open_source(struct perf_counter *counter, bool on_thread,
			     enum perf_counter_reason *why);
void perf_counter_close_source(struct perf_counter *counter);

#endif /* _PERF_COUNTER_SOURCE_SOURCE_H */
