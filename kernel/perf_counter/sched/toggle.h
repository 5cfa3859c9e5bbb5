/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turning counters on and off at a program's request: by ioctl, by prctl, and at an exec.
 */
#ifndef _PERF_COUNTER_SCHED_TOGGLE_H
#define _PERF_COUNTER_SCHED_TOGGLE_H

#include "core/counter.h"

void perf_counter_set_enabled(struct perf_counter *counter, bool on);
int perf_counter_refresh(struct perf_counter *counter, int overflows);
void perf_counter_toggle_thread(bool on, bool (*is_forced)(const struct perf_counter *counter));
void perf_counter_enable_on_exec(struct perf_counter_context *ctx);

#endif /* _PERF_COUNTER_SCHED_TOGGLE_H */
