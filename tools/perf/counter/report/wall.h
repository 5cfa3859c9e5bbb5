/* SPDX-License-Identifier: GPL-2.0 */
/* What a wall clock's samples say beside their stacks, and which threads they show to be idle. */
#ifndef REPORT_WALL_H
#define REPORT_WALL_H

#include "perf_data/events.h"
#include "symbols/objects.h"
#include "symbols/tasks.h"

/* How one thread spent its time. */
struct thread_time {
	uint64_t busy;		/* running, waiting for I/O, or asleep on a lock */
	uint64_t resting;	/* asleep otherwise */
	uint64_t wakeups;	/* that may have come from another thread */
	uint64_t shown_sleep;	/* in the stacks */
	uint64_t incomplete_sleep;	/* of that */
	uint64_t hidden_sleep;	/* filtered out, though shares count it */
	bool is_shown;
};

/* A thread in one state and cgroup. Two are the same if their pointers are. */
struct activity {
	struct thread_name thread;		/* first, so that it serves as one */
	enum thread_state state;		/* left at 0 if the stacks end in it */
	const char *waker;			/* NULL unless it was asked for */
	const char *cgroup;			/* likewise */
	const struct frame *call;		/* through which the program waits, or NULL */
	const struct thread_time *sleeper;	/* of a sleep that goes if the thread is idle */
};

/* Zeroed, it is empty. */
struct wall {
	uint64_t in_state[NR_THREAD_STATES];
	size_t nr_threads;	/* in the stacks; wall_find_idle() sets these three */
	size_t nr_idle;
	struct thread_time idle;	/* only their sleeps, summed */
	bool idle_left_out;

	struct hash activities;
	struct hash by_tid;
	struct buffer threads;	/* of struct thread_time * */
	const struct frame *frames[NR_THREAD_STATES];
};

const char *state_name(enum thread_state state);
enum thread_state state_of_frame(const struct frame *frame);
const char *waker_name(struct tasks *tasks, const struct sample *sample);

const struct frame *wall_state_frame(struct wall *wall, struct objects *objects,
				     enum thread_state state);
const struct activity *wall_activity(struct wall *wall, const struct activity *activity);
struct thread_time *wall_add_time(struct wall *wall, const struct sample *sample, uint64_t time,
				  bool on_lock);
bool thread_is_idle(const struct thread_time *thread);
void wall_find_idle(struct wall *wall);
void wall_free(struct wall *wall);

#endif /* REPORT_WALL_H */
