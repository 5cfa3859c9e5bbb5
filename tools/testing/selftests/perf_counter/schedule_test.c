// SPDX-License-Identifier: GPL-2.0
/* Who gets the registers: turns, pinned, exclusive, sole_owner and the sysfs settings. */
#include "counting.h"
#include "peer.h"
#include "test.h"

#define RESERVE		PMU_DIR "reserve_percpu"
#define OVERCOMMIT	PMU_DIR "overcommit"

#define ALL		(machine()->general_counters)

/* A hybrid's big cores have more than ALL. */
static void __constructor start_on_a_small_core(void)
{
	if (has_file(PMU_DIR "efficiency"))
		pin_to_smallest_core();
}

/* thread_group(size, .pinned = 1) */
#define thread_group(size, ...)	open_branch_group(EVENT(0, __VA_ARGS__), 0, -1, size)
#define cpu_group(size, ...)	open_branch_group(EVENT(0, __VA_ARGS__), -1, our_cpu(), size)

/* The last CPU, which is the tickless one where there is any. */
static int our_cpu(void)
{
	int cpu = machine()->nr_cpus - 1;

	pin_to_cpu(cpu);
	return cpu;
}

/* What a group gains while the thread spins for @ns of the time it is enabled. */
static struct reading watch(int leader, __u64 ns)
{
	struct group_reading before = read_group(leader), after;

	do {
		spin(LOOP);
		after = read_group(leader);
	} while (after.enabled - before.enabled < ns);

	return (struct reading){ after.counts[0] - before.counts[0],
				 after.enabled - before.enabled, after.running - before.running };
}

/* Long enough for a few turns */
#define A_WHILE		15000000

static bool is_always_on(int leader)
{
	struct reading gain = watch(leader, A_WHILE);

	return gain.count >= LOOP && gain.running == gain.enabled;
}

static bool is_never_on(int leader)
{
	struct reading gain = watch(leader, A_WHILE);

	return !gain.count && !gain.running;
}

/* A CPU's group may run whenever this thread is preempted, but never sees its loops. */
static bool misses_this_thread(int leader)
{
	return watch(leader, A_WHILE).count < LOOP / 10;
}

/* Returns only if the group both gets the PMU and has to give it up, @turns times. */
static void await_turns(int leader, int turns)
{
	while (turns--) {
		while (watch(leader, 0).running)
			;
		while (!watch(leader, 0).count)
			;
	}
}

TEST_IF(times_are_equal_when_all_fit, has_pmu())
{
	int first = thread_group(1), wide = cpu_group(1);

	for (int i = 2; i < ALL; i++)
		thread_group(1);
	thread_group(ALL, .disabled = 1);
	switch_out(3);
	CHECK(is_always_on(first));

	for (int fd = first; fd < first + ALL; fd++) {
		struct group_reading group = read_group(fd);

		context("%s", fd == wide ? "the CPU's" : "the thread's");
		CHECK_EQ(group.running, group.enabled);
	}
}

TEST_IF(thread_groups_take_turns, has_pmu())
{
	int big = thread_group(ALL), small = thread_group(1), other = thread_group(ALL);

	our_cpu();
	await_turns(big, 2);
	await_turns(small, 2);
	await_turns(other, 2);

	close_group(big, ALL);
	control(other, DISABLE);
	CHECK(is_always_on(small));
}

TEST_IF(cpu_groups_take_turns, has_pmu())
{
	int first = cpu_group(ALL), second = cpu_group(ALL);

	await_turns(first, 2);
	await_turns(second, 2);
}

TEST_IF(cpu_and_thread_groups_take_turns, has_pmu())
{
	int wide = cpu_group(ALL), own = thread_group(ALL);

	await_turns(wide, 2);
	await_turns(own, 2);
}

TEST_IF(groups_bound_to_a_cpu_compete_only_there, has_pmu() && has_cpus(2))
{
	int here = our_cpu(), anywhere = thread_group(ALL);
	int pinned = open_branch_group(EVENT(0, .pinned = 1), 0, 0, ALL);
	int bound = open_branch_group(EVENT(0), 0, here, ALL);

	await_turns(bound, 2);
	await_turns(anywhere, 2);
	CHECK(is_never_on(pinned));

	pin_to_cpu(0);
	CHECK(is_always_on(pinned));
	CHECK(is_never_on(bound));
	control(pinned, DISABLE);
	CHECK(is_always_on(anywhere));
}

TEST_IF(disabled_members_leave_room, has_pmu())
{
	int big = thread_group(ALL), small = thread_group(1);

	control(big + 1, DISABLE);
	while (!is_always_on(small))
		;
	CHECK(is_always_on(big));
	control(big + 1, ENABLE);
	await_turns(small, 1);
}

TEST_IF(family_15h_takes_turns_on_three_registers, is_amd() && machine()->family == 0x15)
{
	int first = open_self(USER_EVENT(HW(CPU_CYCLES), WHOLE));

	thread_group(3, .pinned = 1);
	open_self(USER_EVENT(HW(CPU_CYCLES)));
	open_self(USER_EVENT(HW(CPU_CYCLES)));
	CHECK(is_always_on(first));
	open_self(USER_EVENT(HW(CPU_CYCLES)));
	await_turns(first, 2);
}

TEST_IF(turns_on_an_idle_cpu, has_pmu() && has_cpus(2))
{
	int first = cpu_group(ALL), second = cpu_group(ALL);

	pin_to_cpu(0);
	while (read_group(first).running < A_WHILE || read_group(second).running < A_WHILE)
		usleep(A_WHILE / 1000);
	CHECK_LT(read_group(second).running, read_group(second).enabled);
}

/* Never on the CPU for a whole turn, yet no group may starve. */
TEST_IF(turns_of_a_thread_that_keeps_sleeping, has_pmu())
{
	int first = thread_group(ALL), second = thread_group(ALL);

	while (read_group(first).counts[0] < 5 * LOOP || read_group(second).counts[0] < 5 * LOOP) {
		spin(LOOP / 2);
		switch_out(1);
	}
	CHECK_LT(read_group(first).running, read_group(first).enabled);
}

/* Each region is far shorter than a turn. */
TEST_IF(turns_go_on_across_short_regions, has_pmu())
{
	int first = thread_group(ALL), nr = 4;

	for (int i = 1; i < nr; i++)
		thread_group(ALL);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
	for (int i = 0; i < nr; i++)
		control(first + i * ALL, RESET);

	for (int i = 0; i < 200; i++) {
		CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
		spin(1000);
		CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
	}
	for (int i = 0; i < nr; i++)
		CHECK_GE(read_group(first + i * ALL).counts[0], 200 * 1000 / nr / 4);
}

TEST_IF(no_branch_is_lost_between_turns, has_pmu())
{
	int first = thread_group(ALL, .disabled = 1), second = thread_group(ALL, .disabled = 1);
	int clock = open_self(EVENT(SW(TASK_CLOCK), .disabled = 1));
	__u64 loops = 0;

	while (read_count(clock) < 4 * A_WHILE) {
		CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
		spin(20 * LOOP);
		CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
		loops += 20;
	}
	CHECK_ABOUT(read_group(first).counts[0] + read_group(second).counts[ALL - 1], loops * LOOP);
}

TEST_IF(scaled_counts_are_within_5_percent, has_pmu() && has_steady_time())
{
	const unsigned long turns = 30000000;
	int first = thread_group(1, .disabled = 1), nr = 2 * ALL;

	for (int i = 1; i < nr; i++)
		thread_group(1, .disabled = 1);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	spin(turns);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));

	for (int i = 0; i < nr; i++) {
		struct group_reading group = read_group(first + i);

		context("counter %d", i);
		CHECK_RANGE(100 * group.running / group.enabled, 40, 60);
		CHECK_RANGE(group.counts[0] * group.enabled / group.running,
			    turns / 100 * 95, turns / 100 * 105);
	}
}

static bool turn_timer_runs(void)
{
	static char timers[1 << 20];

	CHECK(read_text("/proc/timer_list", timers, sizeof(timers)));
	return strstr(timers, "turn_timer");
}

TEST_IF(no_timer_while_all_fit, has_pmu() && has_file("/proc/timer_list"))
{
	int extra;

	our_cpu();
	thread_group(ALL);
	usleep(A_WHILE / 1000);
	CHECK(!turn_timer_runs());

	/* The list leaves out a timer whose function is running. */
	extra = thread_group(1);
	CHECK(turn_timer_runs() || turn_timer_runs());

	control(extra, DISABLE);
	usleep(A_WHILE / 1000);
	CHECK(!turn_timer_runs());
}

TEST_IF(software_groups_are_always_on, has_pmu())
{
	int clock = open_self(EVENT(SW(TASK_CLOCK), .read_format = WITH_TIMES | WITH_GROUP));

	thread_group(ALL, .pinned = 1, .exclusive = 1);
	thread_group(1);
	watch(clock, A_WHILE);
	control(clock, DISABLE);
	CHECK_EQ(read_group(clock).running, read_group(clock).enabled);
}

TEST_IF(software_members_wait_with_their_group, has_pmu())
{
	int hog = thread_group(ALL, .pinned = 1), waiting = thread_group(1);
	int faults = open_member(FAULTS(), waiting);
	int clock = open_member(EVENT(SW(TASK_CLOCK)), waiting);

	touch_pages(10);
	CHECK_EQ(read_count(faults) | read_count(clock), 0);
	control(hog, DISABLE);
	touch_pages(10);
	CHECK_EQ(read_count(faults), 10);
}

TEST_IF(pinned_goes_before_the_rest, has_pmu())
{
	int wide = cpu_group(ALL), own = thread_group(ALL), small = thread_group(ALL - 1);
	int pinned = thread_group(1, .pinned = 1);

	CHECK(is_always_on(pinned));
	CHECK(misses_this_thread(wide));
	CHECK(is_never_on(own));
	while (!watch(small, 0).count)
		;
}

TEST_IF(one_pinned_group_too_many, has_pmu())
{
	int first = thread_group(ALL, .pinned = 1), second = thread_group(2, .pinned = 1);

	CHECK(in_error_state(second));
	CHECK(in_error_state(second + 1));
	CHECK(is_always_on(first));

	control(second, ENABLE);
	CHECK(in_error_state(second));

	/* Room alone does not end the error state. */
	close_group(first, ALL);
	switch_out(1);
	CHECK(in_error_state(second));
	control(second, ENABLE);
	CHECK(is_always_on(second));
}

TEST_IF(pinned_cpu_group_goes_before_pinned_thread_group, has_pmu())
{
	int own, wide;

	our_cpu();
	own = thread_group(1, .pinned = 1);
	spin(LOOP);
	wide = cpu_group(ALL, .pinned = 1);
	CHECK(in_error_state(own));
	CHECK(is_always_on(wide));
	CHECK(in_error_state(cpu_group(1, .pinned = 1)));

	/* The count is kept, and prctl() enables as the ioctl does. */
	control(wide, DISABLE);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	CHECK_ABOUT(read_group(own).counts[0], LOOP);
}

TEST_IF(pinned_thread_moves_to_a_full_cpu, has_pmu() && has_cpus(2))
{
	int wide = cpu_group(ALL, .pinned = 1), own;

	pin_to_cpu(0);
	own = thread_group(1, .pinned = 1);
	CHECK(is_always_on(own));
	our_cpu();
	CHECK(is_always_on(wide));
	pin_to_cpu(0);
	CHECK(in_error_state(own));
}

TEST_IF(exclusive_is_alone, has_pmu())
{
	int own = thread_group(1), wide = cpu_group(1);
	int exclusive = thread_group(1, .pinned = 1, .exclusive = 1);

	CHECK(is_always_on(exclusive));
	CHECK(is_never_on(own));
	CHECK(misses_this_thread(wide));
	CHECK(in_error_state(thread_group(1, .pinned = 1)));
}

TEST_IF(exclusive_waits_for_pinned, has_pmu())
{
	int pinned = cpu_group(1, .pinned = 1), exclusive = thread_group(1, .exclusive = 1);

	CHECK(is_never_on(exclusive));
	CHECK(in_error_state(thread_group(1, .pinned = 1, .exclusive = 1)));
	close(pinned);
	CHECK(is_always_on(exclusive));
}

TEST_IF(exclusive_takes_turns, has_pmu())
{
	int plain = thread_group(1), exclusive = thread_group(1, .exclusive = 1);
	struct group_reading a, b;

	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));
	control(plain, RESET);
	control(exclusive, RESET);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	await_turns(plain, 2);
	await_turns(exclusive, 2);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));

	a = read_group(plain);
	b = read_group(exclusive);
	CHECK_LE(a.running + b.running, a.enabled > b.enabled ? a.enabled : b.enabled);
}

TEST_IF(sole_owner_waits_for_threads, has_pmu())
{
	struct worker worker = start_worker();
	int fd = open_thread(BRANCHES(.disabled = 1), worker.pid);

	open_self(EVENT(SW(PAGE_FAULTS)));
	CHECK_ERRNO(try_open(BRANCHES(.sole_owner = 1), -1, 0, -1), EBUSY);
	close(fd);
	open_cpu(BRANCHES(.sole_owner = 1), 0);
}

TEST_IF(sole_owner_does_not_wait_for_the_dead, has_pmu())
{
	struct worker worker = start_worker();

	open_thread(BRANCHES(.inherit = 1), worker.pid);
	stop_worker(&worker);
	open_cpu(BRANCHES(.sole_owner = 1), 0);
}

TEST_IF(sole_owner_keeps_threads_out, has_pmu())
{
	int first = cpu_group(1, .sole_owner = 1);
	int second = open_cpu(BRANCHES(.sole_owner = 1, .disabled = 1), 0);
	int software = open_self(EVENT(SW(PAGE_FAULTS)));

	cpu_group(1);
	CHECK(is_always_on(first));
	CHECK_ERRNO(try_open_self(BRANCHES()), EBUSY);
	CHECK_ERRNO(try_open(BRANCHES(), 0, 0, -1), EBUSY);
	CHECK_ERRNO(try_open(BRANCHES(), 0, -1, software), EBUSY);

	close(first);
	CHECK_ERRNO(try_open_self(BRANCHES()), EBUSY);
	close(second);
	open_self(BRANCHES());
}

TEST(settings_refuse_nonsense)
{
	static const char * const bad[] = { "-1", "words", "1 1", "4294967296" };
	char too_many[16];

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		context("\"%s\"", bad[i]);
		CHECK_EQ(write_text(RESERVE, bad[i]), -1);
	}
	snprintf(too_many, sizeof(too_many), "%d", machine()->counters + 1);
	CHECK_ERRNO(write_text(RESERVE, too_many), EINVAL);
	CHECK_ERRNO(write_text(OVERCOMMIT, "2"), EINVAL);
	CHECK_EQ(read_number(RESERVE), 0);
	CHECK_EQ(read_number(OVERCOMMIT), 1);

	become_user(ORDINARY_UID);
	CHECK_ERRNO(write_text(RESERVE, "0"), EACCES);
	CHECK_ERRNO(write_text(OVERCOMMIT, "1"), EACCES);
}

TEST_IF(reserved_registers_are_for_cpus, has_pmu())
{
	int own, wide;

	set_setting(RESERVE, 1);
	CHECK_EQ(read_number(RESERVE), 1);
	own = thread_group(ALL - 1);
	CHECK_ERRNO(try_open(BRANCHES(), 0, -1, own), ENOSPC);

	wide = cpu_group(1);
	CHECK(is_always_on(own));
	CHECK(is_always_on(wide));

	close(wide);
	await_turns(thread_group(1), 1);
	cpu_group(ALL);

	set_setting(RESERVE, machine()->counters);
	CHECK_ERRNO(try_open_self(INSTRUCTIONS()), ENOSPC);
}

TEST_IF(reserving_applies_to_open_counters, has_pmu())
{
	int own = thread_group(ALL);

	CHECK(is_always_on(own));
	set_setting(RESERVE, 1);
	CHECK(is_never_on(own));
	set_setting(RESERVE, 0);
	CHECK(is_always_on(own));
}

TEST_IF(no_overcommit_on_a_thread, has_pmu())
{
	struct worker worker = start_worker();
	int first, last;

	set_setting(OVERCOMMIT, 0);
	first = thread_group(ALL - 1);
	CHECK_ERRNO(try_open_self(BRANCHES(.exclusive = 1)), ENOSPC);
	last = thread_group(1, .disabled = 1);
	CHECK_ERRNO(try_open_self(BRANCHES()), ENOSPC);
	CHECK_ERRNO(try_open(BRANCHES(), 0, -1, last), ENOSPC);

	open_self(EVENT(SW(TASK_CLOCK)));
	open_thread(BRANCHES(), worker.pid);
	CHECK(is_always_on(first));
	close(last);
	open_self(BRANCHES());
}

TEST_IF(no_overcommit_on_a_cpu, has_pmu())
{
	int wide;

	set_setting(OVERCOMMIT, 0);
	wide = cpu_group(ALL);
	CHECK_ERRNO(try_open(BRANCHES(), -1, our_cpu(), -1), ENOSPC);
	CHECK_ERRNO(try_open_self(BRANCHES()), ENOSPC);
	if (has_cpus(2)) {
		close(open_cpu(BRANCHES(), 0));
		close(open_counter(BRANCHES(), 0, 0, -1));
	}

	close_group(wide, ALL);
	thread_group(ALL);
	CHECK_ERRNO(try_open(BRANCHES(), -1, our_cpu(), -1), ENOSPC);
}
