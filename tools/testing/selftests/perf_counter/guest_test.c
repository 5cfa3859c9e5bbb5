// SPDX-License-Identifier: GPL-2.0
/*
 * Beside a KVM guest. VCPU_MODULE is the path of module/fake_vcpu.ko, which stands in for
 * KVM. On AMD only SVM can start a guest's counters, so there they count nothing.
 */
#include "counting.h"
#include "module/fake_vcpu.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define DEBUGFS		"/sys/kernel/debug"
#define GLOBAL_CONTROL	0x38f
#define TURNS		(10 * LOOP)
#define NO_OVERFLOW	0x7fffffff

/* KVM gives no guest a PMU on a hybrid, and AMD's guest-only bit came with family 10h. */
static bool has_vcpus(void)
{
	if (has_file(PMU_DIR "performance") || (is_amd() && machine()->family < 0x10))
		return false;
	return has_exact_pmu() && getenv("VCPU_MODULE") && has_file(getenv("VCPU_MODULE"));
}

static int open_vcpu(void)
{
	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	mount_once("debugfs", DEBUGFS);
	if (!has_file(DEBUGFS "/" VCPU_FILE)) {
		int module = CHECK_SYS(open(getenv("VCPU_MODULE"), O_RDONLY));

		CHECK_SYS(syscall(SYS_finit_module, module, "", 0));
	}
	return CHECK_SYS(open(DEBUGFS "/" VCPU_FILE, O_RDONLY));
}

static struct vcpu_reading read_vcpu(int vcpu)
{
	struct vcpu_reading reading;

	CHECK_EQ(pread(vcpu, &reading, sizeof(reading), 0), sizeof(reading));
	return reading;
}

TEST_IF(ours_count_in_the_guest_and_after_it, has_vcpus())
{
	int vcpu = open_vcpu(), both_modes = open_self(EVENT(HW(BRANCH_INSTRUCTIONS)));
	int user_mode = open_self(INSTRUCTIONS(.disabled = 1));

	CHECK_SYS(ioctl(vcpu, VCPU_ADD_COUNTER, NO_OVERFLOW));
	control(user_mode, ENABLE);
	CHECK_SYS(ioctl(vcpu, VCPU_RUN, TURNS));
	spin(LOOP);
	CHECK_ABOUT(read_count(user_mode), 2 * LOOP);
	CHECK_GE(read_count(both_modes), TURNS + LOOP);
	if (is_intel())
		CHECK_ABOUT(read_vcpu(vcpu).counters[0].count, TURNS);
}

TEST_IF(guest_takes_the_registers_of_an_ordinary_user, has_vcpus())
{
	for (int pinned = 0; pinned < 2; pinned++) {
		int vcpu = open_vcpu(), size = general_counters_here(), group;
		struct vcpu_reading reading;

		context("pinned = %d", pinned);
		CHECK_SYS(seteuid(ORDINARY_UID));
		group = open_branch_group(EVENT(0, .pinned = pinned), 0, -1, size);
		for (int i = 0; i < size; i++)
			CHECK_SYS(ioctl(vcpu, VCPU_ADD_COUNTER, NO_OVERFLOW));
		CHECK_SYS(seteuid(0));

		switch_out(2);
		CHECK_SYS(ioctl(vcpu, VCPU_RUN, TURNS));
		reading = read_vcpu(vcpu);
		for (int i = 0; i < size; i++) {
			CHECK_GT(reading.counters[i].running, 0);
			CHECK_EQ(reading.counters[i].running, reading.counters[i].enabled);
			if (is_intel())
				CHECK_ABOUT(reading.counters[i].count, TURNS);
		}
		CHECK_EQ(in_error_state(group), pinned);

		close(vcpu);
		spin(TURNS);
		if (!pinned)
			CHECK_GE(read_group(group).counts[0], TURNS);
		close_group(group, size);
	}
}

/* perf_events, left to itself, would have KVM set the bit of every counter. */
TEST_IF(exit_starts_no_stopped_counter, has_vcpus() && is_intel() && has_file("/dev/cpu/0/msr"))
{
	int vcpu = open_vcpu();
	__u64 before;

	control(open_self(INSTRUCTIONS()), DISABLE);
	CHECK_SYS(ioctl(vcpu, VCPU_ADD_COUNTER, NO_OVERFLOW));
	before = read_msr(0, GLOBAL_CONTROL);
	CHECK_SYS(ioctl(vcpu, VCPU_RUN, LOOP));
	CHECK_EQ(read_msr(0, GLOBAL_CONTROL), before);
}

TEST_IF(overflows_in_the_guest_go_to_their_side, has_vcpus() && is_intel())
{
	const int vcpu = open_vcpu(), period = LOOP / 10, runs = 5;
	struct vcpu_reading guests;
	struct ring *ours;

	lift_rate_limit();
	stop_throttling_peer();
	ours = open_own_ring(EVENT(HW(INSTRUCTIONS), .irq_period = 3 * LOOP, .record_type = REC(IP),
				   .disabled = 1), 2);
	CHECK_SYS(ioctl(vcpu, VCPU_ADD_COUNTER, period));

	control(ours->fd, ENABLE);
	for (int i = 0; i < runs; i++)
		CHECK_SYS(ioctl(vcpu, VCPU_RUN, TURNS));
	control(ours->fd, DISABLE);

	guests = read_vcpu(vcpu);
	CHECK_GE(guests.overflows, 1);
	CHECK_EQ(guests.overflows, guests.counters[0].count / period);
	CHECK_GE(read_count(ours->fd), runs * 2 * TURNS);
	CHECK_EQ(total_samples(ours), read_count(ours->fd) / (3 * LOOP));
}

/* The entry then loads a global control that still has the group's bits. */
TEST_IF(group_that_stops_just_before_the_entry, has_vcpus() && is_intel())
{
	int vcpu = open_vcpu();
	int leader = open_self(EVENT(HW(BRANCH_INSTRUCTIONS), .irq_period = LOOP, .disabled = 1));
	int member = open_member(EVENT(HW(INSTRUCTIONS)), leader);

	CHECK_SYS(ioctl(vcpu, VCPU_ADD_COUNTER, NO_OVERFLOW));
	control_arg(leader, REFRESH, 1);
	CHECK_SYS(ioctl(vcpu, VCPU_RUN_LATE, TURNS));
	control(leader, ENABLE);
	control(leader, DISABLE);
	CHECK_RANGE(read_count(member), LOOP, 2 * TURNS);
}
