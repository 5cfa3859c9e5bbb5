// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "record/perf_wall.h"
#include "record/sleeper.h"
#include "target/threads.h"
#include "util/util.h"

/* Sleepers are read no more often than this, and in no more than a part of the time. */
#define MIN_READING_INTERVAL_NS	(NSEC_PER_MSEC / 2)
#define READING_PART		3

#define SHARE_TO_TELL		0.03

static void await_tick(struct perf_wall *wall, uint64_t tick)
{
	uint64_t due = wall_tick_time(&wall->clock, tick);
	struct itimerspec times = { .it_value = { due / NSEC_PER_SEC, due % NSEC_PER_SEC } };

	wall->due = due;
	if (wall->timer >= 0 && timerfd_settime(wall->timer, TFD_TIMER_ABSTIME, &times, NULL))
		die("cannot set a timer: %m");
}

void perf_wall_open(struct perf_wall *wall)
{
	wall->clock.period = wall->event->hw.irq_period;
	wall->clock.sees_kernel = !wall->event->hw.exclude_kernel;
	wall->timer = wall->clock.sees_kernel ? -1 : timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (!wall->clock.sees_kernel && wall->timer < 0)
		die("cannot make a timer: %m");
	TAILQ_INIT(&wall->unread);
}

static void set_unread(struct perf_wall *wall, struct wall_thread *thread, bool is_unread)
{
	if (is_unread && !thread->is_unread)
		TAILQ_INSERT_TAIL(&wall->unread, thread, in_unread);
	else if (!is_unread && thread->is_unread)
		TAILQ_REMOVE(&wall->unread, thread, in_unread);
	thread->is_unread = is_unread;
}

static void enter(struct perf_wall *wall, struct wall_thread *thread, enum thread_state state,
		  uint64_t time)
{
	wall_thread_enter(&wall->clock, thread, state, time);
	set_unread(wall, thread, state == STATE_ASLEEP && !wall_thread_has_stack(thread, time));
}

static void remove_thread(struct perf_wall *wall, struct wall_thread *thread)
{
	set_unread(wall, thread, false);
	LIST_REMOVE(thread, in_threads);
	hash_remove(&wall->by_tid, thread->tid, 0);
	buffer_free(&thread->room);
	free(thread);
}

static struct wall_thread *add_thread(struct perf_wall *wall, uint32_t pid, uint32_t tid,
				      uint64_t time)
{
	struct wall_thread *thread = hash_find(&wall->by_tid, tid, 0);

	if (thread)
		remove_thread(wall, thread);
	thread = xcalloc(1, sizeof(*thread));
	*thread = (struct wall_thread){
		.pid = pid, .tid = tid, .state = STATE_RUNNABLE, .since = time, .counted = time,
	};
	hash_insert(&wall->by_tid, tid, 0, thread);
	LIST_INSERT_HEAD(&wall->threads, thread, in_threads);
	return thread;
}

static void ask_for_state(struct perf_wall *wall, struct wall_thread *thread, uint64_t now)
{
	char letter = state_of(thread->tid);

	thread->is_leaving = false;
	thread->is_gone = !letter;
	enter(wall, thread, letter == 'R' ? STATE_RUNNABLE : STATE_ASLEEP, now);
}

static void add_old_thread(void *wall, pid_t pid, pid_t tid)
{
	uint64_t now = now_ns();

	ask_for_state(wall, add_thread(wall, pid, tid, now), now);
}

void perf_wall_start(struct perf_wall *wall)
{
	target_visit_threads(wall->target, add_old_thread, wall);
}

/*
 * Return: NULL if a record of this thread and time is to be ignored. An event on a CPU
 * also reports the idle task, and a thread that has had its EXIT.
 */
static struct wall_thread *get_thread(struct perf_wall *wall, uint32_t pid, uint32_t tid,
				      uint64_t time)
{
	struct wall_thread *thread = hash_find(&wall->by_tid, tid, 0);

	if (wall->has_ended)
		return NULL;
	if (thread)
		return time >= thread->since ? thread : NULL;
	return target_is_cpus(wall->target) ? NULL : add_thread(wall, pid, tid, time);
}

void perf_wall_on_clock(struct perf_wall *wall, const struct sample *sample)
{
	struct wall_thread *thread = get_thread(wall, sample->pid, sample->tid, sample->time);

	if (!thread)
		return;
	thread->cpu = sample->cpu;
	wall_thread_sampled(&wall->clock, thread, sample);
}

static bool wants_callers(const struct perf_wall *wall)
{
	return wall->event->hw.record_type & PERF_COUNTER_RECORD_CALLCHAIN;
}

/* Most waits get no period, so the stack is only kept, and not yet unwound. */
void perf_wall_on_switch_stack(struct perf_wall *wall, const struct perf_event_header *record)
{
	const struct our_sample *start = (const void *)record;
	struct wall_thread *thread = get_thread(wall, start->pid, start->tid, start->time);

	if (!thread)
		return;
	thread->room.size = 0;
	buffer_add(&thread->room, record, record->size);
	thread->seen_from = 0;
	thread->is_leaving = events_decode(wall->layout, (void *)thread->room.data, &thread->stack);
	/* The chain is then a marker, and the address from which the kernel was entered. */
	if (thread->is_leaving && !wants_callers(wall) && thread->stack.chain_len > 1) {
		thread->stack.misc = PERF_RECORD_MISC_USER;
		thread->stack.ip = thread->stack.chain[1];
	}
}

static uint64_t *last_heard(struct perf_wall *wall, uint32_t cpu)
{
	size_t size = (cpu + 1) * sizeof(uint64_t);

	if (wall->heard.size < size)
		buffer_add_zeros(&wall->heard, size - wall->heard.size);
	return (uint64_t *)wall->heard.data + cpu;
}

void perf_wall_on_switch(struct perf_wall *wall, const struct perf_event_header *record)
{
	const struct our_trailer *at = (const void *)record + record->size - sizeof(*at);
	struct wall_thread *thread = get_thread(wall, at->pid, at->tid, at->time);
	bool is_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	*last_heard(wall, at->cpu) = at->time;
	if (!thread)
		return;
	thread->cpu = at->cpu;
	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
		if (thread->is_leaving) {
			thread->seen_from = at->time;
			thread->seen_until = at->time;
		}
		wall_thread_ran(&wall->clock, thread, at->time);
		enter(wall, thread, is_preempted ? STATE_RUNNABLE : STATE_ASLEEP, at->time);
	} else {
		wall_thread_resumed(&wall->clock, thread, at->time);
		set_unread(wall, thread, false);
	}
	thread->is_leaving = false;
}

static void end_thread(struct perf_wall *wall, struct wall_thread *thread, uint64_t time)
{
	if (!wall->has_ended && time >= thread->since) {
		wall_thread_ran(&wall->clock, thread, time);
		wall_thread_settle(&wall->clock, thread, time);
	}
	remove_thread(wall, thread);
}

/* A FORK comes even for a child that is not followed, or is in an outer pid namespace. */
void perf_wall_on_task(struct perf_wall *wall, const struct task_record *record)
{
	struct wall_thread *thread = hash_find(&wall->by_tid, record->tid, 0);
	bool follows = wall->event->hw.inherit || target_is_cpus(wall->target);

	if (record->header.type == PERF_RECORD_EXIT && thread)
		end_thread(wall, thread, record->time);
	else if (record->header.type == PERF_RECORD_FORK && follows && record->tid &&
		 (!thread || thread->since < record->time))
		add_thread(wall, record->pid, record->tid, record->time);
}

/* If the thread was not the first of its process, it now has that one's id. */
void perf_wall_on_exec(struct perf_wall *wall, uint32_t pid, uint32_t tid, uint64_t time)
{
	if (!tid || hash_find(&wall->by_tid, tid, 0))
		return;
	for (struct wall_thread *old = LIST_FIRST(&wall->threads), *next; old; old = next) {
		next = LIST_NEXT(old, in_threads);
		if (old->pid == pid)
			end_thread(wall, old, time);
	}
	add_thread(wall, pid, tid, time)->state = STATE_RUNNING;
}

/* Any thread may have run there meanwhile. */
void perf_wall_on_loss(struct perf_wall *wall, int cpu, uint64_t time)
{
	struct wall_thread *thread;

	LIST_FOREACH(thread, &wall->threads, in_threads) {
		if (wall->has_ended || thread->is_gone || thread->since > time)
			continue;
		wall_thread_settle(&wall->clock, thread, *last_heard(wall, cpu));
		ask_for_state(wall, thread, now_ns());
	}
}

/* The records that come later will show whether the thread has slept through this. */
static void read_sleeper(struct perf_wall *wall, struct wall_thread *thread, uint64_t now)
{
	struct sleeper_view view = {
		.with_callers = wants_callers(wall),
		.kernel = wall->clock.sees_kernel ? wall->kernel : NULL,
	};
	enum sleeper_result result = sleeper_read(thread->pid, thread->tid, &view, &thread->stack,
						  &thread->room);

	if (result == SLEEPER_READ) {
		thread->seen_from = now;
		thread->seen_until = now_ns();
	}
	thread->is_gone = result == SLEEPER_GONE;
	wall->was_refused |= result == SLEEPER_REFUSED;
	set_unread(wall, thread, result == SLEEPER_AWAKE);
}

/* The oldest sleeps come first, so that a long one is always read. */
void perf_wall_read_sleepers(struct perf_wall *wall, bool all)
{
	struct wall_thread *thread = TAILQ_FIRST(&wall->unread), *next;
	uint64_t now = now_ns(), until = now + (now - wall->last_read) / READING_PART;
	uint64_t tick = wall_last_tick(&wall->clock, now);
	uint64_t ticked = wall_tick_time(&wall->clock, tick);

	if (!all && now < wall->due)
		return;
	wall->last_read = now;
	for (; thread && (all || (now < until && thread->since < ticked)); thread = next) {
		next = TAILQ_NEXT(thread, in_unread);
		read_sleeper(wall, thread, now);
		now = now_ns();
	}
	await_tick(wall, tick + howmany(MIN_READING_INTERVAL_NS, wall->clock.period));
}

/* A thread that has gone, with no record of that, went at no known time. */
void perf_wall_flush(struct perf_wall *wall, uint64_t time)
{
	struct wall_thread *thread, *next;

	for (thread = LIST_FIRST(&wall->threads); thread; thread = next) {
		next = LIST_NEXT(thread, in_threads);
		if (thread->is_gone)
			remove_thread(wall, thread);
		else
			wall_thread_settle(&wall->clock, thread, time);
	}
}

static void explain(const struct perf_wall *wall)
{
	double share = (double)wall->clock.stackless_time / (wall->clock.all_time ?: 1);

	if (share >= SHARE_TO_TELL)
		note("%.0f%% of the time is in [unknown], since perf_events gave no stack for %s",
		     100 * share, wall->clock.sees_kernel ?
		     "threads that were new or short, or could not be read" :
		     "kernel mode, waits for a CPU or very short sleeps; root gets those");
	if (wall->was_refused)
		note("some sleeping threads could not be read, which takes the permission to %s",
		     "trace them; see kernel.yama.ptrace_scope");
}

void perf_wall_close(struct perf_wall *wall)
{
	explain(wall);
	while (!LIST_EMPTY(&wall->threads))
		remove_thread(wall, LIST_FIRST(&wall->threads));
	hash_free(&wall->by_tid, NULL);
	buffer_free(&wall->heard);
	if (wall->timer >= 0)
		close(wall->timer);
}
