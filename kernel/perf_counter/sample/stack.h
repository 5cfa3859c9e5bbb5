/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Capturing a thread's user registers and stack.
 *
 * A sample only asks for that. The thread does it as task work, where it may
 * fault and be preempted, once for all samples since it last ran user code. The
 * request stands until the capture is complete, so no sample of that asks for another.
 */
#ifndef _PERF_COUNTER_SAMPLE_STACK_H
#define _PERF_COUNTER_SAMPLE_STACK_H

#include "core/counter.h"

/* A request that stands is queued as task work, until the thread begins to serve it. */
static inline bool perf_counter_is_capturing(const struct task_struct *task)
{
	return task->perf_counter_stack_for && !task->perf_counter_stack_work.func;
}

bool perf_counter_can_capture(const struct perf_counter *counter);
void perf_counter_request_stack(struct perf_counter *counter);
void perf_counter_forget_stack(void);

/* Steps that sample/remote.h takes too */
unsigned long perf_counter_stack_end(struct task_struct *task, struct mm_struct *mm,
				     unsigned long sp, unsigned long *most);
bool perf_counter_has_room_for_stack(const struct perf_counter *counter, size_t size);
bool perf_counter_write_stack_record(const struct perf_counter *counter,
				     const struct perf_counter_event_header *record,
				     const void *data, unsigned int size, bool *notify);

#endif /* _PERF_COUNTER_SAMPLE_STACK_H */
