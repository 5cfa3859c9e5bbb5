// SPDX-License-Identifier: GPL-2.0
/* What an event costs the thread that it happens to: counted, sampled or signalled. */
#include <fcntl.h>
#include <signal.h>
#include <linux/perf_event.h>

#include "bench.h"

/* Long enough for neither side to throttle. */
#define OVERFLOW_PERIOD		(emulated ? 200000 : 4000000)
#define WINDOW_TURNS		2000

static struct counters counters;
static pid_t counted_tid;

static void add_samplers(struct setup setup, __u64 period)
{
	setup.period = period;
	add_counters(&counters, &setup);
}

/* Most threads that have an inherited counter have a copy. */
static struct cost in_counted_thread(void (*measure)(void *cost))
{
	struct cost cost;

	if (counters.setup.scope == INHERITED)
		in_new_thread(measure, &cost);
	else
		measure(&cost);
	return cost;
}

static void time_fault(void *cost)
{
	struct meter meter = meter_for(nr_runs);

	counted_tid = gettid();
	for (const char *page = untouched_pages(nr_runs); meter.runs_left; page += PAGE_BYTES)
		meter_add(&meter, TIMED(touch(page)));
	*(struct cost *)cost = meter_result(&meter);
}

struct cost measure_fault_count(const struct setup *setup)
{
	struct cost cost;
	__u64 faults;

	add_counters(&counters, setup);
	cost = in_counted_thread(time_fault);
	if (setup->side == BASELINE)
		return cost;

	/* The first round also faulted in our own code and stack. */
	faults = read_count(counters.fd[0]);
	require(faults >= (__u64)nr_runs, "counted %llu of %d faults", faults, nr_runs);
	faults = read_count(counters.fd[0]);
	touch(untouched_pages(1));
	faults = read_count(counters.fd[0]) - faults;
	require(faults == 1, "counted one fault as %llu", faults);
	return cost;
}

struct cost measure_sample_fault(const struct setup *setup)
{
	struct cost cost;
	size_t samples;

	add_samplers(*setup, 1);
	cost = in_counted_thread(time_fault);
	if (setup->side == BASELINE)
		return cost;

	samples = count_samples(&counters.ring, counted_tid, touch, touch_end);
	require(samples == (size_t)nr_runs, "%zu samples of %d faults", samples, nr_runs);
	return cost;
}

/* Return by how much @word moved during a short loop. */
static __attribute__((__noipa__)) __u64 watch(const volatile __u64 *word, bool deep)
{
	__u64 before = *word;

	if (deep)
		spin_below(WINDOW_TURNS, NR_FRAMES - 1);
	else
		spin(WINDOW_TURNS);
	return *word - before;
}

/* Of many short loops, the runs are those in which one overflow moved @word by @step. */
static struct cost cost_of_overflow(const volatile __u64 *word, __u64 step)
{
	long windows = 8L * (nr_runs + 10) * OVERFLOW_PERIOD / (2 * WINDOW_TURNS);
	bool deep = counters.setup.flags & CALLERS;
	struct meter meter = meter_for(nr_runs);
	static const __u64 still;
	__u64 moved;

	if (counters.setup.side == BASELINE) {
		word = &still;
		step = 0;
	}
	while (meter.runs_left) {
		struct cost cost = TIMED(moved = watch(word, deep));

		if (moved == step)
			meter_add(&meter, cost);
		require(--windows, "too few overflows came");
	}
	return meter_result(&meter);
}

/* A thread's first may come before the ring is there, or its last be cut off by the DISABLE. */
static void require_overflows(__u64 seen)
{
	__u64 overflows = read_count(counters.fd[0]) / OVERFLOW_PERIOD;
	__u64 threads = counters.setup.scope == INHERITED ? 2 : 1;

	require(overflows - seen <= threads, "saw %llu of %llu overflows", seen, overflows);
}

static void time_sample(void *cost)
{
	size_t size = counters.setup.flags & CALLERS ? sizeof(struct sample_with_callers) :
						       sizeof(struct sample);

	counted_tid = gettid();
	*(struct cost *)cost = cost_of_overflow(counters.ring.head, size);
}

struct cost measure_overflow(const struct setup *setup)
{
	struct cost cost;

	add_samplers(*setup, OVERFLOW_PERIOD);
	cost = in_counted_thread(time_sample);
	if (setup->side == BASELINE)
		return cost;

	must(ioctl(counters.fd[0], PERF_COUNTER_IOC_DISABLE, 0));
	require(count_samples(&counters.ring, counted_tid, spin, spin_end) > (size_t)nr_runs / 2,
		"the samples do not lie in the loop");
	/* The peer's clocks drop, without a word, the periods that end in the kernel. */
	if (setup->event != CLOCK)
		require_overflows(count_samples(&counters.ring, counted_tid, NULL, (void *)-1));
	return cost;
}

static __u64 nr_signals;

static void refresh(void)
{
	bool ours = counters.setup.side == OURS;

	must(ioctl(counters.fd[0], ours ? PERF_COUNTER_IOC_REFRESH : PERF_EVENT_IOC_REFRESH, 1));
}

static void take_signal(int sig __attribute__((__unused__)))
{
	nr_signals++;
	refresh();
}

struct cost measure_refresh_signal(const struct setup *setup)
{
	const struct f_owner_ex owner = { F_OWNER_TID, gettid() };
	struct cost cost;
	int fd;

	add_samplers(*setup, OVERFLOW_PERIOD);
	if (setup->side == BASELINE)
		return cost_of_overflow(&nr_signals, 1);

	fd = counters.fd[0];
	signal(SIGIO, take_signal);
	must(fcntl(fd, F_SETOWN_EX, &owner));
	must(fcntl(fd, F_SETSIG, SIGIO));
	must(fcntl(fd, F_SETFL, O_ASYNC));
	refresh();
	cost = cost_of_overflow(&nr_signals, 1);
	must(ioctl(fd, PERF_COUNTER_IOC_DISABLE, 0));
	require_overflows(nr_signals);
	return cost;
}
