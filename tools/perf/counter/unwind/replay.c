// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "perf_data/translate.h"
#include "unwind/replay.h"
#include "unwind/thread_stack.h"
#include "util/util.h"

static struct thread_stack *stack_of(struct replay *replay, uint32_t tid)
{
	struct thread_stack *stack = hash_find(&replay->threads, tid, 0);

	if (!stack) {
		stack = xcalloc(1, sizeof(*stack));
		hash_insert(&replay->threads, tid, 0, stack);
	}
	return stack;
}

static void free_stack(void *stack)
{
	thread_stack_free(stack);
	free(stack);
}

static void end_thread(struct replay *replay, uint32_t tid)
{
	struct thread_stack *stack = hash_find(&replay->threads, tid, 0);

	if (stack) {
		hash_remove(&replay->threads, tid, 0);
		free_stack(stack);
	}
}

static bool on_stack(struct replay *replay, const struct perf_counter_stack_event *record)
{
	const struct perf_counter_state_event *ending = (const void *)record;
	struct thread_stack *stack = stack_of(replay, record->tid);
	struct user_state state;

	if (record->header.type == PERF_COUNTER_EVENT_USER_STACK)
		return !thread_stack_write(stack, record);

	stack->chain.nr = 0;
	if (thread_stack_read(stack, ending, &state))
		return false;
	if (!replay->unwinder)
		replay->unwinder = unwinder_new(&replay->machine->objects);
	stack->chain = unwind(replay->unwinder, machine_space(replay->machine, record->pid), &state,
			      &stack->memory);
	replay->nr_without_goroutine += stack->chain.lacks_goroutine;
	return true;
}

static const struct perf_event_header *on_sample(struct replay *replay,
						 const struct our_sample *sample)
{
	const struct thread_stack *stack;

	if (!(sample->header.misc & SAMPLE_CHAIN_PENDING) || sample->header.size < sizeof(*sample))
		return &sample->header;
	stack = hash_find(&replay->threads, sample->tid, 0);
	if (stack && stack->chain.nr && complete_sample(&replay->sample, sample, &stack->chain))
		return (const void *)replay->sample.data;
	return &sample->header;
}

const struct perf_event_header *replay_take(struct replay *replay,
					    const struct perf_event_header *record)
{
	const struct perf_counter_stack_event *stack;

	if (record->type == PERF_RECORD_SAMPLE)
		return on_sample(replay, (const void *)record);
	if (is_spooled_stack(record)) {
		stack = spooled_stack(record);
		replay->malformed += !stack || !on_stack(replay, stack);
		return NULL;
	}
	if (!machine_update(replay->machine, record))
		return record;
	if (record->type == PERF_RECORD_EXIT)
		end_thread(replay, ((const struct task_record *)record)->tid);
	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
		end_thread(replay, ((const struct comm_record *)record)->tid);
	return record;
}

void replay_free(struct replay *replay)
{
	hash_free(&replay->threads, free_stack);
	unwinder_free(replay->unwinder);
	buffer_free(&replay->sample);
}
