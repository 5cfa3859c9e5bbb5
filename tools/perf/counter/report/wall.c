// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/wall.h"
#include "util/util.h"

/* An idle thread rests for a hundred times as long as it is busy. */
#define IDLE_RATIO	100
/* It may be woken to start, to stop, and once a second. */
#define IDLE_WAKEUPS	2

static const struct {
	const char *name;
	const char *frame;
} states[NR_THREAD_STATES] = {
	[STATE_RUNNING]		= { "running", "[running]" },
	[STATE_RUNNABLE]	= { "waiting for a CPU", "[waiting for a CPU]" },
	[STATE_IO_WAIT]		= { "waiting for I/O", "[waiting for I/O]" },
	[STATE_ASLEEP]		= { "asleep", "[asleep]" },
};

const char *state_name(enum thread_state state)
{
	return states[state].name;
}

/* Return: NR_THREAD_STATES unless @frame is from wall_state_frame(). */
enum thread_state state_of_frame(const struct frame *frame)
{
	for (enum thread_state state = 0; state < NR_THREAD_STATES; state++) {
		if (frame->object->kind == OBJECT_OTHER &&
		    !strcmp(frame->label, states[state].frame))
			return state;
	}
	return NR_THREAD_STATES;
}

/* Return: what ends a stack that is in @state. */
const struct frame *wall_state_frame(struct wall *wall, struct objects *objects,
				     enum thread_state state)
{
	if (!wall->frames[state])
		wall->frames[state] = &objects_get_named(objects, states[state].frame,
							 OBJECT_OTHER)->rest;
	return wall->frames[state];
}

/* Return: a name that is always the same pointer, and lasts as long as @tasks. */
const char *waker_name(struct tasks *tasks, const struct sample *sample)
{
	if (sample->state == STATE_RUNNING || sample->state == STATE_RUNNABLE)
		return "[not asleep]";
	switch (sample->waker_tid) {
	case WAKER_NONE:
		return "[not woken]";
	case WAKER_INTERRUPT:
		return "[interrupt]";
	case WAKER_UNKNOWN:
		return "[unknown]";
	}
	if (!sample->waker_name)
		return tasks_name(tasks, sample->waker_pid, sample->waker_tid, true)->label;
	return tasks_label(tasks, sample->waker_tid, sample->waker_name);
}

/* Return: the one copy of @activity. */
const struct activity *wall_activity(struct wall *wall, const struct activity *activity)
{
	uint64_t who = hash_mix(hash_mix((uintptr_t)activity->cgroup, (uintptr_t)activity->sleeper),
				(uintptr_t)activity->thread.label);
	uint64_t what = hash_mix(hash_mix(activity->state, (uintptr_t)activity->waker),
				 (uintptr_t)activity->call);
	struct activity *copy = hash_find(&wall->activities, who, what);

	if (!copy) {
		copy = xcalloc(1, sizeof(*copy));
		*copy = *activity;
		hash_insert(&wall->activities, who, what, copy);
	}
	return copy;
}

/* Counts @time of @sample for its thread. Return: that thread. */
struct thread_time *wall_add_time(struct wall *wall, const struct sample *sample, uint64_t time,
				  bool on_lock)
{
	struct thread_time *thread = hash_find(&wall->by_tid, sample->pid, sample->tid);

	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		hash_insert(&wall->by_tid, sample->pid, sample->tid, thread);
		buffer_add(&wall->threads, &thread, sizeof(thread));
	}
	/* A wait for a CPU tells of the machine's load, and not of the thread's. */
	if (sample->state == STATE_ASLEEP && !on_lock) {
		thread->resting += time;
		thread->wakeups += sample->waker_tid != WAKER_NONE &&
				   sample->waker_tid != WAKER_INTERRUPT;
	} else if (sample->state != STATE_RUNNABLE) {
		thread->busy += time;
	}
	return thread;
}

/* A thread that hardly runs is not idle if it waits for a lock, or is woken again and again. */
bool thread_is_idle(const struct thread_time *thread)
{
	return thread->busy < thread->resting / IDLE_RATIO &&
	       thread->wakeups <= IDLE_WAKEUPS + thread->resting / NSEC_PER_SEC;
}

void wall_find_idle(struct wall *wall)
{
	const struct thread_time *const *threads = (void *)wall->threads.data;

	for (size_t i = 0; i < buffer_count(&wall->threads, struct thread_time *); i++) {
		wall->nr_threads += threads[i]->is_shown;
		if (!thread_is_idle(threads[i]))
			continue;
		wall->nr_idle += threads[i]->is_shown;
		wall->idle.shown_sleep += threads[i]->shown_sleep;
		wall->idle.incomplete_sleep += threads[i]->incomplete_sleep;
		wall->idle.hidden_sleep += threads[i]->hidden_sleep;
	}
}

void wall_free(struct wall *wall)
{
	hash_free(&wall->activities, free);
	hash_free(&wall->by_tid, free);
	buffer_free(&wall->threads);
}
