// SPDX-License-Identifier: GPL-2.0
/*
 * Which counters can take an event, and the events that none can count rightly.
 * The figures are from the vendors' event lists.
 */
#include "peer.h"
#include "test.h"

#define RAW(code)	PERF_COUNTER_RAW(code)
#define CACHE(cache, op, result) PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_##cache,	\
	PERF_COUNTER_CACHE_OP_##op, PERF_COUNTER_CACHE_RESULT_##result)

#define CHECK_MISSING(config, why)	CHECK_REFUSED(USER_EVENT(config), 0, 0, -1, ENOENT, why)

/* Of a hybrid's performance cores, or of all. CPU 0 is one of those. */
static bool is_core(const char *name)
{
	char text[32];

	CHECK(read_text(PMU_DIR "performance/microarchitecture", text, sizeof(text)) ||
	      read_text(PMU_DIR "microarchitecture", text, sizeof(text)));
	return !strcmp(text, name);
}

/* A group takes this event @expected times, and no more. */
static void check_counters(__u64 code, int expected)
{
	int leader = open_counter(USER_EVENT(RAW(code)), 0, 0, -1);

	context("event %#llx", code);
	for (int i = 1; i < expected; i++)
		CHECK_EQ(open_counter(USER_EVENT(RAW(code)), 0, 0, leader), leader + i);
	CHECK_ERRNO(try_open(USER_EVENT(RAW(code)), 0, 0, leader), ENOSPC);
	close_group(leader, expected);
}

TEST_IF(intel_pseudo_codes, is_intel())
{
	static const __u64 codes[] = {
		0x0000, 0x0100, 0x0200, 0x0400, 0x0500, 0x0700, 0x8000, 0x8100, 0x8700, 0x1000300,
	};

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		CHECK_MISSING(RAW(codes[i]), PSEUDO_EVENT);
	close(open_self(USER_EVENT(RAW(0x0300))));
}

static bool is_cove(void)
{
	return is_core("golden-cove") || is_core("lion-cove") || is_core("panther-cove");
}

TEST_IF(intel_second_registers, is_core("skylake") || is_cove())
{
	static const __u64 codes[] = { 0x01b7, 0x01bb, 0x012a, 0x012b, 0x01c6, 0x01cd, 0x10001b7 };

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		CHECK_MISSING(RAW(codes[i]), SECOND_REGISTER);
	if (is_core("skylake"))
		return;
	CHECK_MISSING(RAW(0x04c2), SECOND_REGISTER);
	CHECK_MISSING(RAW(0x40ad), SECOND_REGISTER);
}

/* Codes that later need a second register are ordinary events here. */
TEST_IF(core2, is_core("core2"))
{
	check_counters(0x0010, 1);
	check_counters(0x0012, 1);
	check_counters(0x01cb, 1);
	check_counters(0x012a, 2);
	check_counters(0x01c6, 2);
	check_counters(0x01cd, 2);
}

TEST_IF(skylake, is_core("skylake"))
{
	check_counters(0x01c0, 1);
	check_counters(0x81d0, 4);
	check_counters(0x00c0, 5);
	check_counters(0x0300, 1);
}

TEST_IF(golden_cove, is_core("golden-cove"))
{
	check_counters(0x04a4, 1);	/* TOPDOWN.BAD_SPEC_SLOTS */
	check_counters(0x02cd, 1);	/* MEM_TRANS_RETIRED.STORE_SAMPLE */
	check_counters(0x0151, 4);	/* L1D.REPLACEMENT */
	check_counters(0x81d0, 4);	/* MEM_INST_RETIRED.ALL_LOADS */
	check_counters(0x50005a3, 4);	/* CYCLE_ACTIVITY.STALLS_L2_MISS */
	check_counters(0x40004a3, 8);	/* CYCLE_ACTIVITY.STALLS_TOTAL */
	check_counters(0x01ae, 8);	/* UOPS_ISSUED.ANY */
	check_counters(0x11c4, 8);	/* BR_INST_RETIRED.COND */
	check_counters(0x01a4, 9);	/* TOPDOWN.SLOTS_P, which a fixed counter has too */
	check_counters(0x0300, 9);
}

TEST_IF(zen_pairs, is_amd() && machine()->family >= 0x17)
{
	CHECK_MISSING(RAW(0xff03), SECOND_REGISTER);
	CHECK_MISSING(RAW(0xf000000ff), PSEUDO_EVENT);
}

TEST_IF(northbridge, is_amd() && machine()->family >= 0x0f && machine()->family < 0x17)
{
	CHECK_MISSING(RAW(0x07e0), MISCOUNTS);
}

TEST_IF(unknown_cache_events, has_pmu())
{
	static const __u64 ids[] = {
		PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_MAX, 0, 0),
		PERF_COUNTER_HW_CACHE(0, PERF_COUNTER_CACHE_OP_MAX, 0),
		PERF_COUNTER_HW_CACHE(0, 0, PERF_COUNTER_CACHE_RESULT_MAX),
		PERF_COUNTER_HW_CACHE(0, 0, 0) | 0x20000,
		PERF_COUNTER_HW_CACHE(0, 0, 0) | 1ULL << 32,
		PERF_COUNTER_HW_CACHE(0, 0, 0) - 1,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		CHECK_MISSING(ids[i], UNKNOWN_EVENT);
	CHECK_MISSING(CACHE(NODE, READ, MISS), NOT_ON_THIS_CPU);
}

/* The code in the first general counter of CPU 0, which either side takes if it can */
static __u64 select_in_use(void)
{
	__u32 first = is_intel() ? 0x186 : machine()->counters > 4 ? 0xc0010200 : 0xc0010000;

	return read_msr(0, first) & 0xfff00ffffULL;
}

/* Each that sysfs lists opens, and no other. Where perf_events has it, the codes agree. */
TEST_IF(cache_events, has_pmu() && has_file("/dev/cpu/0/msr"))
{
	static const char * const caches[] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char * const ops[] = {
		"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
	};
	char list[1024] = "\n", name[64];
	int compared = 0;

	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	CHECK(read_text(PMU_DIR "performance/cache_events", list + 1, sizeof(list) - 2) ||
	      read_text(PMU_DIR "cache_events", list + 1, sizeof(list) - 2));
	strcat(list, "\n");

	for (size_t i = 0; i < ARRAY_SIZE(caches) * ARRAY_SIZE(ops); i++) {
		int cache = i / ARRAY_SIZE(ops), op = i % ARRAY_SIZE(ops) / 2, result = i % 2, fd;
		struct perf_event_attr attr = {
			.size	= sizeof(attr),
			.type	= PERF_TYPE_HW_CACHE,
			.config	= cache | op << 8 | result << 16,
		};
		__u64 ours;

		snprintf(name, sizeof(name), "\n%s-%s\n", caches[cache], ops[2 * op + result]);
		context("%s", name + 1);
		fd = try_open(EVENT(PERF_COUNTER_HW_CACHE(cache, op, result)), 0, 0, -1);
		CHECK_EQ(fd >= 0, !!strstr(list, name));
		if (fd < 0)
			continue;
		ours = select_in_use();
		close(fd);

		/* There its codes need a second MSR, or on new cores are not on Intel's lists. */
		if (is_intel() && (strstr(name, "LLC") || strstr(name, "branch")))
			continue;
		/* A fixed counter has it. */
		if (is_core("core2") && !strcmp(name, "\niTLB-loads\n"))
			continue;
		fd = syscall(SYS_perf_event_open, &attr, 0, 0, -1, 0);
		if (fd < 0)
			continue;
		CHECK_EQ(select_in_use(), ours);
		close(fd);
		compared++;
	}
	CHECK(compared >= 5 || is_core("unknown") || is_core("panther-cove"));
}
