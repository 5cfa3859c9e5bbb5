/* SPDX-License-Identifier: GPL-2.0 */
/* The account of one thread's time, for perf_wall.c: each span goes into a sample once. */
#ifndef RECORD_WALL_THREAD_H
#define RECORD_WALL_THREAD_H

#include <sys/queue.h>

#include "perf_data/events.h"

/* What the accounts of all threads share. */
struct wall_clock {
	uint64_t period;
	bool sees_kernel;	/* the CPU clock takes samples there too */
	void (*deliver)(void *arg, const struct sample *sample);
	void *arg;

	uint64_t all_time, stackless_time;	/* that has been delivered */
	uint64_t lost_time;			/* that was spent in no known state */
};

/* Each period of CLOCK_MONOTONIC has one tick, which has its number. */
uint64_t wall_tick_time(const struct wall_clock *clock, uint64_t tick);
uint64_t wall_last_tick(const struct wall_clock *clock, uint64_t time);

struct wall_thread {
	uint32_t pid, tid, cpu;
	enum thread_state state;
	uint64_t since;		/* in @state; older records say nothing new */
	uint64_t counted;	/* the account goes up to this time */
	uint64_t owed;		/* time on a CPU that no sample stands for yet */

	/* Where it stood, if one wait has lasted from the first time to the second. */
	struct sample stack;
	struct buffer room;	/* for what that points to */
	uint64_t seen_from, seen_until;

	/* These are perf_wall.c's. */
	bool is_leaving;	/* @stack is of the switch that comes next */
	bool is_unread, is_gone;

	LIST_ENTRY(wall_thread) in_threads;
	TAILQ_ENTRY(wall_thread) in_unread;
};

static inline bool wall_thread_has_stack(const struct wall_thread *thread, uint64_t time)
{
	return thread->seen_from >= thread->since && thread->seen_until <= time;
}

/* @thread was on a CPU at @time. */
void wall_thread_ran(struct wall_clock *clock, struct wall_thread *thread, uint64_t time);

/* Likewise, and the CPU clock has taken this @sample. */
void wall_thread_sampled(struct wall_clock *clock, struct wall_thread *thread,
			 const struct sample *sample);

/* @thread has got a CPU at @time. */
void wall_thread_resumed(struct wall_clock *clock, struct wall_thread *thread, uint64_t time);

/* Delivers all that @thread is owed up to @time, in the state that it is in. */
void wall_thread_settle(struct wall_clock *clock, struct wall_thread *thread, uint64_t time);

/* @thread is in @state from @time on. What has not been counted by then is lost. */
void wall_thread_enter(struct wall_clock *clock, struct wall_thread *thread,
		       enum thread_state state, uint64_t time);

#endif /* RECORD_WALL_THREAD_H */
