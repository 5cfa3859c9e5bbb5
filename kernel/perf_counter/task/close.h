/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking a counter and all of its copies down.
 */
#ifndef _PERF_COUNTER_TASK_CLOSE_H
#define _PERF_COUNTER_TASK_CLOSE_H

#include "core/counter.h"

void perf_counter_close(struct perf_counter *counter);

#endif /* _PERF_COUNTER_TASK_CLOSE_H */
