// SPDX-License-Identifier: GPL-2.0
/* The kernel's refusals, each with the sentence that it must turn into. */
#include <sys/resource.h>

#include "support.h"

#define FAULTS	SW(PAGE_FAULTS)

struct refusal {
	struct perf_counter_hw_event	hw;
	pid_t				pid;
	int				cpu;
	int				code;
	const char			*words;
};

static void check_refusal(const struct refusal *refusal, int group_fd)
{
	struct perf_counter_event event = { .hw = refusal->hw };

	context("%s", refusal->words);
	CHECK_EQ(perf_counter_event_open(&event, refusal->pid, refusal->cpu, group_fd, &error),
		 -refusal->code);
	CHECK_SAYS(refusal->code, refusal->words);
}

#define REFUSED(group_fd, ...)	check_refusal(&(struct refusal){ __VA_ARGS__ }, group_fd)

TEST(fields)
{
	static const struct refusal refusals[] = {
		{ { .config = FAULTS, .size = 8 }, 0, -1, EINVAL, "size" },
		{ { .config = FAULTS, .size = 8192 }, 0, -1, E2BIG, "size" },
		{ { .config = FAULTS, .__reserved_1 = 1 }, 0, -1, EINVAL, "reserved" },
		{ { .config = FAULTS, .record_type = 1 << 20 }, 0, -1, EINVAL, "record_type" },
		{ { .config = FAULTS, .read_format = 1 << 20 }, 0, -1, EINVAL, "read_format" },
		{ { .config = FAULTS, .irq_period = 1ULL << 63 }, 0, -1, EINVAL, "irq_period" },
		{ { .config = FAULTS, .block = 1 }, 0, -1, EINVAL, "set irq_period" },
		{ { .config = FAULTS, .exclude_user = 1, .exclude_kernel = 1 }, 0, -1, EINVAL,
		  "exclude_user" },
		{ { .config = FAULTS, .irq_period = 1, .block = 1, .signal_self = 1 }, 0, -1,
		  EINVAL, "signal_self" },
		{ { .config = FAULTS, .sole_owner = 1 }, -1, 0, EINVAL, "sole_owner" },
		{ { .config = FAULTS, .inherit = 1 }, -1, 0, EINVAL, "inherit" },
		{ { .config = FAULTS, .enable_on_exec = 1 }, -1, 0, EINVAL, "enable_on_exec" },
		{ { .config = FAULTS }, -1, -1, EINVAL, "pid and cpu" },
		{ { .config = FAULTS }, 0, 100000, EINVAL, "cpu names no CPU" },
		{ { .config = FAULTS }, 1 << 30, -1, ESRCH, "pid names no thread" },
		{ { .config = PERF_COUNTER_CONFIG(99, 0) }, 0, -1, ENOENT, "unknown type" },
		{ { .config = PERF_COUNTER_CONFIG(2, 999999) }, 0, -1, ENOENT, "no tracepoint" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		check_refusal(&refusals[i], -1);
}

TEST(groups)
{
	int leader = perf_counter_group_fd(open_group("cs"), 0);

	REFUSED(STDOUT_FILENO, { .config = FAULTS }, 0, -1, EBADF, "group_fd");
	REFUSED(leader, { .config = FAULTS, .pinned = 1 }, 0, -1, EINVAL, "only a leader");
	REFUSED(leader, { .config = FAULTS, .inherit = 1 }, 0, -1, EINVAL, "same pid, cpu and");
	CHECK(!perf_counter_group_open(long_group("cs", 33), &error));
	CHECK_SAYS(ENOSPC, "1 to 32");
}

TEST(explaining_the_bare_call)
{
	struct perf_counter_hw_event hw = { .config = FAULTS, .block = 1 };
	int lowest = CHECK_SYS(dup(0));

	close(lowest);
	CHECK_ERRNO(perf_counter_open(&hw, 0, -1, -1, 0), EINVAL);
	perf_counter_explain(EINVAL, &hw, 0, -1, -1, &error);
	CHECK_SAYS(EINVAL, "set irq_period");

	/* Asked again with no flags, the kernel opens it. That leaves the errno's sentence. */
	hw.block = 0;
	CHECK_ERRNO(perf_counter_open(&hw, 0, -1, -1, 1), EINVAL);
	perf_counter_explain(EINVAL, &hw, 0, -1, -1, &error);
	CHECK_SAYS(EINVAL, "flags");
	CHECK(!hw.explain && dup(0) == lowest);
}

TEST(descriptors)
{
	CHECK_SYS(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }));
	REFUSED(-1, { .config = FAULTS }, 0, -1, EMFILE, "ulimit -n");
}

TEST_IF(registers, has_pmu())
{
	REFUSED(-1, { .config = PERF_COUNTER_RAW(1 << 20) }, 0, -1, EINVAL, "reserved bits");
	open_group(long_group("branches:u", general_counters()));
	REFUSED(-1, { .config = HW(INSTRUCTIONS), .sole_owner = 1 }, -1, 0, EBUSY, "sole_owner");
	set_setting(PMU_DIR "overcommit", 0);
	REFUSED(-1, { .config = HW(BRANCH_INSTRUCTIONS) }, 0, -1, ENOSPC, "overcommit");
}

TEST_IF(no_pmu, !has_pmu())
{
	CHECK(!perf_counter_group_open("faults,instructions", &error));
	CHECK_SAYS(ENODEV, "cannot count instructions: this machine has no supported PMU");
}

TEST(ordinary_user)
{
	struct perf_counter_event *tracepoint = parse("SCHED:sched_switch"), *events;
	const struct perf_counter_event *event;

	become_ordinary();
	event = perf_counter_group_event(open_group("page-faults"), 0);
	CHECK(event->hw.exclude_kernel && !strcmp(event->name, "page-faults:u"));
	CHECK_EQ(event->flags, PERF_COUNTER_NARROWED);

	CHECK(!perf_counter_group_open("page-faults:uk", &error));
	CHECK_SAYS(EACCES, "exclude_kernel");
	REFUSED(-1, { .config = FAULTS }, -1, 0, EACCES, "whole CPU");
	REFUSED(-1, { .config = FAULTS, .exclude_kernel = 1 }, 1, -1, EACCES, "may not ptrace");
	REFUSED(-1, { .config = FAULTS, .exclude_kernel = 1, .nmi = 1, .irq_period = 1 }, 0, -1,
		EACCES, "nmi");
	REFUSED(-1, tracepoint->hw, 0, -1, EACCES, "tracepoint");
	CHECK_EQ(perf_counter_parse("sched:sched_switch", &events, &error), -EACCES);
	CHECK_SAYS(EACCES, "run as root");
}

TEST(paranoid)
{
	set_setting("/proc/sys/kernel/perf_counter_paranoid", 3);
	become_ordinary();
	CHECK(!perf_counter_group_open("page-faults", &error));
	CHECK_SAYS(EACCES, "paranoid is 3");
}
