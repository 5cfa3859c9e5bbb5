/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the samples of a wall clock out of what perf_events has. Its records of switches
 * say how long each thread was in each state, and alone decide the weights. Stacks come
 * from a CPU clock, from a sample at each switch where that is allowed, and else from
 * reading a thread while it sleeps. Time for which there is no stack gets none.
 */
#ifndef RECORD_PERF_WALL_H
#define RECORD_PERF_WALL_H

#include "record/event_set.h"
#include "record/kernel.h"
#include "record/wall_thread.h"

LIST_HEAD(thread_list, wall_thread);
TAILQ_HEAD(thread_queue, wall_thread);

/* Zero it. It is in use once @event is set. */
struct perf_wall {
	const struct perf_counter_event *event;
	const struct target *target;
	const struct events *layout;
	struct running_kernel *kernel;
	struct wall_clock clock;

	int timer;		/* to poll, if sleepers are to be read at each tick; else -1 */
	bool has_ended;		/* set it to have later records ignored */

	struct hash by_tid;
	struct thread_list threads;
	struct thread_queue unread;	/* those that may sleep with no stack */
	struct buffer heard;		/* the time of the last switch on each CPU */
	uint64_t last_read, due;	/* when they were, and will be */
	bool was_refused;
};

/* Call it after setting the first four, and where @clock delivers. */
void perf_wall_open(struct perf_wall *wall);

/* Finds the threads that the target has already. Call it when their switches are reported. */
void perf_wall_start(struct perf_wall *wall);

/* These take records in order of time. */
void perf_wall_on_clock(struct perf_wall *wall, const struct sample *sample);
void perf_wall_on_switch_stack(struct perf_wall *wall, const struct perf_event_header *record);
void perf_wall_on_switch(struct perf_wall *wall, const struct perf_event_header *record);
void perf_wall_on_task(struct perf_wall *wall, const struct task_record *record);
void perf_wall_on_exec(struct perf_wall *wall, uint32_t pid, uint32_t tid, uint64_t time);

/* The records of @cpu have a gap that ends at @time. */
void perf_wall_on_loss(struct perf_wall *wall, int cpu, uint64_t time);

/* Reads threads that sleep with no stack: all of them, or as many as there is time for. */
void perf_wall_read_sleepers(struct perf_wall *wall, bool all);

/* Delivers what all threads are owed up to @time, as far as which it has had the records. */
void perf_wall_flush(struct perf_wall *wall, uint64_t time);

/* Says how much has no stack. */
void perf_wall_close(struct perf_wall *wall);

#endif /* RECORD_PERF_WALL_H */
