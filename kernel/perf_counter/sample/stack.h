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

/* Steps that sample/remote.h takes too */
void perf_counter_begin_state(struct perf_counter_state_event *state,
			      const struct perf_counter *counter, struct task_struct *task,
			      struct pt_regs *regs);
bool perf_counter_has_room_for_stack(const struct perf_counter *counter, size_t size);
bool perf_counter_write_stack_record(const struct perf_counter *counter,
				     const struct perf_counter_event_header *record,
				     const void *data, unsigned int size, bool *notify);

/* Fill in the start of a record with @size bytes of the stack that @state will describe. */
static inline void perf_counter_begin_piece(struct perf_counter_stack_event *record,
					    const struct perf_counter_state_event *state,
					    unsigned long address, unsigned int size)
{
	record->header = (struct perf_counter_event_header){
		.type = PERF_COUNTER_EVENT_USER_STACK,
		.size = sizeof(*record) + size,
	};
	record->pid = state->pid;
	record->tid = state->tid;
	record->address = address;
}

#endif /* _PERF_COUNTER_SAMPLE_STACK_H */
