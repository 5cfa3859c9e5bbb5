// SPDX-License-Identifier: GPL-2.0
/* One counter follows a thread across both kinds of core. */
#include "counting.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define PERFORMANCE	PERF_COUNTER_CORE_PERFORMANCE
#define EFFICIENCY	PERF_COUNTER_CORE_EFFICIENCY

/* A bound on the user code of a move to another CPU */
#define MOVE		OVERHEAD

static bool is_hybrid(void)
{
	char cpus[16];

	return read_text(PMU_DIR "efficiency/cpus", cpus, sizeof(cpus)) && *cpus;
}

/* The first CPU of each kind. Looked up once, so that it is among nobody's counts. */
static int cpu_of[EFFICIENCY + 1];

static void __constructor find_cpus(void)
{
	char cpus[256];

	if (read_text(PMU_DIR "performance/cpus", cpus, sizeof(cpus)))
		cpu_of[PERFORMANCE] = atoi(cpus);
	if (read_text(PMU_DIR "efficiency/cpus", cpus, sizeof(cpus)))
		cpu_of[EFFICIENCY] = atoi(cpus);
}

static void move_to(enum perf_counter_core_type type)
{
	pin_to_cpu(cpu_of[type]);
}

TEST_IF(only_a_hybrid_has_kinds, has_pmu() && !has_file(PMU_DIR "efficiency"))
{
	for (int type = PERFORMANCE; type <= EFFICIENCY; type++)
		CHECK_REFUSED(INSTRUCTIONS(.core_type = type), 0, -1, -1, ENOENT, NO_SUCH_CORE);
}

TEST_IF(kinds_are_those_of_perf_events, is_hybrid())
{
	char ours[256], peers[256];

	CHECK(read_text(PMU_DIR "performance/cpus", ours, sizeof(ours)));
	CHECK(read_text("/sys/bus/event_source/devices/cpu_core/cpus", peers, sizeof(peers)));
	CHECK(!strcmp(ours, peers));
	CHECK(read_text(PMU_DIR "efficiency/cpus", ours, sizeof(ours)));
	CHECK(read_text("/sys/bus/event_source/devices/cpu_atom/cpus", peers, sizeof(peers)));
	CHECK(!strcmp(ours, peers));
}

TEST_IF(one_exact_count_and_every_sample, is_hybrid() && has_exact_pmu())
{
	const __u64 period = 30011;
	struct ring *ring = open_own_ring(INSTRUCTIONS(.irq_period = period, .disabled = 1,
						       .record_type = REC(CPU)), 1);
	__u64 expected = 0;

	for (int i = 0; i < 8; i++) {
		move_to(PERFORMANCE + i % 2);
		spin_enabled(ring->fd, LOOP);
		expected += 2 * LOOP + SPIN_ENABLED_EXTRA;
		CHECK_EQ(read_count(ring->fd), expected);
		while (next_sample(ring))
			CHECK_EQ(ring->sample.cpu, sched_getcpu());
		CHECK_EQ(total_overflows(ring), expected / period);
	}
}

TEST_IF(a_reader_survives_a_move_to_a_core_without_its_register, is_hybrid())
{
	const struct perf_counter_mmap_page *page;
	__u32 lock, last = 0;
	int fd;

	move_to(PERFORMANCE);
	fd = open_self(EVENT(HW(BRANCH_INSTRUCTIONS), .core_type = PERFORMANCE));
	page = map_counter(fd, 0, PROT_READ);
	while (try_open(EVENT(HW(BRANCH_INSTRUCTIONS), .core_type = PERFORMANCE), 0, -1, fd) >= 0)
		last++;

	lock = READ_ONCE(page->lock);
	move_to(EFFICIENCY);
	for (__u32 member = 0; member <= last; member++)
		rdpmc(member);
	CHECK(READ_ONCE(page->lock) != lock);
}

/* A counter that fills the first slots leaves the group on some that small cores lack. */
TEST_IF(a_group_moves_to_the_counters_that_exist, is_hybrid())
{
	int size = machine()->general_counters, blocker, leader;
	const struct perf_counter_mmap_page *page;

	move_to(PERFORMANCE);
	blocker = open_branch_group(EVENT(0), -1, cpu_of[PERFORMANCE],
				    general_counters_here() - size ?: 1);
	leader = open_branch_group(EVENT(0), 0, -1, size);
	page = map_counter(leader, 0, PROT_READ);
	if (general_counters_here() == size)
		control(blocker, DISABLE);
	control(leader, RESET);

	for (int i = 1; i <= 6; i++) {
		struct group_reading by_call, by_page;

		move_to(PERFORMANCE + i % 2);
		spin(LOOP);
		by_page = read_page(page);
		by_call = read_group(leader);
		CHECK_EQ(by_call.running, by_call.enabled);
		for (int member = 0; member < size; member++) {
			CHECK_WITHIN(by_page.counts[member], i * LOOP, i * MOVE);
			CHECK_WITHIN(by_call.counts[member], by_page.counts[member], OVERHEAD);
		}
	}
}

static void spin_on_both(unsigned long n)
{
	move_to(EFFICIENCY);
	spin(n);
	move_to(PERFORMANCE);
	spin(n);
}

TEST_IF(copies_follow_too, is_hybrid())
{
	int whole = open_self(BRANCHES(.inherit = 1));
	int small = open_self(BRANCHES(.inherit = 1, .core_type = EFFICIENCY));

	move_to(PERFORMANCE);
	run_child(spin_on_both, 10 * LOOP);
	run_thread(spin_on_both, 10 * LOOP);
	CHECK_WITHIN(read_count(whole), 40 * LOOP, LOOP);
	CHECK_WITHIN(read_count(small), 20 * LOOP, LOOP);
}

TEST_IF(a_named_kind_counts_only_there, is_hybrid())
{
	struct reading big, small, whole;
	int fds[EFFICIENCY + 1];

	for (int type = 0; type <= EFFICIENCY; type++)
		fds[type] = open_self(USER_EVENT(PERF_COUNTER_RAW(0xc0), .core_type = type,
						 .disabled = 1, .pinned = type == EFFICIENCY,
						 .read_format = WITH_TIMES));

	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_ENABLE));
	spin_on_both(LOOP);
	spin(2 * LOOP);
	CHECK_SYS(prctl(PR_TASK_PERF_COUNTERS_DISABLE));

	whole = read_times(fds[0]);
	big = read_times(fds[PERFORMANCE]);
	small = read_times(fds[EFFICIENCY]);
	CHECK_WITHIN(big.count, 6 * LOOP, 2 * MOVE);
	CHECK_WITHIN(small.count, 2 * LOOP, 2 * MOVE);
	CHECK_EXACT(big.count + small.count, whole.count);
	CHECK_EQ(big.enabled, whole.enabled);
	CHECK_EQ(big.running + small.running, whole.running);
}

TEST_IF(a_group_fits_wherever_it_is_meant_to_count, is_hybrid())
{
	int size = machine()->general_counters, leader;

	leader = open_branch_group(EVENT(0), 0, -1, size);
	CHECK_REFUSED(BRANCHES(), 0, -1, leader, ENOSPC, NEVER_FITS);

	/* With a member that names the big cores, the others no longer matter. */
	move_to(PERFORMANCE);
	for (int i = size; i < general_counters_here(); i++)
		open_member(BRANCHES(.core_type = PERFORMANCE), leader);
	control(leader, RESET);
	spin(LOOP);
	CHECK_ABOUT(read_group(leader).counts[general_counters_here() - 1], LOOP);

	leader = open_self(BRANCHES(.core_type = PERFORMANCE));
	CHECK_REFUSED(BRANCHES(.core_type = EFFICIENCY), 0, -1, leader, ENOSPC, NEVER_FITS);
}

TEST_IF(an_event_must_count_on_each_kind_that_it_may_meet, is_hybrid())
{
	/* Only small cores count the accesses to the instruction cache. */
	const __u64 small_only = PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_L1I, 0, 0);
	/* This is their load latency, which needs a second register. */
	const __u64 big_only = PERF_COUNTER_RAW(0x05d0);

	CHECK_REFUSED(EVENT(small_only), 0, -1, -1, ENOENT, NOT_ON_THIS_CPU);
	CHECK_REFUSED(EVENT(small_only), -1, cpu_of[PERFORMANCE], -1, ENOENT, NOT_ON_THIS_CPU);
	open_self(EVENT(small_only, .core_type = EFFICIENCY));
	open_cpu(EVENT(small_only), cpu_of[EFFICIENCY]);

	CHECK_REFUSED(EVENT(big_only), 0, -1, -1, ENOENT, SECOND_REGISTER);
	open_self(EVENT(big_only, .core_type = PERFORMANCE));

	CHECK_REFUSED(INSTRUCTIONS(.core_type = EFFICIENCY), -1, cpu_of[PERFORMANCE], -1, ENOENT,
		      NOT_ON_THIS_CPU);
}
