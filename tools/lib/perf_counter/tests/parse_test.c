// SPDX-License-Identifier: GPL-2.0
/* Names of events. These need no perf_counter in the kernel. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>

#include "support.h"

TEST(spellings)
{
	static const struct {
		const char	*name;
		__u64		config;
	} cases[] = {
		{ "cycles", HW(CPU_CYCLES) },
		{ "cpu-cycles", HW(CPU_CYCLES) },
		{ "Instructions", HW(INSTRUCTIONS) },
		{ "cache-references", HW(CACHE_REFERENCES) },
		{ "cache-misses", HW(CACHE_MISSES) },
		{ "BRANCHES", HW(BRANCH_INSTRUCTIONS) },
		{ "branch-instructions", HW(BRANCH_INSTRUCTIONS) },
		{ "branch-misses", HW(BRANCH_MISSES) },
		{ "bus-cycles", HW(BUS_CYCLES) },
		{ "ref-cycles", HW(REF_CYCLES) },
		{ "cpu-clock", SW(CPU_CLOCK) },
		{ "task-clock", SW(TASK_CLOCK) },
		{ "wall-clock", SW(WALL_CLOCK) },
		{ "faults", SW(PAGE_FAULTS) },
		{ "cs", SW(CONTEXT_SWITCHES) },
		{ "migrations", SW(CPU_MIGRATIONS) },
		{ "minor-faults", SW(PAGE_FAULTS_MIN) },
		{ "major-faults", SW(PAGE_FAULTS_MAJ) },
		{ "idle-cycles-backend", HW(STALLED_CYCLES_BACKEND) },
		{ "L1-dcache-load-misses", 0x10001 },
		{ "llc-stores", 0x10210 },
		{ "dTLB-prefetch-misses", 0x10321 },
		{ "cpu_core/branches/", HW(BRANCH_INSTRUCTIONS) },
		{ "cpu_atom/r1c4,cmask=1/", PERF_COUNTER_RAW(0x10001c4) },
		{ "r00c0", PERF_COUNTER_RAW(0xc0) },
		{ "R0x1C4", PERF_COUNTER_RAW(0x1c4) },
		{ "cpu/event=0xc4,umask=1/", PERF_COUNTER_RAW(0x1c4) },
		{ "cpu/event=0xd1,umask=0x101/", PERF_COUNTER_RAW(0x100000001d1) },
		{ "cpu/r1c4,umask=2/", PERF_COUNTER_RAW(0x2c4) },
		{ "cpu/event=0x1d0, inv, edge, cmask=16/u", PERF_COUNTER_RAW(0x1108400d0) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		context("%s", cases[i].name);
		CHECK_EQ(parse(cases[i].name)->hw.config, cases[i].config);
		CHECK(!strcmp(parse(cases[i].name)->name, cases[i].name));
	}
}

TEST(modifiers)
{
	struct perf_counter_event *events = parse("cs, cs:u, cs:K, cs:uk, cs:u:q, cs:De");

	CHECK_EQ(events[0].flags, PERF_COUNTER_ANY_MODE);
	CHECK(!events[0].hw.exclude_user && !events[0].hw.exclude_kernel);
	CHECK(!events[1].hw.exclude_user && events[1].hw.exclude_kernel && !events[1].flags);
	CHECK(events[2].hw.exclude_user && !events[2].hw.exclude_kernel);
	CHECK(!events[3].hw.exclude_user && !events[3].hw.exclude_kernel && !events[3].flags);
	CHECK(events[4].hw.exclude_kernel && events[4].hw.exclude_irq && !events[4].hw.pinned);
	CHECK(events[5].hw.pinned && events[5].hw.exclusive && !events[5].hw.exclude_irq);
}

TEST(groups_and_spaces)
{
	struct perf_counter_event *events;

	CHECK_EQ(perf_counter_parse(" faults ,\t{ cs , task-clock:k }:uD ,cs\n", &events, NULL), 4);
	CHECK(!strcmp(events[0].name, "faults"));
	CHECK(!strcmp(events[1].name, "cs:uD"));
	CHECK(events[1].hw.pinned && events[1].hw.exclude_kernel && !events[1].flags);
	CHECK(!events[2].hw.pinned && !events[2].hw.exclude_kernel && !events[2].hw.exclude_user);
	CHECK_EQ(events[2].flags, PERF_COUNTER_MEMBER | PERF_COUNTER_NANOSECONDS);
	CHECK_EQ(events[3].flags, PERF_COUNTER_ANY_MODE);
}

TEST(kinds_of_core)
{
	struct perf_counter_event *events = parse("cpu/r1/,cpu_core/event=1/,CPU_ATOM/cycles/u");

	CHECK_EQ(events[0].hw.core_type, PERF_COUNTER_CORE_ANY);
	CHECK_EQ(events[1].hw.core_type, PERF_COUNTER_CORE_PERFORMANCE);
	CHECK_EQ(events[2].hw.core_type, PERF_COUNTER_CORE_EFFICIENCY);
	CHECK(events[2].hw.exclude_kernel);
}

static struct perf_event_attr attr_of(const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	const struct perf_counter_event *event = parse(name);

	context("%s", name);
	CHECK(event->flags & PERF_COUNTER_VIA_PERF_EVENTS);
	CHECK_GE(perf_counter_event_attr(event, 0, &attr, &error), 1);
	return attr;
}

TEST(only_of_perf_events)
{
	struct perf_event_attr attr = attr_of("mem:0x123456789a0/8:w:u,cs");

	CHECK(attr.type == PERF_TYPE_BREAKPOINT && attr.bp_type == HW_BREAKPOINT_W);
	CHECK(attr.bp_addr == 0x123456789a0 && attr.bp_len == 8 && attr.exclude_kernel);
	attr = attr_of("mem:4096");
	CHECK(attr.bp_type == HW_BREAKPOINT_RW && attr.bp_addr == 4096 && attr.bp_len == 4);
	CHECK_EQ(attr_of("mem:0x1000:x").bp_len, sizeof(long));

	attr = attr_of("cpu/event=0xb7,umask=1,offcore_rsp=0x3fbc008fff/");
	CHECK(attr.config == 0x1b7 && attr.config1 == 0x3fbc008fff);
	CHECK_EQ(attr_of("cpu/event=0x3c,any/").config, 0x20003c);
	CHECK_EQ(attr_of("cycles:upp").precise_ip, 2);
	CHECK_EQ(attr_of("{cycles,branches}:ppp").precise_ip, 3);
	CHECK_EQ(attr_of("alignment-faults").config, PERF_COUNT_SW_ALIGNMENT_FAULTS);
}

TEST(own_name)
{
	CHECK(!strcmp(parse("cpu/event=0xc0,name='a, {b}/:u'/,cs")->name, "a, {b}/:u"));
}

TEST(bad_syntax)
{
	static const char *const cases[][2] = {
		{ "", "column 1" },
		{ "cs,", "column 4" },
		{ "cs,,faults", "column 4" },
		{ "{}", "column 2" },
		{ "{cs", "close the group" },
		{ "cs}", "braces in pairs" },
		{ "{cs,{faults}}", "within a group" },
		{ "{cs}:", "modifiers" },
		{ "{cs}:z", "':z' is not a modifier" },
		{ "cycles:pppp", "':pppp' is not a modifier" },
		{ "cycles:", "not a modifier" },
		{ "r8000000000000000", "too long" },
		{ "r100000000000000000000", "too long" },
		{ "cpu/event=0xc0", "list of terms" },
		{ "cpu/umask=65536/", "out of range" },
		{ "cpu/event/", "out of range" },
		{ "cpu/event=-1/", "out of range" },
		{ "cpu/cycles,umask=1/", "cannot follow a generic event" },
		{ "cpu/config=0x8000000000000000/", "out of range" },
		{ "mem:here", "is not a breakpoint" },
		{ "mem:0x1000:z", "is not a breakpoint" },
		{ "cpu/colour=1/", "'colour' is not a term" },
	};
	struct perf_counter_event *events;
	char endless[1000] = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		context("%s", cases[i][0]);
		CHECK_EQ(perf_counter_parse(cases[i][0], &events, &error), -EINVAL);
		CHECK_SAYS(EINVAL, cases[i][1]);
	}
	memset(endless, 'x', sizeof(endless) - 1);
	CHECK_EQ(perf_counter_parse(endless, &events, &error), -EINVAL);
	CHECK_SAYS(EINVAL, "shorten");
	CHECK(!perf_counter_group_open(NULL, NULL) && errno == EINVAL);
}

TEST(nearest_name)
{
	static const char *const cases[][2] = {
		{ "instrucions:u", "nearest is 'instructions'" },
		{ "instr", "nearest is 'instructions'" },
		{ "CYLCES", "nearest is 'cycles'" },
		{ "cs,page_fault", "nearest is 'page-faults'" },
		{ "branch-miss", "nearest is 'branch-misses'" },
		{ "qqqqqqqqqqqqqqqqqqqqqqqq", "qq'; 'perf-counter list'" },
		{ "task\nclock", "nearest is 'task-clock'" },
	};
	struct perf_counter_event *events;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CHECK_EQ(perf_counter_parse(cases[i][0], &events, &error), -ENOENT);
		CHECK_SAYS(ENOENT, cases[i][1]);
	}
}
