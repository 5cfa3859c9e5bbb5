// SPDX-License-Identifier: GPL-2.0
/* One PMU for perf_counter and perf_events: who gets a register, and who an overflow. */
#include <cpuid.h>
#include <sys/io.h>

#include "counting.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define MS		1000000ULL
#define EMULATOR_LEAF	0x40000f00

/* Either side's loop is exact while the other counts, and the other sees it too. */
static void check_both_count(int first, int second)
{
	for (int i = 0; i < 2; i++) {
		int exact = i ? second : first, beside = i ? first : second;
		__u64 before = read_count(beside);

		check_counts_loop(exact);
		CHECK_ABOUT(read_count(beside) - before, 2 * LOOP);
		control(exact, ENABLE);
		switch_out(1);
	}
}

TEST_IF(both_count_whoever_came_first, has_pmu())
{
	for (int round = 0; round < 2 * machine()->nr_cpus; round++) {
		int ours = -1, peer;

		pin_to_cpu(round / 2);
		if (round % 2)
			ours = open_self(INSTRUCTIONS());
		peer = open_peer(PEER(INSTRUCTIONS), 0, -1, -1);
		if (ours < 0)
			ours = open_self(INSTRUCTIONS());
		check_both_count(ours, peer);
		close(ours);
		close(peer);
	}
}

/* Each side remembers what it left in the registers, and must not trust that. */
TEST_IF(every_split_of_the_registers, has_pmu())
{
	pin_to_cpu(machine()->nr_cpus - 1);
	for (int size = general_counters_here(), split = 1; split < size; split++) {
		int sizes[] = { split, size - split }, fds[2];

		context("%d of ours", split);
		fds[0] = open_branch_group(EVENT(0), split % 2 ? 0 : -1, sched_getcpu(), sizes[0]);
		fds[1] = open_peer_group(0, -1, sizes[1], false);
		spin(LOOP);
		switch_out(2);
		spin(LOOP);
		for (int side = 0; side < 2; side++) {
			struct group_reading group = read_group(fds[side]);

			CHECK_EQ(group.running, group.enabled);
			CHECK_GE(group.counts[0], 2 * LOOP);
			for (int i = 1; i < sizes[side]; i++)
				CHECK_RANGE(group.counts[i], 2 * LOOP, group.counts[0] + OVERHEAD);
			close_group(fds[side], sizes[side]);
		}
	}
}

TEST(software_events_run_side_by_side)
{
	int peer = CHECK_SYS(try_open_peer(SW(PAGE_FAULTS), 0, -1, false));
	int ours = open_self(FAULTS());

	touch_pages(1);
	control(peer, RESET);
	control(ours, RESET);
	touch_pages(100);
	CHECK_RANGE(read_count(peer), 100, 101);
	CHECK_RANGE(read_count(ours), 100, 101);
}

/* A software event that was in a hardware group stays with the driver of the PMU. */
TEST_IF(leftover_of_perf_events_does_no_harm, has_pmu())
{
	struct perf_event_attr clock = {
		.type	= PERF_TYPE_SOFTWARE,
		.config	= PERF_COUNT_SW_TASK_CLOCK,
	};
	int leader = open_peer(PEER(INSTRUCTIONS), 0, -1, -1);
	int leftover = open_peer(&clock, 0, -1, leader), fd;

	close(leader);
	fd = open_self(INSTRUCTIONS());
	switch_out(2);
	spin(LOOP);
	spin_enabled(leftover, LOOP);
	control(leftover, ENABLE);
	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 6 * LOOP);
	check_counts_loop(fd);
}

/* Ranks */

/* A group that needs all general counters. Ranks count from the worst. */
struct rival {
	bool is_peer;
	int rank, fd;
};

#define RIVAL(is_peer, rank)	((struct rival){ is_peer, rank, -1 })
#define IS_PINNED(rank)		((rank) & 1)
#define IS_PRIVILEGED(rank)	((rank) & 2)
#define NR_RANKS		4

static void open_rival(struct rival *rival, pid_t pid)
{
	int size = general_counters_here(), cpu = sched_getcpu();
	bool pinned = IS_PINNED(rival->rank);

	CHECK_SYS(seteuid(IS_PRIVILEGED(rival->rank) ? 0 : ORDINARY_UID));
	rival->fd = rival->is_peer ? open_peer_group(pid, cpu, size, pinned) :
				     open_branch_group(EVENT(0, .pinned = pinned), pid, cpu, size);
	CHECK_SYS(seteuid(0));
}

/* Long enough for several turns, with switches among them. Returns the branches. */
static __u64 work_for(__u64 ns)
{
	__u64 end = now_ns() + ns, branches = 0;

	for (int i = 1; now_ns() < end; i++) {
		spin(LOOP);
		branches += LOOP;
		if (i % 16 == 0)
			switch_out(1);
	}
	return branches;
}

static void check_wins(const struct rival *winner, const struct rival *loser)
{
	__u64 lost_before = in_error_state(loser->fd) ? 0 : read_group(loser->fd).counts[0];
	__u64 branches = work_for(20 * MS);
	struct group_reading group = read_group(winner->fd);

	CHECK_EQ(group.running, group.enabled);
	CHECK_GE(group.counts[0], branches);
	if (IS_PINNED(loser->rank))
		CHECK(in_error_state(loser->fd));
	else
		CHECK_EQ(read_group(loser->fd).counts[0], lost_before);
}

/* A busy host can stretch any one turn, so this goes on until the shares are fair. */
static void check_take_turns(const struct rival *a, const struct rival *b)
{
	struct group_reading first, second;
	__u64 branches = 0;

	do {
		branches += work_for(50 * MS);
		first = read_group(a->fd);
		second = read_group(b->fd);
	} while (4 * first.running < first.enabled || 4 * second.running < second.enabled);

	/* At each moment one of them has counted, and only one. */
	CHECK_RANGE(first.counts[0] + second.counts[0], branches, branches + branches / 4);
}

static void check_contest(struct rival first, struct rival second, pid_t second_pid)
{
	context("%s of rank %d, then %s of rank %d", first.is_peer ? "peer" : "ours", first.rank,
		second.is_peer ? "peer" : "ours", second.rank);
	open_rival(&first, 0);
	open_rival(&second, second_pid);

	if (first.rank < second.rank)
		check_wins(&second, &first);
	else if (first.rank > second.rank || IS_PINNED(first.rank))
		check_wins(&first, &second);
	else
		check_take_turns(&first, &second);

	close_group(second.fd, general_counters_here());
	close_group(first.fd, general_counters_here());
}

static void check_all_ranks(bool first_is_peer, bool second_is_peer)
{
	pin_to_cpu(0);
	for (int first = 0; first < NR_RANKS; first++)
		for (int second = 0; second < NR_RANKS; second++)
			check_contest(RIVAL(first_is_peer, first),
				      RIVAL(second_is_peer, second), 0);
}

TEST_IF(ranks_when_we_came_first, has_pmu())
{
	check_all_ranks(false, true);
}

TEST_IF(ranks_when_perf_events_came_first, has_pmu())
{
	check_all_ranks(true, false);
}

TEST_IF(ranks_among_our_own, has_pmu())
{
	check_all_ranks(false, false);
}

TEST_IF(no_user_keeps_root_off_a_cpu, has_pmu())
{
	pin_to_cpu(0);
	for (int pinned = 0; pinned < 2; pinned++)
		for (int is_peer = 0; is_peer < 2; is_peer++)
			check_contest(RIVAL(!is_peer, pinned),
				      RIVAL(is_peer, 2), -1);
}

/* The turns within one side must not fall into step with those between the sides. */
TEST_IF(nobody_starves_when_both_sides_are_crowded, has_pmu())
{
	struct rival rivals[] = {
		RIVAL(false, 2), RIVAL(false, 2), RIVAL(false, 2), RIVAL(false, 2),
		RIVAL(true, 2), RIVAL(true, 2),
	};

	pin_to_cpu(0);
	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++)
		open_rival(&rivals[i], i < 2 ? -1 : 0);

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
		__u64 before = read_group(rivals[i].fd).running;

		context("group %zu", i);
		while (read_group(rivals[i].fd).running < before + 8 * MS)
			spin(LOOP);
	}
}

/* Overflows */

#define OUR_PERIOD	10007
#define PEERS_PERIOD	15013

/* Periods that have no common factor bring the two overflows as close as can be. */
TEST_IF(each_sample_goes_to_its_side, has_exact_pmu())
{
	const __u64 turns = 100 * PEERS_PERIOD + PEERS_PERIOD / 2;
	struct peer_ring peer;
	struct ring *ours;

	pin_to_cpu(0);
	lift_rate_limit();
	stop_throttling_peer();
	ours = open_own_ring(INSTRUCTIONS(.irq_period = OUR_PERIOD, .record_type = REC(IP),
					  .disabled = 1), 2);
	peer = open_peer_ring(PEER(BRANCH_INSTRUCTIONS, .sample_period = PEERS_PERIOD));

	spin_enabled(ours->fd, turns);
	control(peer.fd, DISABLE);
	CHECK_EQ(read_count(ours->fd), 2 * turns + SPIN_ENABLED_EXTRA);
	CHECK_ABOUT(read_count(peer.fd), turns);

	while (next_sample(ours))
		CHECK(lies_in(ours->sample.ip, spin_enabled_loop, spin_enabled_loop_end));
	CHECK_EQ(total_samples(ours), 2 * turns / OUR_PERIOD);
	CHECK_EQ(close_peer_ring(peer, spin_enabled_loop, spin_enabled_loop_end), 100);
}

/* One overflow lands at each branch in turn of perf_events' way to our register. */
TEST_IF(an_overflow_stays_ours_while_its_register_is_taken, has_exact_pmu())
{
	int fd, peer;

	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	lift_rate_limit();
	peer = open_peer_group(0, -1, general_counters_here(), true);
	control(peer, DISABLE);
	/* perf_events stops all registers, but to take this group off starts the next again. */
	open_self(BRANCHES());
	fd = open_self(EVENT(HW(BRANCH_INSTRUCTIONS), .irq_period = LOOP, .nmi = 1, .disabled = 1));

	for (__u64 period = 20; period < 4000; period += 3) {
		control_arg(fd, PERIOD, &period);
		control_arg(fd, REFRESH, 1);
		control(peer, ENABLE);
		control(peer, DISABLE);
		spin(period);
	}
	check_kernel_log();
}

static long long nmis_for_overflows(int fd, int overflows)
{
	long long nmis = interrupts_on("NMI", 0), ours = interrupts_on("CNT", 0);

	spin_enabled(fd, overflows * LOOP / 2);
	CHECK_GE(interrupts_on("CNT", 0) - ours, overflows);
	return interrupts_on("NMI", 0) - nmis;
}

TEST_IF(overflows_are_nmis_only_beside_perf_events, has_exact_pmu())
{
	int fd = open_self(INSTRUCTIONS(.irq_period = LOOP, .disabled = 1)), peer;

	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	CHECK_EQ(nmis_for_overflows(fd, 10), 0);

	peer = open_peer(PEER(BRANCH_INSTRUCTIONS), 0, -1, -1);
	CHECK_GE(nmis_for_overflows(fd, 10), 10);
	close(peer);

	if (has_cpus(2))
		open_peer(PEER(BRANCH_INSTRUCTIONS), -1, 1, -1);
	CHECK_EQ(nmis_for_overflows(fd, 10), 0);
}

/* SysRq-l sends an NMI to the other CPUs. Did the PMU's handler on CPU 1 take it? */
static bool claims_other_nmi(void)
{
	char trace[4096], *line;

	close(CHECK_SYS(open(TRACEFS "/trace", O_WRONLY | O_TRUNC)));
	CHECK_SYS(write_text(TRACEFS "/events/nmi/nmi_handler/enable", "1"));
	CHECK_SYS(write_text("/proc/sysrq-trigger", "l"));
	usleep(10000);
	CHECK_SYS(write_text(TRACEFS "/events/nmi/nmi_handler/enable", "0"));

	CHECK(read_text(TRACEFS "/per_cpu/cpu1/trace", trace, sizeof(trace)));
	line = strstr(trace, "perf_event_nmi_handler");
	CHECK(line);
	return atoi(strstr(line, "handled:") + strlen("handled:"));
}

TEST_IF(other_nmis_reach_their_owner, has_exact_pmu() && has_cpus(2))
{
	mount_once("tracefs", TRACEFS);
	/* Keep the backtraces off the console. */
	set_setting("/proc/sys/kernel/printk", 4);
	for (int nmi = 0; nmi < 2; nmi++) {
		int fd = open_self(INSTRUCTIONS(.irq_period = LOOP, .nmi = nmi, .disabled = 1));

		pin_to_cpu(1);
		spin_enabled(fd, 5 * LOOP);
		pin_to_cpu(0);

		/* Only on AMD can an NMI come late, by 100 ms at most: an earlier test's too. */
		if (is_amd())
			usleep(150000);
		context("nmi = %d", nmi);
		CHECK(!claims_other_nmi());
		close(fd);
	}
}

/* Bystanders */

static __u32 pmu_writes_on(int cpu)
{
	unsigned int eax, ebx, ecx, edx;

	pin_to_cpu(cpu);
	__cpuid(EMULATOR_LEAF, eax, ebx, ecx, edx);
	return eax;
}

static void open_and_close(unsigned long times)
{
	pin_to_cpu(0);
	become_user(ORDINARY_UID);
	while (times--)
		close(open_self(INSTRUCTIONS()));
}

TEST_IF(an_open_makes_no_work_for_other_cpus, has_exact_pmu() && has_cpus(2))
{
	const int times = 300;
	long long calls = times;
	__u32 writes;

	set_setting(WATCHDOG, 0);
	pin_to_cpu(0);

	/* Let the second pass for which other tests' CPUs stay with us. */
	usleep(1200000);
	writes = pmu_writes_on(1);
	pin_to_cpu(0);

	/* Static keys take a few calls each. So does waking a kernel thread, but not always. */
	for (int round = 0; round < 10 && calls >= times / 4; round++) {
		calls = -interrupts_on("CAL", 1);
		run_child(open_and_close, times);
		calls += interrupts_on("CAL", 1);
	}
	CHECK_LT(calls, times / 4);
	CHECK_EQ(pmu_writes_on(1), writes);
}

TEST_IF(nor_does_it_without_overcommit, has_exact_pmu() && has_cpus(2))
{
	const int times = 300;
	long long calls = times;

	pin_to_cpu(0);
	set_setting(PMU_DIR "overcommit", 0);
	for (int round = 0; round < 10 && calls >= times / 4; round++) {
		calls = -interrupts_on("CAL", 1);
		run_child(open_and_close, times);
		calls += interrupts_on("CAL", 1);
	}
	CHECK_LT(calls, times / 4);
}

/* Firmware */

#define SMI_PORT	0xb2

static void smi_and_spin(unsigned long n)
{
	CHECK_SYS(ioperm(SMI_PORT, 1, 1));
	outb(0, SMI_PORT);
	spin(n);
}

/* On its way out, an SMI starts every counter that has an event. It comes on CPU 0. */
TEST_IF(an_smi_charges_no_stopped_counter, has_exact_pmu() && is_intel())
{
	struct worker other;
	__u64 before;
	__u32 reg;
	int fd;

	pin_to_cpu(0);
	other = start_worker();
	fd = open_self(INSTRUCTIONS());
	worker_run(&other, smi_and_spin, 10 * LOOP);
	CHECK_ABOUT(read_count(fd), 0);

	control(fd, DISABLE);
	before = read_count(fd);
	smi_and_spin(10 * LOOP);
	spin_enabled(fd, LOOP);
	CHECK_EQ(read_count(fd) - before, 2 * LOOP + SPIN_ENABLED_EXTRA);

	/* Nor can a process see in its own stopped register what another has done. */
	fd = open_self(BRANCHES());
	reg = map_counter(fd, 0, PROT_READ)->index - 1;
	control(fd, DISABLE);
	worker_run(&other, smi_and_spin, 10 * LOOP);
	CHECK_LT(rdpmc(reg) & 0x7fffffff, LOOP);
}
