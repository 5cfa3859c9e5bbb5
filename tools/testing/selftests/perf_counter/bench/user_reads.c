// SPDX-License-Identifier: GPL-2.0
/* Reads as a program that measures itself makes them: ours through the library. */
#include <linux/perf_event.h>
#include <perf_counter/perf_counter.h>

#include "bench.h"

/* What a setup with MIXED opens. */
#define MIXED_NAMES	"instructions,cycles,branches,branch-misses,task-clock,page-faults"
#define NR_MIXED	6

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
	require_loop(count - before);
	return meter_result(&meter);
}

struct cost measure_user_read(const struct setup *setup)
{
	struct meter meter = meter_for(nr_runs);
	const struct perf_event_mmap_page *page;
	__u64 before;

	if (setup->side == OURS)
		return our_user_read();

	page = map_counter(open_counter(setup, 0, -1), 0);
	while (meter.runs_left)
		meter_add(&meter, TIMED(USE(peer_user_read(page))));
	before = peer_user_read(page);
	run_loop();
	require_loop(peer_user_read(page) - before);
	return meter_result(&meter);
}

static void cause_mixed_events(void)
{
	run_loop();
	touch(untouched_pages(1));
}

static void require_mixed_events(const __u64 *before, const __u64 *after)
{
	require_loop(after[0] - before[0]);
	for (int i = 1; i < NR_MIXED; i++)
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
	__u64 before[1 + NR_MIXED], after[ARRAY_SIZE(before)];
	static struct counters counters;
	struct cost cost;
	int leader;

	if (setup->side == OURS)
		return our_user_group_read();

	add_counters(&counters, setup);
	leader = counters.fd[0];
	cost = CHEAPEST(nr_runs, read(leader, before, sizeof(before)) == sizeof(before));
	cause_mixed_events();
	must(read(leader, after, sizeof(after)));
	require_mixed_events(before + 1, after + 1);
	return cost;
}
