/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Capturing a thread's user registers and stack.
 *
 * A sample only asks for that. The thread does it as task work, where it may
 * fault and be preempted, once for all samples since it last ran user code.
 */
#ifndef _PERF_COUNTER_SAMPLE_STACK_H
#define _PERF_COUNTER_SAMPLE_STACK_H

#include "core/counter.h"

bool perf_counter_can_capture(const struct perf_counter *counter);
void perf_counter_request_stack(struct perf_counter *counter);
void perf_counter_forget_stack(void);

#endif /* _PERF_COUNTER_SAMPLE_STACK_H */
