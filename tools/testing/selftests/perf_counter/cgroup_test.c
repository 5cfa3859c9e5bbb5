// SPDX-License-Identifier: GPL-2.0
/* Counting by cgroup. */
#include <poll.h>
#include <linux/capability.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "cgroups.h"
#include "counting.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define TIMES		.read_format = WITH_TIMES
#define TURNS		1000
#define LAP		RELAY_INSTRUCTIONS(TURNS)
#define LAP_BRANCHES	RELAY_BRANCHES(TURNS)

static void check_took_no_turns(int leader)
{
	struct group_reading group = read_group(leader);

	CHECK_GT(group.running, 0);
	CHECK_EQ(group.running, group.enabled);
}

/* As many different events as there are general registers. The first is of user branches. */
static int open_full_group(int cgroup, struct perf_counter_hw_event *first)
{
	int leader = open_cgroup(first, cgroup);

	for (int i = 1; i < machine()->general_counters; i++) {
		struct perf_counter_hw_event member = *first;

		member.config = PERF_COUNTER_RAW((is_intel() ? 0xc4 : 0xc2) | i << 24);
		member.pinned = 0;
		member.disabled = 0;
		open_cgroup_member(&member, cgroup, leader);
	}
	return leader;
}

/* There, some cores have more registers than all have. */
static bool has_one_kind_of_core(void)
{
	return has_pmu() && !has_file(PMU_DIR "efficiency");
}

TEST_IF(one_descriptor_covers_all_cpus, has_pmu())
{
	int top = top_cgroup(), ours = make_cgroup(top, "ours"), other = make_cgroup(top, "other");
	struct runner inside = start_runner(ours, TURNS), outside = start_runner(other, TURNS);
	int all = open_cgroup(INSTRUCTIONS(WHOLE), ours), nr_cpus = machine()->nr_cpus;
	int last = CHECK_SYS(try_open_cgroup(INSTRUCTIONS(), ours, nr_cpus - 1, -1));
	struct group_reading idle = read_group(all);

	CHECK_EQ(idle.counts[0] | idle.enabled | idle.running, 0);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		pin_thread(inside.pid, cpu);
		pin_thread(outside.pid, cpu);
		run_laps(&inside, cpu + 1);
		run_laps(&outside, 2);
	}
	CHECK_EXACT(read_group(all).counts[0], nr_cpus * (nr_cpus + 1) / 2 * LAP);
	CHECK_EXACT(read_count(last), nr_cpus * LAP);
	check_took_no_turns(all);
}

TEST_IF(counts_the_caller_as_it_runs, has_pmu())
{
	int top = top_cgroup(), fd;

	move_to_cgroup(top, 0);
	fd = open_cgroup(INSTRUCTIONS(), top);
	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);
	spin(LOOP);
	CHECK_WITHIN(read_count(fd), 4 * LOOP, 2 * OVERHEAD);
}

TEST(software_events_and_tracepoints)
{
	int top = top_cgroup(), leader;
	struct worker worker = start_worker();
	struct group_reading group;

	worker_run(&worker, (void *)touch_pages, 1);
	worker_run(&worker, rename_self, 1);
	worker_run(&worker, switch_out, 1);
	move_to_cgroup(top, worker.pid);
	leader = open_cgroup(EVENT(SW(TASK_CLOCK), WHOLE), top);
	open_cgroup_member(FAULTS(), top, leader);
	open_cgroup_member(RENAMES(), top, leader);
	open_cgroup_member(EVENT(SW(CONTEXT_SWITCHES)), top, leader);

	touch_pages(100);
	rename_self(100);
	worker_run(&worker, (void *)touch_pages, 30);
	worker_run(&worker, rename_self, 7);
	worker_run(&worker, switch_out, 10);

	group = read_group(leader);
	CHECK_EQ(group.counts[0], group.running);
	CHECK_EQ(group.counts[1], 30);
	CHECK_EQ(group.counts[2], 7);
	CHECK_GE(group.counts[3], 10);
	check_took_no_turns(leader);
}

static int open_all_modes(int cgroup)
{
	int leader = open_cgroup(EVENT(SW(TASK_CLOCK), WHOLE), cgroup);

	open_cgroup_member(EVENT(SW(CONTEXT_SWITCHES)), cgroup, leader);
	if (has_pmu())
		open_cgroup_member(EVENT(HW(INSTRUCTIONS)), cgroup, leader);
	return leader;
}

/* Even of the kernel's own instructions, as it switches from one child to the other. */
TEST(parent_is_the_sum_of_its_children)
{
	int top = top_cgroup(), left = make_cgroup(top, "left"), right = make_cgroup(top, "right");
	struct runner one = start_runner(left, TURNS);
	struct runner two = start_runner(make_cgroup(right, "deeper"), TURNS);
	int fds[] = { open_all_modes(top), open_all_modes(left), open_all_modes(right) };
	struct group_reading sum, first, second;

	pin_to_cpu(0);
	pin_thread(one.pid, 0);
	pin_thread(two.pid, 0);
	for (int lap = 0; lap < 20; lap++) {
		begin_lap(&one);
		begin_lap(&two);
		end_lap(&one);
		end_lap(&two);
	}

	/* An answer comes before its sender has gone to sleep. */
	do {
		sum = read_group(fds[0]);
		first = read_group(fds[1]);
		second = read_group(fds[2]);
	} while (read_group(fds[0]).enabled != sum.enabled);
	CHECK_EQ(sum.enabled, first.enabled + second.enabled);
	for (unsigned int i = 0; i < sum.nr; i++) {
		CHECK(first.counts[i] && second.counts[i]);
		CHECK_EQ(sum.counts[i], first.counts[i] + second.counts[i]);
	}
}

TEST_IF(nested_cgroups_take_no_turns, has_pmu())
{
	enum { DEPTH = 16 };
	int cgroup = top_cgroup(), fds[DEPTH];
	struct runner runners[DEPTH];

	for (int level = 0; level < DEPTH; level++) {
		cgroup = make_cgroup(cgroup, "deeper");
		runners[level] = start_runner(cgroup, TURNS);
		fds[level] = open_cgroup(BRANCHES(WHOLE), cgroup);
	}
	for (int level = 0; level < DEPTH; level++)
		run_laps(&runners[level], 1);
	for (int level = 0; level < DEPTH; level++) {
		CHECK_EXACT(read_group(fds[level]).counts[0], (DEPTH - level) * LAP_BRANCHES);
		check_took_no_turns(fds[level]);
	}
}

TEST_IF(a_thousand_take_no_turns, has_pmu())
{
	enum { BUSY = 5 };
	int nr = thorough() ? 1000 : 50, top = top_cgroup(), fds[nr], sum;
	struct runner runners[BUSY];
	int cgroups[BUSY];

	allow_descriptors(2 * nr + 100);
	for (int i = 0; i < BUSY; i++) {
		char name[16];

		snprintf(name, sizeof(name), "busy%d", i);
		cgroups[i] = make_cgroup(top, name);
		runners[i] = start_runner(cgroups[i], TURNS);
	}
	sum = open_cgroup(BRANCHES(), top);
	for (int i = 0; i < nr; i++) {
		char name[16];
		int cgroup;

		snprintf(name, sizeof(name), "idle%d", i);
		cgroup = i < BUSY ? cgroups[i] : make_cgroup(top, name);
		fds[i] = open_cgroup(BRANCHES(WHOLE), cgroup);
		open_cgroup_member(INSTRUCTIONS(), cgroup, fds[i]);
		close(cgroup);
	}

	for (int i = 0; i < BUSY; i++)
		run_laps(&runners[i], i + 1);
	for (int i = 0; i < nr; i++) {
		struct group_reading group = read_group(fds[i]);
		int laps = i < BUSY ? i + 1 : 0;

		CHECK_EXACT(group.counts[0], laps * LAP_BRANCHES);
		CHECK_EXACT(group.counts[1], laps * LAP);
		CHECK_EQ(group.running, group.enabled);
	}
	CHECK_EXACT(read_count(sum), BUSY * (BUSY + 1) / 2 * LAP_BRANCHES);
}

TEST_IF(group_with_fewer_events_came_first, has_pmu())
{
	int top = top_cgroup(), child = make_cgroup(top, "child"), single, full;
	struct runner runner = start_runner(child, TURNS);

	set_setting(WATCHDOG, 0);
	single = open_cgroup(BRANCHES(WHOLE), top);
	run_laps(&runner, 1);
	full = open_full_group(child, BRANCHES(WHOLE));
	run_laps(&runner, 2);
	CHECK_EXACT(read_group(single).counts[0], 3 * LAP_BRANCHES);
	CHECK_EXACT(read_group(full).counts[0], 2 * LAP_BRANCHES);
	check_took_no_turns(single);
	check_took_no_turns(full);
}

TEST_IF(cgroups_with_other_events_take_no_turns, has_pmu())
{
	int top = top_cgroup(), left = make_cgroup(top, "left"), right = make_cgroup(top, "right");
	struct runner one = start_runner(left, TURNS), two = start_runner(right, TURNS);
	int first = open_full_group(left, BRANCHES(WHOLE));
	int second = open_full_group(right, BRANCHES(WHOLE, .exclude_guest = 1));

	set_setting(WATCHDOG, 0);
	pin_thread(one.pid, 0);
	pin_thread(two.pid, 0);
	for (int lap = 0; lap < 10; lap++) {
		run_laps(&one, 1);
		run_laps(&two, 2);
	}
	CHECK_EXACT(read_group(first).counts[0], 10 * LAP_BRANCHES);
	CHECK_EXACT(read_group(second).counts[0], 20 * LAP_BRANCHES);
	check_took_no_turns(first);
	check_took_no_turns(second);
}

TEST_IF(groups_of_one_cgroup_that_do_not_fit_take_turns, has_one_kind_of_core())
{
	int top = top_cgroup(), fds[2];
	struct runner runner = start_runner(top, LOOP);
	struct group_reading first, second;

	set_setting(WATCHDOG, 0);
	fds[0] = open_full_group(top, BRANCHES(WHOLE));
	fds[1] = open_full_group(top, BRANCHES(WHOLE, .exclude_guest = 1));
	for (int laps = 1;; laps++) {
		run_laps(&runner, 1);
		first = read_group(fds[0]);
		second = read_group(fds[1]);
		CHECK_EXACT(first.counts[0] + second.counts[0], laps * RELAY_BRANCHES(LOOP));
		if (first.counts[0] && second.counts[0])
			break;
	}
	stop_runner(&runner);
	do {
		first = read_group(fds[0]);
		second = read_group(fds[1]);
	} while (first.enabled != second.enabled);
	CHECK(first.running && second.running);
	CHECK_EQ(first.running + second.running, first.enabled);
}

TEST_IF(thread_that_moves_as_it_runs, has_pmu() && has_cpus(2))
{
	int top = top_cgroup(), sides[] = { make_cgroup(top, "left"), make_cgroup(top, "right") };
	struct runner runner = start_runner(sides[0], 50 * LOOP);
	int fds[] = { open_cgroup(INSTRUCTIONS(), sides[0]),
		      open_cgroup(INSTRUCTIONS(), sides[1]) };
	const __u64 lap = RELAY_INSTRUCTIONS(50 * LOOP);
	int laps = 0;

	pin_to_cpu(0);
	pin_thread(runner.pid, 1);
	do {
		begin_lap(&runner);
		for (int moves = 1; !poll_now(runner.from); moves++) {
			__u64 left_behind;

			move_to_cgroup(sides[moves % 2], runner.pid);
			left_behind = read_count(fds[!(moves % 2)]);
			spin(LOOP);
			CHECK_EQ(read_count(fds[!(moves % 2)]), left_behind);
		}
		end_lap(&runner);
		CHECK_EXACT(read_count(fds[0]) + read_count(fds[1]), ++laps * lap);
	} while (!(read_count(fds[0]) % lap));
}

static int dying_below(int cgroup)
{
	char path[64], text[1024];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/cgroup.stat", cgroup);
	CHECK(read_text(path, text, sizeof(text)));
	return atoi(strchr(strstr(text, "nr_dying_descendants"), ' '));
}

TEST_IF(cgroup_that_is_removed, has_pmu())
{
	int top = top_cgroup(), child = make_cgroup(top, "child");
	struct runner runner = start_runner(child, TURNS);
	int parents = open_cgroup(INSTRUCTIONS(), top), own = open_cgroup(INSTRUCTIONS(), child);
	int sampler = open_cgroup(INSTRUCTIONS(.irq_period = LOOP), child);

	run_laps(&runner, 3);
	move_to_cgroup(make_cgroup(top, "heir"), runner.pid);
	CHECK_SYS(unlinkat(top, "child", AT_REMOVEDIR));
	CHECK_CGROUP_REFUSED(INSTRUCTIONS(), child, -1, -1, ENOENT, CGROUP_REMOVED);
	run_laps(&runner, 2);
	CHECK_EXACT(read_count(own), 3 * LAP);
	CHECK_EXACT(read_count(sampler), 3 * LAP);
	CHECK_EXACT(read_count(parents), 5 * LAP);

	CHECK_EQ(dying_below(top), 1);
	close(own);
	close(sampler);
	context("waiting for the cgroup to be freed");
	while (dying_below(top))
		usleep(1000);
}

/* A group with a period has registers of its own. */
static void check_control(__u64 period)
{
	int cgroup = make_cgroup(top_cgroup(), "child");
	struct runner runner = start_runner(cgroup, TURNS);
	int leader = open_cgroup(INSTRUCTIONS(WHOLE, .irq_period = period, .disabled = 1), cgroup);
	int member = open_cgroup_member(BRANCHES(), cgroup, leader), third;
	int bystander = open_cgroup(BRANCHES(), cgroup);
	__u64 start = 12345;

	run_laps(&runner, 1);
	CHECK_EQ(read_group(leader).enabled, 0);
	control(leader, ENABLE);
	run_laps(&runner, 2);
	control(member, DISABLE);
	run_laps(&runner, 1);
	CHECK_EXACT(read_group(leader).counts[0], 3 * LAP);
	CHECK_EXACT(read_count(member), 2 * LAP_BRANCHES);

	control(member, ENABLE);
	control(leader, RESET);
	control_arg(member, SET_COUNT, &start);
	third = open_cgroup_member(FAULTS(), cgroup, leader);
	run_laps(&runner, 4);
	control(leader, DISABLE);
	run_laps(&runner, 1);
	CHECK_EQ(read_group(leader).nr, 3);
	CHECK_EXACT(read_group(leader).counts[0], 4 * LAP);
	CHECK_EXACT(read_group(leader).counts[1], start + 4 * LAP_BRANCHES);

	CHECK_ERRNO(ioctl(leader, PERF_COUNTER_IOC_REFRESH, 1), EINVAL);
	CHECK_ERRNO(ioctl(leader, PERF_COUNTER_IOC_ATTACH, 0), EINVAL);
	CHECK_EQ(map_counter(member, 0, PROT_READ)->index, PERF_COUNTER_INDEX_READ);

	/* The members go on alone, and still see only the cgroup. */
	close(leader);
	spin(LOOP);
	touch_pages(10);
	run_laps(&runner, 2);
	CHECK_EXACT(read_count(member), start + 6 * LAP_BRANCHES);
	CHECK_EQ(read_count(third), 0);
	CHECK_EXACT(read_count(bystander), 11 * LAP_BRANCHES);
}

TEST_IF(control_of_a_group_that_counts, has_pmu())
{
	check_control(0);
}

TEST_IF(control_of_a_group_that_samples, has_pmu())
{
	check_control(LOOP);
}

TEST_IF(group_grows_while_it_counts, has_pmu())
{
	int top = top_cgroup(), leader;

	move_to_cgroup(top, 0);
	leader = open_cgroup(INSTRUCTIONS(WHOLE), top);
	spin(LOOP);
	open_cgroup_member(BRANCHES(), top, leader);
	spin(LOOP);
	open_cgroup_member(EVENT(SW(TASK_CLOCK)), top, leader);
	spin(LOOP);
	CHECK_ABOUT(read_group(leader).counts[0], 6 * LOOP);
	CHECK_ABOUT(read_group(leader).counts[1], 2 * LOOP);
	check_took_no_turns(leader);
}

TEST_IF(cpus_that_come_and_go, has_pmu() && has_cpus(2))
{
	int top = top_cgroup(), fds[2];
	struct runner runner = start_runner(top, TURNS);

	set_cpu_online(1, false);
	fds[0] = open_cgroup(INSTRUCTIONS(), top);
	fds[1] = open_cgroup(INSTRUCTIONS(.irq_period = LOOP), top);
	CHECK_CGROUP_REFUSED(INSTRUCTIONS(), top, 1, -1, ENODEV, CPU_OFFLINE);
	for (int round = 1; round <= 2; round++) {
		set_cpu_online(1, true);
		pin_thread(runner.pid, 1);
		run_laps(&runner, 1);
		set_cpu_online(1, false);
		run_laps(&runner, 1);
		CHECK_EXACT(read_count(fds[0]), 2 * round * LAP);
		CHECK_EXACT(read_count(fds[1]), 2 * round * LAP);
	}
}

TEST_IF(beside_the_counters_of_its_threads, has_pmu())
{
	int top = top_cgroup();
	struct runner runner = start_runner(top, TURNS);
	int before = open_thread(BRANCHES(), runner.pid), whole = open_cgroup(BRANCHES(WHOLE), top);
	int after = open_thread(INSTRUCTIONS(), runner.pid);

	for (int lap = 0; lap < 10; lap++) {
		move_to_next_cpu(runner.pid);
		run_laps(&runner, 1);
	}
	CHECK_EXACT(read_count(before), 10 * LAP_BRANCHES);
	CHECK_EXACT(read_count(after), 10 * LAP);
	CHECK_EXACT(read_group(whole).counts[0], 10 * LAP_BRANCHES);
	check_took_no_turns(whole);
}

TEST_IF(leaves_its_registers_to_threads_elsewhere, has_one_kind_of_core())
{
	int top = top_cgroup(), whole, own;
	struct runner runner = start_runner(top, TURNS);

	set_setting(WATCHDOG, 0);
	pin_to_cpu(0);
	pin_thread(runner.pid, 0);
	whole = open_full_group(top, BRANCHES(WHOLE));
	own = open_self(BRANCHES(WHOLE));
	run_laps(&runner, 5);
	CHECK_EXACT(read_group(whole).counts[0], 5 * LAP_BRANCHES);
	check_took_no_turns(own);
}

TEST_IF(disabled_group_leaves_its_registers_to_perf_events, has_one_kind_of_core())
{
	int top = top_cgroup(), whole, peer;
	struct runner runner = start_runner(top, TURNS);

	set_setting(WATCHDOG, 0);
	pin_to_cpu(0);
	pin_thread(runner.pid, 0);
	whole = open_full_group(top, BRANCHES(WHOLE));
	run_laps(&runner, 1);
	control(whole, DISABLE);

	CHECK_SYS(seteuid(ORDINARY_UID));
	peer = open_peer(PEER(BRANCH_INSTRUCTIONS, .pinned = 1), 0, -1, -1);
	spin(LOOP);
	CHECK_ABOUT(read_count(peer), LOOP);
}

TEST_IF(pinned_group_that_does_not_fit, has_one_kind_of_core())
{
	int top = top_cgroup(), wide, pinned;
	struct runner runner = start_runner(top, TURNS);

	set_setting(WATCHDOG, 0);
	pin_thread(runner.pid, 0);
	wide = open_cpu(BRANCHES(.pinned = 1), 0);
	pinned = open_full_group(top, BRANCHES(WHOLE, .pinned = 1));
	CHECK(!in_error_state(pinned));
	run_laps(&runner, 1);
	CHECK(in_error_state(pinned));

	close(wide);
	control(pinned, ENABLE);
	run_laps(&runner, 1);
	CHECK_EXACT(read_group(pinned).counts[0], LAP_BRANCHES);
}

TEST_IF(without_overcommit, has_one_kind_of_core())
{
	int top = top_cgroup(), child = make_cgroup(top, "child"), first, sampler;
	struct runner runner = start_runner(child, TURNS);

	set_setting(WATCHDOG, 0);
	set_setting(PMU_DIR "overcommit", 0);
	sampler = open_cgroup(BRANCHES(.irq_period = LOOP), top);
	run_laps(&runner, 1);
	CHECK_EXACT(read_count(sampler), LAP_BRANCHES);
	close(sampler);

	first = open_full_group(top, BRANCHES(WHOLE));
	open_full_group(child, BRANCHES());
	CHECK_CGROUP_REFUSED(BRANCHES(.exclude_guest = 1), child, -1, -1, ENOSPC, OVERCOMMIT);
	CHECK_CGROUP_REFUSED(BRANCHES(.irq_period = LOOP), child, -1, -1, ENOSPC, OVERCOMMIT);
	CHECK_SELF_REFUSED(BRANCHES(), ENOSPC, OVERCOMMIT);
	run_laps(&runner, 1);
	CHECK_EXACT(read_group(first).counts[0], LAP_BRANCHES);
}

TEST_IF(agrees_with_perf_events, has_one_kind_of_core())
{
	int top = top_cgroup(), nr_cpus = machine()->nr_cpus, peers[nr_cpus], ours;
	struct worker worker = start_worker();
	__u64 theirs = 0;

	await_read(worker.pid);
	move_to_cgroup(make_cgroup(top, "child"), worker.pid);
	ours = open_cgroup(INSTRUCTIONS(), top);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		peers[cpu] = CHECK_SYS(syscall(SYS_perf_event_open,
					       PEER(INSTRUCTIONS, .size = PERF_ATTR_SIZE_VER0),
					       top, cpu, -1, PERF_FLAG_PID_CGROUP));

	worker_run(&worker, switch_out, 10);
	move_to_next_cpu(worker.pid);
	worker_run(&worker, spin, LOOP);
	stop_worker(&worker);
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		theirs += read_count(peers[cpu]);
	CHECK_GT(theirs, 2 * LOOP);
	CHECK_EXACT(read_count(ours), theirs);
}

TEST_IF(read_leaves_other_cpus_alone, has_cpus(2))
{
	int top = top_cgroup(), fd = open_cgroup(EVENT(SW(TASK_CLOCK)), top);
	struct runner runner = start_runner(top, TURNS);
	long long calls;

	pin_to_cpu(0);
	pin_thread(runner.pid, 1);
	run_laps(&runner, 1);
	stop_runner(&runner);
	calls = interrupts_on("CAL", 1);
	for (int i = 0; i < 1000; i++)
		CHECK_GT(read_count(fd), 0);
	CHECK_LT(interrupts_on("CAL", 1) - calls, 500);
}

TEST(takes_only_directories_of_cgroup2)
{
	int top = top_cgroup(), version_1;

	CHECK_CGROUP_REFUSED(FAULTS(), -1, -1, -1, EBADF, NOT_A_CGROUP);
	CHECK_CGROUP_REFUSED(FAULTS(), 999, -1, -1, EBADF, NOT_A_CGROUP);
	CHECK_CGROUP_REFUSED(FAULTS(), open("/", O_RDONLY), -1, -1, EBADF, NOT_A_CGROUP);
	CHECK_CGROUP_REFUSED(FAULTS(), open_self(FAULTS()), -1, -1, EBADF, NOT_A_CGROUP);
	CHECK_CGROUP_REFUSED(FAULTS(), openat(top, "cgroup.procs", O_RDONLY), -1, -1, EBADF,
			     NOT_A_CGROUP);
	open_cgroup(FAULTS(), openat(top, ".", O_PATH));

	mount_private_tmp();
	CHECK_SYS(mkdir("v1", 0700));
	CHECK_SYS(mount("cgroup", "v1", "cgroup", 0, "freezer"));
	version_1 = CHECK_SYS(open("v1", O_RDONLY));
	CHECK_CGROUP_REFUSED(FAULTS(), version_1, -1, -1, EBADF, NOT_A_CGROUP);
}

TEST(refuses_what_needs_a_thread)
{
	int top = top_cgroup();

	CHECK_CGROUP_REFUSED(FAULTS(.inherit = 1), top, -1, -1, EINVAL, INHERIT_ON_CPU);
	CHECK_CGROUP_REFUSED(FAULTS(.enable_on_exec = 1), top, -1, -1, EINVAL, NEEDS_THREAD);
	CHECK_CGROUP_REFUSED(FAULTS(.irq_period = 1, .block = 1), top, 0, -1, EINVAL, NEEDS_THREAD);
	CHECK_CGROUP_REFUSED(EVENT(SW(WALL_CLOCK)), top, -1, -1, EINVAL, NEEDS_THREAD);
	CHECK_CGROUP_REFUSED(INSTRUCTIONS(.sole_owner = 1), top, 0, -1, EINVAL, OWNER_ON_THREAD);
	CHECK_CGROUP_REFUSED(FAULTS(), top, -2, -1, EINVAL, NO_SUCH_CPU);
}

TEST(member_must_be_like_its_leader)
{
	int top = top_cgroup(), child = make_cgroup(top, "child");
	int leader = open_cgroup(FAULTS(), top);

	CHECK_CGROUP_REFUSED(FAULTS(), child, -1, leader, EINVAL, UNLIKE_LEADER);
	CHECK_CGROUP_REFUSED(FAULTS(), top, 0, leader, EINVAL, UNLIKE_LEADER);
	CHECK_CGROUP_REFUSED(FAULTS(), top, 0, open_cpu(FAULTS(), 0), EINVAL, UNLIKE_LEADER);
	CHECK_REFUSED(FAULTS(), -1, 0, leader, EINVAL, UNLIKE_LEADER);
	CHECK_CGROUP_REFUSED(FAULTS(.irq_period = 1), top, -1, leader, EINVAL, LEADER_COUNTS);
	CHECK_CGROUP_REFUSED(FAULTS(.track = 1), top, -1, leader, EINVAL, LEADER_COUNTS);
	for (int i = 1; i < PERF_COUNTER_MAX_MEMBERS; i++)
		open_cgroup_member(FAULTS(), top, leader);
	CHECK_CGROUP_REFUSED(FAULTS(), top, -1, leader, ENOSPC, GROUP_FULL);
}

TEST_IF(each_has_room_of_its_own, thorough())
{
	int top = top_cgroup(), last = -1;

	allow_descriptors(PERF_COUNTER_MAX_COUNTERS + 100);
	pin_to_cpu(0);
	for (int i = 0; i < PERF_COUNTER_MAX_COUNTERS; i++)
		last = CHECK_SYS(try_open_cgroup(FAULTS(), top, 0, -1));
	CHECK_CGROUP_REFUSED(FAULTS(), top, -1, -1, ENOSPC, CONTEXT_FULL);
	open_cgroup(FAULTS(), make_cgroup(top, "child"));
	open_cpu(FAULTS(), 0);
	close(last);
	open_cgroup(FAULTS(), top);
}

static void open_as_user(unsigned long cgroup)
{
	become_user(ORDINARY_UID);
	CHECK_CGROUP_REFUSED(FAULTS(), cgroup, -1, -1, EACCES, WHOLE_CPU);
}

/* Owning the cgroup is not enough. */
TEST(needs_the_capability)
{
	int top = top_cgroup();

	set_setting(PARANOID, 1);
	CHECK_SYS(fchown(top, ORDINARY_UID, -1));
	run_child(open_as_user, top);
	become_user_with(ORDINARY_UID, 1ULL << CAP_PERFMON);
	open_cgroup(FAULTS(), top);
}
