/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's stack, as perf_counter's records build it up, and the chain that it last had. */
#ifndef UNWIND_THREAD_STACK_H
#define UNWIND_THREAD_STACK_H

#include <perf_counter/ring.h>

#include "unwind/unwind.h"

/* Zeroed, it is empty. */
struct thread_stack {
	struct perf_counter_stack_image *image;
	struct unwind_memory memory;
	struct user_chain chain;
};

/* These return 0, or a negative errno value if the record is malformed or memory is short. */
int thread_stack_write(struct thread_stack *stack, const struct perf_counter_stack_event *record);

/* Sets the registers and stacks of @state, which last until the next call, and zeroes the rest. */
int thread_stack_read(struct thread_stack *stack, const struct perf_counter_state_event *record,
		      struct user_state *state);
void thread_stack_free(struct thread_stack *stack);

#endif /* UNWIND_THREAD_STACK_H */
