// SPDX-License-Identifier: GPL-2.0
/* One function for each kind of row. Each also checks that its counters counted. */
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <linux/perf_event.h>
#include <perf_counter/perf_counter.h>

#include "bench.h"

/* Long enough for neither side to throttle. */
#define OVERFLOW_PERIOD		(emulated ? 200000 : 4000000)
#define OVERFLOW_WINDOW_TURNS	2000

#define MIXED_NAMES	"instructions,cycles,branches,branch-misses,task-clock,page-faults"

static const __u64 mixed_events[] = {
	HW(INSTRUCTIONS), HW(CPU_CYCLES), HW(BRANCH_INSTRUCTIONS), HW(BRANCH_MISSES),
	SW(TASK_CLOCK), SW(PAGE_FAULTS),
};

static struct counters counters;

struct cost measure_read(const struct setup *setup)
{
	struct cost cost;
	__u64 count;
	int fd;

	add_counters(&counters, setup, INSTRUCTIONS());
	fd = counters.fd[0];
	cost = CHEAPEST(nr_runs, read(fd, &count, sizeof(count)) == sizeof(count));
	require_counts(&counters, run_loop, 1);
	return cost;
}

struct cost measure_group_read(const struct setup *setup)
{
	ssize_t size = (1 + setup->nr) * sizeof(__u64);
	__u64 values[1 + PERF_COUNTER_MAX_MEMBERS];
	struct cost cost;
	int leader;

	add_counters(&counters, setup, INSTRUCTIONS(.read_group = true));
	leader = counters.fd[0];
	cost = CHEAPEST(nr_runs, read(leader, values, size) == size);
	require_group_counts(leader, setup->nr, 1);
	return cost;
}

static struct perf_counter_group *open_by_library(const char *names)
{
	struct perf_counter_error error;
	struct perf_counter_group *group = perf_counter_group_open(names, &error);

	require(group, "%s", error.message);
	return group;
}

/* The protocol that <linux/perf_event.h> lays down, less the times. */
static inline __attribute__((__always_inline__))
__u64 peer_user_read(const struct perf_event_mmap_page *page)
{
	__u32 lock, index;
	__u64 count;

	do {
		lock = page->lock;
		asm volatile("" : : : "memory");
		index = page->index;
		count = page->offset;
		if (__builtin_expect(page->cap_user_rdpmc && index, 1)) {
			unsigned int shift = 64 - page->pmc_width;
			__u64 low, high;

			asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (index - 1));
			count += (__s64)((high << 32 | low) << shift) >> shift;
		}
		asm volatile("" : : : "memory");
	} while (__builtin_expect(page->lock != lock, 0));
	return count;
}

/* Both sides' reads are inline, and end with the count in a register. */
#define USE(value) ({ asm volatile("" : : "r" (value)); })

static struct cost our_user_read(void)
{
	const struct perf_counter_group *group = open_by_library("instructions");
	struct meter meter = meter_for(nr_runs);
	__u64 before, count;

	while (meter.runs_left)
		meter_add(&meter, TIMED(perf_counter_read(group, &count); USE(count)));
	require(!perf_counter_read(group, &before), "cannot read a counter");
	run_loop();
	require(!perf_counter_read(group, &count), "cannot read a counter");
	require_loop(count - before, 1);
	return meter_result(&meter);
}

struct cost measure_user_read(const struct setup *setup)
{
	struct meter meter = meter_for(nr_runs);
	const struct perf_event_mmap_page *page;
	__u64 before;

	if (setup->side == OURS)
		return our_user_read();

	page = map_counter(open_counter(PEER, INSTRUCTIONS(), -1, -1), 0);
	while (meter.runs_left)
		meter_add(&meter, TIMED(USE(peer_user_read(page))));
	before = peer_user_read(page);
	run_loop();
	require_loop(peer_user_read(page) - before, 1);
	return meter_result(&meter);
}

static void cause_mixed_events(void)
{
	run_loop();
	touch(untouched_pages(1));
}

static void require_mixed_events(const __u64 *before, const __u64 *after)
{
	require_loop(after[0] - before[0], 1);
	for (int i = 1; i < ARRAY_SIZE(mixed_events); i++)
		require(after[i] > before[i], "member %d of the group did not count", i);
}

static struct cost our_user_group_read(void)
{
	const struct perf_counter_group *group = open_by_library(MIXED_NAMES);
	struct perf_counter_values before, after = {};
	struct cost cost = CHEAPEST(nr_runs, !perf_counter_group_read(group, &before));

	cause_mixed_events();
	require(!perf_counter_group_read(group, &after), "cannot read a group");
	require_mixed_events(before.count, after.count);
	return cost;
}

struct cost measure_user_group_read(const struct setup *setup)
{
	__u64 before[1 + ARRAY_SIZE(mixed_events)], after[ARRAY_SIZE(before)];
	struct cost cost;
	int leader = -1;

	if (setup->side == OURS)
		return our_user_group_read();

	for (int i = 0; i < ARRAY_SIZE(mixed_events); i++) {
		struct request request = { .config = mixed_events[i], .read_group = true };
		int fd = open_counter(PEER, request, -1, leader);

		if (!i)
			leader = fd;
	}
	cost = CHEAPEST(nr_runs, read(leader, before, sizeof(before)) == sizeof(before));
	cause_mixed_events();
	must(read(leader, after, sizeof(after)));
	require_mixed_events(before + 1, after + 1);
	return cost;
}

/* Both sides use the same numbers, here and for prctl(). */
static inline bool toggle(int fd)
{
	return !ioctl(fd, PERF_COUNTER_IOC_DISABLE, 0) && !ioctl(fd, PERF_COUNTER_IOC_ENABLE, 0);
}

static inline bool toggle_all(void)
{
	return !prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0) &&
	       !prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0);
}

/* In a group, only the leader is switched: it gates its members. */
struct cost measure_toggle(const struct setup *setup)
{
	struct cost cost;
	int leader;

	add_counters(&counters, setup, INSTRUCTIONS());
	leader = counters.fd[0];
	cost = CHEAPEST(nr_runs, toggle(leader));
	require_counts(&counters, run_loop, 1);
	must(ioctl(leader, PERF_COUNTER_IOC_DISABLE, 0));
	require_counts(&counters, run_loop, 0);
	return cost;
}

struct cost measure_prctl_toggle(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup, INSTRUCTIONS());
	cost = CHEAPEST(nr_runs, toggle_all());
	require_counts(&counters, run_loop, 1);
	must(prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0));
	require_counts(&counters, run_loop, 0);
	return cost;
}

/* The child's loop is not to be counted. */
static void switch_and_loop(void)
{
	run_loop_in_child();
	run_loop();
}

struct cost measure_switch(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup, INSTRUCTIONS());
	cost = cost_of_switch();
	require_counts(&counters, switch_and_loop, 1);
	return cost;
}

static void *time_switch(void *cost)
{
	*(struct cost *)cost = cost_of_switch();
	return NULL;
}

struct cost measure_bystander(const struct setup *setup)
{
	struct cost cost;
	pthread_t thread;

	add_counters(&counters, setup, INSTRUCTIONS());
	require(!pthread_create(&thread, NULL, time_switch, &cost), "cannot start a thread");
	pthread_join(thread, NULL);
	require_counts(&counters, run_loop, 1);
	return cost;
}

struct cost measure_open_close(const struct setup *setup)
{
	struct setup with_second = { .side = setup->side, .nr = 2 };
	struct cost cost;

	add_counters(&counters, setup, INSTRUCTIONS());
	cost = cost_of_open_close(setup->side);
	add_counters(&counters, &with_second, INSTRUCTIONS());
	require_counts(&counters, run_loop, 1);
	return cost;
}

struct cost measure_fork(const struct setup *setup)
{
	struct cost cost;

	add_counters(&counters, setup, INSTRUCTIONS(.inherit = true));
	cost = cost_of_fork();
	require_counts(&counters, run_loop_in_child, 1);
	return cost;
}

static struct cost cost_of_fault(void)
{
	struct meter meter = meter_for(nr_runs);

	for (const char *page = untouched_pages(nr_runs); meter.runs_left; page += PAGE_BYTES)
		meter_add(&meter, TIMED(touch(page)));
	return meter_result(&meter);
}

struct cost measure_fault_count(const struct setup *setup)
{
	struct cost cost;
	__u64 faults;

	add_counters(&counters, setup, (struct request){ .config = SW(PAGE_FAULTS) });
	cost = cost_of_fault();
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
	struct ring ring;
	size_t samples;

	if (setup->side == BASELINE)
		return cost_of_fault();

	add_counters(&counters, setup, (struct request){ .config = SW(PAGE_FAULTS), .period = 1 });
	ring = map_ring(setup->side, counters.fd[0], nr_runs + 100);
	cost = cost_of_fault();
	samples = count_samples(&ring, gettid(), touch, touch_end);
	require(samples == (size_t)nr_runs, "%zu samples of %d faults", samples, nr_runs);
	return cost;
}

/* Return by how much @head moved during a short loop. */
static __attribute__((__noinline__)) __u64 watch_head(const volatile __u64 *head)
{
	__u64 before = *head;

	spin(OVERFLOW_WINDOW_TURNS);
	return *head - before;
}

/* Of many short loops, only those that one sample interrupted are runs. */
struct cost measure_overflow(const struct setup *setup)
{
	long windows = 2L * (nr_runs + 10) * OVERFLOW_PERIOD / (2 * OVERFLOW_WINDOW_TURNS);
	struct meter meter = meter_for(nr_runs);
	static const __u64 still;
	__u64 wanted = 0, moved, overflows;
	struct ring ring = { .head = &still };

	add_counters(&counters, setup, INSTRUCTIONS(.period = OVERFLOW_PERIOD, .nmi = setup->nmi));
	if (setup->side != BASELINE) {
		ring = map_ring(setup->side, counters.fd[0], 4 * (nr_runs + 10));
		wanted = sizeof(struct sample);
	}
	while (meter.runs_left) {
		struct cost cost = TIMED(moved = watch_head(ring.head));

		if (moved == wanted)
			meter_add(&meter, cost);
		require(--windows, "too few samples came");
	}
	if (setup->side == BASELINE)
		return meter_result(&meter);

	must(ioctl(counters.fd[0], PERF_COUNTER_IOC_DISABLE, 0));
	require(count_samples(&ring, gettid(), spin, spin_end) > (size_t)nr_runs / 2,
		"the samples do not lie in the loop");
	overflows = read_count(counters.fd[0]) / OVERFLOW_PERIOD;
	/* One may have come before the ring was there, or be cut off by the DISABLE. */
	require(overflows - *ring.head / wanted <= 1, "%llu samples of %llu overflows",
		*ring.head / wanted, overflows);
	return meter_result(&meter);
}
