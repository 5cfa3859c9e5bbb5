// SPDX-License-Identifier: GPL-2.0
/* What only some processors do, each on the model of perf-counter-vm that has it. */
#include "counting.h"
#include "peer.h"
#include "test.h"

#define V6_GENERAL		0x1900
#define V6_FIXED		0x1980
#define V6_ROW			4
#define V6_CFG_B		2
#define V6_CFG_C		3

#define TSX_FORCE_ABORT		0x10f
#define ALLOW_FORCE_ABORT	"/sys/bus/event_source/devices/cpu/allow_tsx_force_abort"

static bool is_model(const char *name)
{
	return getenv("PMU") && !strcmp(getenv("PMU"), name);
}

static void reload_itself(__u32 row, int status_bit)
{
	write_msr(0, row + V6_CFG_B, 1ULL << status_bit);
	write_msr(0, row + V6_CFG_C, (__u32)-LOOP);
}

/* From Linux 6.16 on, perf_events leaves a counter so when an event of its own stops. */
TEST_IF(leftover_reload_does_no_harm, is_model("intel-v6"))
{
	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	/* Our registers are given up a second after the last counter. */
	usleep(1500000);
	reload_itself(V6_FIXED, 32);
	for (int i = 0; i < general_counters_here(); i++)
		reload_itself(V6_GENERAL + i * V6_ROW, i);

	/* The first takes the fixed counter, and the second a general one. */
	for (int i = 0; i < 2; i++) {
		int fd = open_self(INSTRUCTIONS(.irq_period = LOOP / 3, .disabled = 1));

		check_counts_loop(fd);
		control(fd, ENABLE);
	}
}

static bool transactions_abort(void)
{
	return read_msr(0, TSX_FORCE_ABORT);
}

static void check_group_counts(int leader, int size)
{
	struct group_reading before = read_group(leader), after;

	spin(LOOP);
	switch_out(1);
	spin(LOOP);
	after = read_group(leader);
	for (int i = 0; i < size; i++)
		CHECK_ABOUT(after.counts[i] - before.counts[i], 2 * LOOP);
}

TEST_IF(transactions_abort_just_while_their_counter_is_used, is_model("intel-tsx"))
{
	int leader;

	pin_to_cpu(0);
	leader = open_branch_group(EVENT(0), 0, -1, 3);
	CHECK(!transactions_abort());
	close_group(leader, 3);

	leader = open_branch_group(EVENT(0), 0, -1, 4);
	check_group_counts(leader, 4);
	CHECK(transactions_abort());

	/* perf_events allows them again whenever it finds that it does not use the counter. */
	close(open_peer(PEER(INSTRUCTIONS), 0, -1, -1));
	check_group_counts(leader, 4);

	control(leader, DISABLE);
	CHECK(!transactions_abort());
	control(leader, ENABLE);
	check_group_counts(leader, 4);
}

TEST_IF(perf_events_can_take_that_counter_over, is_model("intel-tsx"))
{
	int ours, theirs;

	pin_to_cpu(0);
	ours = open_branch_group(EVENT(0), 0, -1, 4);
	theirs = open_peer_group(0, -1, 4, true);
	check_group_counts(theirs, 4);
	close_group(theirs, 4);
	check_group_counts(ours, 4);
}

TEST_IF(the_administrator_can_keep_transactions, is_model("intel-tsx"))
{
	int leader;
	__u64 before;

	pin_to_cpu(0);
	leader = open_branch_group(EVENT(0), 0, -1, 4);
	set_setting(ALLOW_FORCE_ABORT, 0);
	before = read_group(leader).running;
	spin(LOOP);
	CHECK(!transactions_abort());
	CHECK_EQ(read_group(leader).running, before);

	set_setting(ALLOW_FORCE_ABORT, 1);
	check_group_counts(leader, 4);
}

/*
 * The counter overflows just before it is turned off, and the other then has overflows
 * come by our vector. The guest panics at an NMI that nobody claims.
 */
TEST_IF(late_nmi_is_claimed, is_amd() && getenv("SKID") && atoi(getenv("SKID")) >= 1000)
{
	int fd = open_self(INSTRUCTIONS(.irq_period = 2 * LOOP, .nmi = 1, .disabled = 1));
	long long nmis;

	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	open_self(BRANCHES());
	nmis = interrupts_on("NMI", 0);
	for (int i = 0; i < 10; i++)
		spin_enabled(fd, LOOP);
	CHECK_EQ(interrupts_on("NMI", 0) - nmis, 10);
}
