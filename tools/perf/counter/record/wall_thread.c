// SPDX-License-Identifier: GPL-2.0
/*
 * A wait gets a period for each tick that falls in it. The ticks are the same for all threads,
 * and sleepers are read just after each. Nothing that the program or the recorder does can
 * move them, so short waits get their true share.
 *
 * Time on a CPU is counted exactly, and handed to the samples of the CPU clock as they come.
 * Those alone would miss kernel mode for an ordinary user, and each thread's last moments.
 */
#include <sys/param.h>

#include "record/wall_thread.h"

/* So many periods on a CPU may wait for samples, which come unevenly to a thread that moves. */
#define MAX_OWED		8

/* The CPU clock goes no faster, whatever its samples say. */
#define MIN_CLOCK_PERIOD_NS	10000

/* What a sample stands for. */
struct span {
	uint64_t end, length;
	enum thread_state state;
	uint32_t waker;
};

/* It is at a random point of its period, so that no loop can fall in step with it. */
uint64_t wall_tick_time(const struct wall_clock *clock, uint64_t tick)
{
	return tick * clock->period + hash_mix(tick, 0) % clock->period;
}

uint64_t wall_last_tick(const struct wall_clock *clock, uint64_t time)
{
	uint64_t tick = time / clock->period;

	return tick - (wall_tick_time(clock, tick) > time);
}

static void deliver(struct wall_clock *clock, const struct wall_thread *thread,
		    const struct sample *stack, struct span span)
{
	static const uint64_t nowhere[] = { PERF_CONTEXT_USER, 0 };
	struct sample sample = { .misc = PERF_RECORD_MISC_USER, .chain = nowhere, .chain_len = 2 };

	if (!span.length)
		return;
	if (stack)
		sample = *stack;
	else
		clock->stackless_time += span.length;
	clock->all_time += span.length;
	sample.pid = thread->pid;
	sample.tid = thread->tid;
	sample.cpu = thread->cpu;
	sample.time = span.end;
	sample.period = span.length;
	sample.state = span.state;
	sample.waker_tid = span.waker;
	clock->deliver(clock->arg, &sample);
}

static void pay(struct wall_clock *clock, struct wall_thread *thread, const struct sample *stack,
		uint64_t weight)
{
	deliver(clock, thread, stack,
		(struct span){ thread->counted, weight, STATE_RUNNING, WAKER_NONE });
	thread->owed -= weight;
}

/* Return: the time since the account was last brought up to date. */
static uint64_t advance(struct wall_thread *thread, uint64_t time)
{
	uint64_t span = MAX(time, thread->counted) - thread->counted;

	thread->counted += span;
	return span;
}

static void count_wait(struct wall_clock *clock, struct wall_thread *thread, uint64_t time,
		       uint32_t waker)
{
	uint64_t before = wall_last_tick(clock, thread->counted), last;
	struct span span = { .state = thread->state, .waker = waker };

	advance(thread, time);
	last = wall_last_tick(clock, thread->counted);
	span.end = wall_tick_time(clock, last);
	span.length = (last - before) * clock->period;
	deliver(clock, thread, wall_thread_has_stack(thread, time) ? &thread->stack : NULL, span);
}

void wall_thread_enter(struct wall_clock *clock, struct wall_thread *thread,
		       enum thread_state state, uint64_t time)
{
	clock->lost_time += advance(thread, time);
	thread->state = state;
	thread->since = time;
}

void wall_thread_ran(struct wall_clock *clock, struct wall_thread *thread, uint64_t time)
{
	/* /proc does not tell running from runnable. For a sleeper, a record has been lost. */
	if (thread->state == STATE_ASLEEP)
		wall_thread_enter(clock, thread, STATE_RUNNING, time);
	thread->state = STATE_RUNNING;
	thread->owed += advance(thread, time);
	if (thread->owed > MAX_OWED * clock->period)
		pay(clock, thread, NULL, thread->owed - MAX_OWED / 2 * clock->period);
}

void wall_thread_sampled(struct wall_clock *clock, struct wall_thread *thread,
			 const struct sample *sample)
{
	uint64_t period = MAX(sample->period, MIN_CLOCK_PERIOD_NS);

	wall_thread_ran(clock, thread, sample->time);
	pay(clock, thread, sample, clock->sees_kernel ? thread->owed : MIN(thread->owed, period));
}

void wall_thread_resumed(struct wall_clock *clock, struct wall_thread *thread, uint64_t time)
{
	if (thread->state != STATE_RUNNING)
		count_wait(clock, thread, time,
			   thread->state == STATE_ASLEEP ? WAKER_UNKNOWN : WAKER_NONE);
	wall_thread_enter(clock, thread, STATE_RUNNING, time);
}

void wall_thread_settle(struct wall_clock *clock, struct wall_thread *thread, uint64_t time)
{
	uint64_t chance = hash_mix(thread->tid, time) % clock->period;

	if (thread->state == STATE_RUNNING)
		thread->owed += advance(thread, time);
	/* Rounding at random is right on average, and spares each thread a tiny sample. */
	thread->owed = (thread->owed + chance) / clock->period * clock->period;
	pay(clock, thread, NULL, thread->owed);
	if (thread->state != STATE_RUNNING)
		count_wait(clock, thread, time, WAKER_NONE);
}
