// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "unwind/callers.h"
#include "unwind/thread_stack.h"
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
	uint32_t cpu;			/* likewise */
	bool was_in_user;
	uint64_t resume;		/* the number of the one that ends its last pause */
	struct thread *next, **link;	/* in callers->waiting, while it has @samples */
	struct thread_stack stack;
};

static struct thread *look_up_thread(struct callers *callers, uint32_t tid)
{
	struct thread *thread = hash_find(&callers->threads, tid, 0);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = tid;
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

static void free_thread(void *arg)
{
	struct thread *thread = arg;

	buffer_free(&thread->samples);
	thread_stack_free(&thread->stack);
	free(thread);
}

/* A sample on the way into sigreturn is captured after it, with the stack of its caller. */
static bool deliver_before(struct callers *callers, const struct raw_sample *sample,
			   const struct user_chain *chain)
{
	const uint64_t first[] = { PERF_CONTEXT_USER, sample->ip };
	struct buffer *joined = &callers->joined;
	struct user_chain whole = *chain;

	if (!unwind_ends_handler(callers->unwinder, machine_space(callers->machine, sample->pid),
				 sample->ip))
		return false;
	joined->size = 0;
	buffer_add(joined, first, sizeof(first));
	buffer_add(joined, chain->addresses, chain->nr * sizeof(*first));
	whole.addresses = (const void *)joined->data;
	whole.nr += ARRAY_SIZE(first);
	callers->deliver(callers->arg, sample, &whole);
	return true;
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
		alone[1] = sample->ip;
		if (chain && deliver_before(callers, sample, chain))
			continue;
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
	thread->cpu = sample->cpu;
	thread->stack.chain.nr = 0;
	thread->was_in_user = sample->header.flags & PERF_COUNTER_FLAG_USER;
}

bool callers_share(struct callers *callers, const struct raw_sample *sample, uint64_t user_ip)
{
	struct thread *thread = hash_find(&callers->threads, sample->tid, 0);
	const struct user_chain *chain = thread ? &thread->stack.chain : NULL;

	if (!thread || thread->was_in_user || thread->cpu == sample->cpu)
		return false;
	/* A state has no time, so in a merge of rings it may come early. */
	if (chain->nr && chain->addresses[1] == user_ip) {
		callers->deliver(callers->arg, sample, chain);
		return true;
	}
	if (!thread->samples.size || thread->samples.size > MAX_HELD)
		return false;
	buffer_add(&thread->samples, sample, sample->header.size);
	return true;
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

static struct user_chain find_chain(struct callers *callers, uint32_t pid,
				    struct user_state *state, struct unwind_memory *memory)
{
	if (!callers->unwinder)
		callers->unwinder = unwinder_new(&callers->machine->objects);
	return unwind(callers->unwinder, machine_space(callers->machine, pid), state, memory);
}

static int on_state(struct callers *callers, struct thread *thread,
		    const struct perf_counter_state_event *record)
{
	struct user_state state;
	int result = thread_stack_read(&thread->stack, record, &state);

	if (result || !thread->samples.size)
		return result;
	state.pid = record->pid;
	state.code = callers->is_late ? &callers->code : NULL;
	state.time = thread->sampled;
	state.is_paused = is_paused(callers, thread);
	if (state.is_paused)
		thread->resume = callers->nr_resumes + 1;
	thread->stack.chain = find_chain(callers, record->pid, &state, &thread->stack.memory);
	callers->nr_without_goroutine += thread->stack.chain.lacks_goroutine;
	release(callers, thread, &thread->stack.chain);
	return 0;
}

int callers_add_stack(struct callers *callers, const struct perf_counter_stack_event *record)
{
	struct thread *thread;

	if (record->header.size < sizeof(*record))
		return -EBADMSG;
	thread = get_thread(callers, record->tid);
	return record->header.type == PERF_COUNTER_EVENT_USER_STACK ?
	       thread_stack_write(&thread->stack, record) :
	       on_state(callers, thread, (const void *)record);
}

bool callers_unwind(struct callers *callers, const struct raw_sample *sample,
		    struct user_state *state)
{
	uint64_t ip = state->regs[architecture(state->is_32bit).ip];
	struct user_chain chain = { .addresses = sample->chain, .is_cut = true };

	/* In execve(), the registers are still those of the program that has gone. */
	if (sample->header.flags & PERF_COUNTER_FLAG_USER ||
	    space_find(machine_space(callers->machine, sample->pid), ip))
		chain = find_chain(callers, state->pid, state, NULL);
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

void callers_free(struct callers *callers)
{
	hash_free(&callers->threads, free_thread);
	unwinder_free(callers->unwinder);
	code_copies_free(&callers->code);
	buffer_free(&callers->joined);
}
