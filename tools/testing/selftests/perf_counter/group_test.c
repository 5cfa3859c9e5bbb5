// SPDX-License-Identifier: GPL-2.0
/* Groups: their rules, and that members count as one. */
#include "counting.h"
#include "peer.h"
#include "test.h"

TEST(members_share_thread_and_cpu)
{
	struct worker worker = start_worker();
	int thread = open_self(FAULTS());
	int cpu = open_cpu(FAULTS(), 0);

	open_counter(FAULTS(), gettid(), -1, thread);
	CHECK_ERRNO(try_open(FAULTS(), worker.pid, -1, thread), EINVAL);
	CHECK_ERRNO(try_open(FAULTS(), 0, 0, thread), EINVAL);
	CHECK_ERRNO(try_open(FAULTS(), -1, 0, thread), EINVAL);

	open_counter(FAULTS(), -1, 0, cpu);
	CHECK_ERRNO(try_open(FAULTS(), 0, 0, cpu), EINVAL);
	if (has_cpus(2))
		CHECK_ERRNO(try_open(FAULTS(), -1, 1, cpu), EINVAL);
}

TEST(members_share_inheritance)
{
	const struct perf_counter_hw_event *kinds[] = {
		FAULTS(), FAULTS(.inherit = 1), FAULTS(.inherit_once = 1),
		FAULTS(.inherit_thread = 1),
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		int leader = open_self(kinds[i]);

		for (size_t j = 0; j < ARRAY_SIZE(kinds); j++) {
			context("leader %zu, member %zu", i, j);
			if (i == j)
				open_member(kinds[j], leader);
			else
				CHECK_ERRNO(try_open(kinds[j], 0, -1, leader), EINVAL);
		}
	}
}

TEST(members_cannot_lead)
{
	int leader = open_self(FAULTS());
	int member = open_member(FAULTS(), leader);

	CHECK_ERRNO(try_open(FAULTS(), 0, -1, member), EINVAL);
	CHECK_ERRNO(try_open(FAULTS(.pinned = 1), 0, -1, leader), EINVAL);
	CHECK_ERRNO(try_open(FAULTS(.exclusive = 1), 0, -1, leader), EINVAL);
}

TEST(read_is_in_opening_order)
{
	int fds[PERF_COUNTER_MAX_MEMBERS];
	struct group_reading group;

	for (__u64 i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = open_member(FAULTS(WHOLE, .disabled = !i), i ? fds[0] : -1);
		control_arg(fds[i], SET_COUNT, &i);
	}

	/* From a member too, and with the gap that a closed one leaves filled. */
	close(fds[5]);
	open_member(FAULTS(), fds[0]);
	group = read_group(fds[9]);
	CHECK_EQ(group.nr, ARRAY_SIZE(fds));
	for (size_t i = 0; i < group.nr - 1; i++)
		CHECK_EQ(group.counts[i], i + (i >= 5));
	CHECK_EQ(group.counts[group.nr - 1], 0);
}

/* A clock that samples is of another kind inside the kernel. */
TEST(clocks_are_read_up_to_date_without_the_times)
{
	for (__u64 sampled = 0; sampled < 2; sampled++) {
		int leader = open_self(FAULTS(.read_format = WITH_GROUP));
		int clock = open_member(EVENT(SW(TASK_CLOCK), .irq_period = sampled << 40), leader);
		struct {
			__u64 nr, faults, clock;
		} group;
		__u64 before = read_count(clock);

		context("sampled %llu", sampled);
		CHECK_EQ(read(leader, &group, sizeof(group)), sizeof(group));
		CHECK_RANGE(group.clock, before + 1, read_count(clock));
		close(clock);
		close(leader);
	}
}

TEST_IF(hardware_and_software_mix, has_pmu())
{
	for (int software_leads = 0; software_leads < 2; software_leads++) {
		__u64 config = software_leads ? SW(PAGE_FAULTS) : HW(INSTRUCTIONS);
		int leader = open_self(USER_EVENT(config, WHOLE, .disabled = 1));
		struct group_reading group;

		open_member(INSTRUCTIONS(), leader);
		open_member(FAULTS(), leader);
		open_member(EVENT(SW(TASK_CLOCK)), leader);
		spin_enabled(leader, LOOP);
		touch_pages(5);
		CHECK_EXACT(read_group(leader).counts[1], 2 * LOOP + SPIN_ENABLED_EXTRA);

		control(leader, RESET);
		control(leader, ENABLE);
		touch_pages(10);
		group = read_group(leader);
		CHECK_EQ(group.counts[0], group.counts[1 + software_leads]);
		CHECK_EQ(group.counts[2], 10);
		CHECK_EQ(group.counts[3], group.running);
		CHECK_EQ(group.enabled, group.running);
		close_group(leader, 4);
	}
}

TEST_IF(leader_gates_its_members, has_pmu())
{
	int leader = open_self(BRANCHES(.disabled = 1));
	int member = open_member(INSTRUCTIONS(.read_format = WITH_TIMES), leader);
	int late = open_member(INSTRUCTIONS(.disabled = 1), leader);

	spin_enabled(late, LOOP);
	CHECK_EQ(read_count(late), 0);
	CHECK_EQ(read_times(member).running, 0);

	spin_enabled(leader, LOOP);
	CHECK_EXACT(read_count(member), 2 * LOOP + SPIN_ENABLED_EXTRA);
	CHECK_EQ(read_count(late), 0);

	control(leader, ENABLE);
	check_counts_loop(late);
	spin(LOOP);
	CHECK_EXACT(read_count(late), 2 * LOOP + SPIN_ENABLED_EXTRA);
	CHECK_ABOUT(read_count(member), 6 * LOOP);
	CHECK_ABOUT(read_count(leader), 3 * LOOP);
}

TEST_IF(members_join_and_leave_a_running_group, has_pmu())
{
	int leader = open_self(INSTRUCTIONS(WHOLE));
	struct group_reading group;
	int member;

	spin(LOOP);
	member = open_member(INSTRUCTIONS(), leader);
	spin(LOOP);
	open_member(BRANCHES(), leader);
	CHECK_ABOUT(read_count(member), 2 * LOOP);
	close(member);
	spin(LOOP);

	group = read_group(leader);
	CHECK_EQ(group.nr, 2);
	CHECK_ABOUT(group.counts[0], 6 * LOOP);
	CHECK_ABOUT(group.counts[1], LOOP);
}

TEST(reset_of_a_leader_and_of_a_member)
{
	int leader = open_self(FAULTS(.disabled = 1));
	int first = open_member(FAULTS(), leader);
	int second = open_member(FAULTS(.read_format = WITH_TIMES), leader);
	struct reading reading;

	control(leader, ENABLE);
	touch_pages(10);
	control(leader, DISABLE);

	control(first, RESET);
	CHECK_EQ(read_count(first), 0);
	CHECK_GE(read_count(leader), 10);
	CHECK_EQ(read_count(second), read_count(leader));

	control(leader, RESET);
	reading = read_times(second);
	CHECK_EQ(read_count(leader) | reading.count | reading.enabled | reading.running, 0);
}

TEST_IF(members_go_on_without_their_leader, has_pmu())
{
	int leader = open_self(FAULTS());
	int first = open_member(INSTRUCTIONS(WHOLE), leader);
	int second = open_member(INSTRUCTIONS(WHOLE), leader);
	int off = open_member(BRANCHES(.disabled = 1), leader);

	spin(LOOP);
	close(leader);
	spin(LOOP);
	CHECK_EQ(read_group(first).nr, 1);
	CHECK_ABOUT(read_group(first).counts[0], 4 * LOOP);

	control(first, DISABLE);
	spin(LOOP);
	CHECK_ABOUT(read_group(second).counts[0], 6 * LOOP);
	CHECK_EQ(read_count(off), 0);

	open_member(FAULTS(), second);
	CHECK_EQ(read_group(second).nr, 2);
}

TEST_IF(closing_a_disabled_leader_lifts_its_gate, has_pmu())
{
	int leader = open_self(BRANCHES(.disabled = 1));
	int member = open_member(INSTRUCTIONS(), leader);

	spin(LOOP);
	close(leader);
	spin(LOOP);
	CHECK_ABOUT(read_count(member), 2 * LOOP);
}

TEST_IF(too_big_for_the_pmu, has_pmu())
{
	int size = machine()->general_counters;
	int leader = open_branch_group(EVENT(0), 0, -1, size);
	struct group_reading group;

	CHECK_ERRNO(try_open(BRANCHES(), 0, -1, leader), ENOSPC);
	CHECK_ERRNO(try_open(BRANCHES(.disabled = 1), 0, -1, leader), ENOSPC);
	open_member(FAULTS(), leader);

	spin(LOOP);
	group = read_group(leader);
	CHECK_EQ(group.nr, size + 1);
	for (int i = 0; i < size; i++)
		CHECK_ABOUT(group.counts[i], LOOP);
}

/* Each order of opening must find the one assignment that fits. */
TEST_IF(every_register_at_once, is_intel() && has_event("ref-cycles"))
{
	const __u64 fixed[] = { HW(INSTRUCTIONS), HW(CPU_CYCLES), HW(REF_CYCLES) };
	int general = machine()->general_counters;

	for (int fixed_at = 0; fixed_at <= general; fixed_at++) {
		int leader = open_self(FAULTS(WHOLE, .disabled = 1));
		struct group_reading group;

		context("fixed events after %d others", fixed_at);
		for (int i = 0; i <= general; i++) {
			for (size_t j = 0; i == fixed_at && j < ARRAY_SIZE(fixed); j++)
				open_member(USER_EVENT(fixed[j]), leader);
			if (i < general)
				open_member(i % 2 ? BRANCHES() : INSTRUCTIONS(), leader);
		}
		CHECK_ERRNO(try_open(INSTRUCTIONS(), 0, -1, leader), ENOSPC);

		spin_enabled(leader, LOOP);
		group = read_group(leader);
		for (unsigned int i = 1; i < group.nr; i++)
			CHECK_GE(group.counts[i], LOOP);
		close_group(leader, group.nr);
	}
}

TEST_IF(fixed_registers_come_first, is_intel())
{
	int first = open_self(INSTRUCTIONS()), second = open_self(INSTRUCTIONS());
	int cycles = open_self(USER_EVENT(HW(CPU_CYCLES)));
	int ref = open_self(USER_EVENT(HW(REF_CYCLES)));
	int bus = open_self(USER_EVENT(HW(BUS_CYCLES)));
	__u32 one = map_counter(first, 0, PROT_READ)->index - 1;
	__u32 other = map_counter(second, 0, PROT_READ)->index - 1;

	CHECK_EQ((one == RDPMC_FIXED) + (other == RDPMC_FIXED), 1);
	CHECK_EQ(map_counter(cycles, 0, PROT_READ)->index - 1, RDPMC_FIXED + 1);
	CHECK_EQ(map_counter(ref, 0, PROT_READ)->index - 1, RDPMC_FIXED + 2);
	CHECK_RANGE(map_counter(bus, 0, PROT_READ)->index, 1, machine()->general_counters);

	/* Before version 5, no general register counts reference cycles. */
	if (machine()->version < 5)
		CHECK_ERRNO(try_open(USER_EVENT(HW(REF_CYCLES)), 0, -1, ref), ENOSPC);
}

/* Cycles and cache events work only on registers 0 to 2. */
TEST_IF(family_15h_limits, is_amd() && machine()->family == 0x15)
{
	const __u64 limited[] = { HW(CPU_CYCLES), HW(CACHE_REFERENCES), PERF_COUNTER_RAW(0x76) };
	int leader = open_self(INSTRUCTIONS(WHOLE, .disabled = 1));
	struct group_reading group;

	/* These two, and the leader, have to make way. */
	open_member(BRANCHES(), leader);
	open_member(INSTRUCTIONS(), leader);
	for (size_t i = 0; i < ARRAY_SIZE(limited); i++)
		open_member(USER_EVENT(limited[i]), leader);
	spin_enabled(leader, LOOP);
	group = read_group(leader);
	for (unsigned int i = 0; i < group.nr; i++)
		CHECK_GT(group.counts[i], 0);

	close(leader + 1);
	CHECK_ERRNO(try_open(USER_EVENT(HW(CACHE_MISSES)), 0, -1, leader), ENOSPC);

	/* Floating-point event 3 works only on register 3, and the north bridge's on none. */
	leader = open_self(USER_EVENT(PERF_COUNTER_RAW(0x0103)));
	CHECK_ERRNO(try_open(USER_EVENT(PERF_COUNTER_RAW(0x0103)), 0, -1, leader), ENOSPC);
	CHECK_ERRNO(try_open_self(USER_EVENT(PERF_COUNTER_RAW(0x01e0))), ENOENT);
}

static void check_twins(int leader)
{
	struct group_reading group = read_group(leader);

	if (machine()->emulated)
		CHECK_EQ(group.counts[0], group.counts[1]);
	else
		CHECK_LE(llabs((long long)(group.counts[0] - group.counts[1])), 10);
}

static void *read_twins(void *arg)
{
	struct group_reading group;
	int leader = (long)arg;

	move_to_next_cpu(0);
	do {
		check_twins(leader);
		group = read_group(leader);
	} while (group.enabled - group.running < 20000000 || group.running < 20000000 ||
		 !group.counts[0]);
	return NULL;
}

TEST_IF(twins_are_equal_at_every_read, has_pmu())
{
	long leader = open_self(INSTRUCTIONS(WHOLE, .disabled = 1));
	pthread_t reader;

	open_member(INSTRUCTIONS(), leader);
	pin_to_smallest_core();
	open_branch_group(EVENT(0), 0, -1, machine()->general_counters);
	control(leader, ENABLE);

	reader = start_thread(read_twins, (void *)leader);
	while (pthread_tryjoin_np(reader, NULL)) {
		spin(1000);
		check_twins(leader);
	}
	CHECK_GT(read_group(leader).counts[0], 0);
}
