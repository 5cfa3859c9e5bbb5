// SPDX-License-Identifier: GPL-2.0
#include <perf_counter/ring.h>
#include <stdlib.h>
#include <sys/param.h>

#include "record/callers.h"
#include "unwind/unwind.h"
#include "util/util.h"

/* Bounds the memory for a thread that never leaves the kernel. */
#define MAX_HELD	(4 << 20)

/* How long after a sample its state is expected. A thread in the kernel may go to sleep. */
#define USER_PATIENCE_NS	(20 * NSEC_PER_MSEC)
#define KERNEL_PATIENCE_NS	(NSEC_PER_MSEC / 4)

struct thread {
	uint32_t tid;
	struct buffer samples;
	uint64_t sampled;		/* the time of the last */
	bool was_in_user;
	uint64_t resume;		/* the number of the one that ends its last pause */
	struct thread *next, **link;	/* in callers->waiting, while it has @samples */
	struct perf_counter_stack_image *image;
	struct unwind_memory memory;
};

static struct thread *look_up_thread(struct callers *callers, uint32_t tid)
{
	struct thread *thread = hash_find(&callers->threads, tid, 0);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = tid;
		thread->image = perf_counter_stack_image_new();
		if (!thread->image)
			die("out of memory");
		hash_insert(&callers->threads, tid, 0, thread);
	}
	callers->last = thread;
	return thread;
}

static inline struct thread *get_thread(struct callers *callers, uint32_t tid)
{
	return callers->last && callers->last->tid == tid ? callers->last :
							    look_up_thread(callers, tid);
}

static void free_thread(struct thread *thread)
{
	buffer_free(&thread->samples);
	perf_counter_stack_image_free(thread->image);
	unwind_memory_free(&thread->memory);
	free(thread);
}

/* @chain is NULL if there is none. Else its first address follows a marker. */
static void release(struct callers *callers, struct thread *thread, const struct user_chain *chain)
{
	const struct raw_sample *sample;

	if (!thread->samples.size)
		return;
	for (size_t at = 0; at < thread->samples.size; at += sample->header.size) {
		uint64_t alone[] = { PERF_CONTEXT_USER, 0 };
		struct user_chain cut = { .addresses = alone, .is_cut = true };
		bool in_user;

		sample = (const void *)(thread->samples.data + at);
		in_user = sample->header.flags & PERF_COUNTER_FLAG_USER;
		/* If the kernel has moved the thread meanwhile, the stack is another's. */
		if (chain && (!in_user || sample->ip == chain->addresses[1])) {
			callers->deliver(callers->arg, sample, chain);
			continue;
		}
		/* The next chain must not count on this one having been seen. */
		thread->memory.nr = 0;
		alone[1] = sample->ip;
		cut.nr = in_user ? ARRAY_SIZE(alone) : 0;
		callers->deliver(callers->arg, sample, &cut);
	}

	thread->samples.size = 0;
	*thread->link = thread->next;
	if (thread->next)
		thread->next->link = thread->link;
}

void callers_hold(struct callers *callers, const struct raw_sample *sample)
{
	struct thread *thread = get_thread(callers, sample->tid);

	if (thread->samples.size > MAX_HELD)
		release(callers, thread, NULL);
	if (!thread->samples.size) {
		thread->link = &callers->waiting;
		thread->next = callers->waiting;
		if (thread->next)
			thread->next->link = &thread->next;
		callers->waiting = thread;
	}
	buffer_add(&thread->samples, sample, sample->header.size);
	thread->sampled = sample->time;
	thread->was_in_user = sample->header.flags & PERF_COUNTER_FLAG_USER;
}

void callers_resume(struct callers *callers)
{
	callers->resumed = now_ns();
	callers->nr_resumes++;
}

/* A thread that we have resumed may be sampled again before we have read the clock. */
static bool is_paused(const struct callers *callers, const struct thread *thread)
{
	return callers->resumed && (thread->sampled > callers->resumed ||
				    (thread->was_in_user && thread->resume == callers->nr_resumes));
}

bool callers_expect_state(const struct callers *callers)
{
	for (const struct thread *thread = callers->waiting; thread; thread = thread->next) {
		if (is_paused(callers, thread) && now_ns() - thread->sampled <
		    (thread->was_in_user ? USER_PATIENCE_NS : KERNEL_PATIENCE_NS))
			return true;
	}
	return false;
}

static void check(int result)
{
	if (result)
		die("cannot keep a copy of a stack: %s", strerror(-result));
}

void callers_on_stack(struct callers *callers, const struct perf_counter_stack_event *record)
{
	struct thread *thread = get_thread(callers, record->tid);
	uint64_t end = record->address + record->header.size - sizeof(*record);

	check(perf_counter_stack_image_write(thread->image, record));
	thread->memory.changed_end = MAX(thread->memory.changed_end, end);
}

static struct user_chain find_chain(struct callers *callers, struct user_state *state,
				    struct unwind_memory *memory)
{
	if (!callers->unwinder)
		callers->unwinder = unwinder_new(&callers->machine->objects);
	return unwind(callers->unwinder, machine_space(callers->machine, state->pid), state,
		      memory);
}

void callers_on_state(struct callers *callers, const struct perf_counter_state_event *record)
{
	struct thread *thread = get_thread(callers, record->tid);
	struct perf_counter_stack stacks[2];
	struct user_state state;
	struct user_chain chain;

	check(perf_counter_stack_image_read(thread->image, record, stacks));
	if (!thread->samples.size)
		return;
	memcpy(state.regs, record->regs, sizeof(state.regs));
	state.is_32bit = record->header.flags & PERF_COUNTER_FLAG_32BIT;
	state.lacks_bp = false;
	state.pid = record->pid;
	state.time = thread->sampled;
	state.is_paused = is_paused(callers, thread);
	state.pointer_chain_length = 0;
	if (state.is_paused)
		thread->resume = callers->nr_resumes + 1;
	for (size_t i = 0; i < ARRAY_SIZE(stacks); i++)
		state.stacks[i] = (struct stack_copy){ stacks[i].start, stacks[i].size,
						       stacks[i].bytes };

	chain = find_chain(callers, &state, &thread->memory);
	callers->nr_without_goroutine += chain.lacks_goroutine;
	release(callers, thread, &chain);
}

bool callers_unwind(struct callers *callers, const struct raw_sample *sample,
		    struct user_state *state)
{
	uint64_t ip = state->regs[architecture(state->is_32bit).ip];
	struct user_chain chain = { .addresses = sample->chain, .is_cut = true };

	/* In execve(), the registers are still those of the program that has gone. */
	if (sample->header.flags & PERF_COUNTER_FLAG_USER ||
	    space_find(machine_space(callers->machine, sample->pid), ip))
		chain = find_chain(callers, state, NULL);
	callers->deliver(callers->arg, sample, &chain);
	return !chain.outruns_copy;
}

void callers_end_thread(struct callers *callers, uint32_t tid)
{
	struct thread *thread = hash_find(&callers->threads, tid, 0);

	if (!thread)
		return;
	release(callers, thread, NULL);
	hash_remove(&callers->threads, tid, 0);
	callers->last = NULL;
	free_thread(thread);
}

void callers_give_up(struct callers *callers)
{
	while (callers->waiting)
		release(callers, callers->waiting, NULL);
}
