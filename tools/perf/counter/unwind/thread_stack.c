// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "unwind/thread_stack.h"
#include "util/util.h"

static struct perf_counter_stack_image *image_of(struct thread_stack *stack)
{
	if (!stack->image)
		stack->image = allocated(perf_counter_stack_image_new());
	return stack->image;
}

int thread_stack_write(struct thread_stack *stack, const struct perf_counter_stack_event *record)
{
	int result = perf_counter_stack_image_write(image_of(stack), record);

	if (!result)
		stack->memory.changed_end = MAX(stack->memory.changed_end, record->address +
						record->header.size - sizeof(*record));
	return result;
}

int thread_stack_read(struct thread_stack *stack, const struct perf_counter_state_event *record,
		      struct user_state *state)
{
	struct perf_counter_stack stacks[ARRAY_SIZE(state->stacks)];
	int result = perf_counter_stack_image_read_all(image_of(stack), record, stacks);

	if (result)
		return result;
	*state = (struct user_state){ .is_32bit = record->header.flags & PERF_COUNTER_FLAG_32BIT };
	memcpy(state->regs, record->regs, sizeof(state->regs));
	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++)
		state->stacks[i] = (struct stack_copy){ stacks[i].start, stacks[i].size,
							stacks[i].bytes };
	return 0;
}

void thread_stack_free(struct thread_stack *stack)
{
	perf_counter_stack_image_free(stack->image);
	unwind_memory_free(&stack->memory);
	*stack = (struct thread_stack){};
}
