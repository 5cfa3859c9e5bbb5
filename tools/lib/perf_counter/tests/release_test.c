// SPDX-License-Identifier: GPL-2.0
/*
 * What a program built against library 1.0 has within it: its inline read, and
 * its way to begin a region. This includes none of the library's headers.
 */
#include <x86intrin.h>
#include <sys/param.h>

#include "release_1_0.h"
#include "test.h"

#define TURNS	1000

static bool has_pmu(void)
{
	return read_number("/sys/devices/system/cpu/perf_counters/counters");
}

static void spin(unsigned long turns)
{
	asm volatile("1: dec %0; jnz 1b" : "+r" (turns) : : "cc", "memory");
}

/* False where the program would call the library. */
static bool read_inline(const struct group *group, __u64 *count)
{
	const struct page *page = (const struct page *)((const char *)group + 4096);
	__u32 lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
	int index = __atomic_load_n(&page->index, __ATOMIC_ACQUIRE);
	__u64 raw;

	if (group->reader != __builtin_thread_pointer() || index <= 0)
		return false;
	raw = __rdpmc(index - 1);
	*count = page->offset + (__u32)raw + ((__s64)((raw >> 32) * group->raise) >> group->shift);
	asm volatile("" : : : "memory");
	return page->lock == lock;
}

TEST_IF(inline_read, has_pmu())
{
	struct group *group = perf_counter_group_open("branches:u", NULL);
	__u64 before, inlined, after;
	bool fast = false;

	for (int tries = 0; !fast && tries < 10; tries++) {
		CHECK_EQ(__perf_counter_read(group, &before), 0);
		spin(TURNS);
		fast = read_inline(group, &inlined);
		CHECK_EQ(__perf_counter_read(group, &after), 0);
	}
	/* It must never take a page of perf_events for ours. */
	CHECK_EQ(fast, !getenv("PERF_COUNTER_BACKEND"));
	CHECK_RANGE(fast ? inlined : after, before + TURNS, MIN(after, before + 2 * TURNS));
}

TEST_IF(region, has_pmu())
{
	struct group *group = perf_counter_group_open("branches:u,context-switches", NULL);
	struct { struct region region; __u64 guard; } held = { .guard = 7 };
	struct values values;

	do {
		__perf_counter_region_init(&held.region, group);
		perf_counter_region_end(&held.region);
		perf_counter_region_end(&held.region);
		perf_counter_region_end(&held.region);
		perf_counter_region_end(&held.region);
		spin(TURNS);
		perf_counter_region_end(&held.region);
		CHECK_EQ(perf_counter_region_values(&held.region, 1, &values), 0);
	} while (values.count[1]);
	CHECK_EQ(values.count[0], TURNS);
	CHECK_EQ(held.guard, 7);
}

TEST(events_and_errors)
{
	struct event *events;
	struct error error;

	CHECK_EQ(perf_counter_parse("cs,task-clock:u", &events, &error), 2);
	CHECK(events[1].hw[1] == (1ULL << 56 | 1) && events[1].hw[6] == 1 << 9);
	CHECK(events[1].flags == 1 << 4 && !strcmp(events[1].name, "task-clock:u"));
	CHECK_EQ(perf_counter_parse("cylces", &events, &error), -ENOENT);
	CHECK(error.code == ENOENT && strstr(error.message, "'cycles'"));
}
