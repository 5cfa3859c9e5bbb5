// SPDX-License-Identifier: GPL-2.0
/*
 * Beside a KVM guest. VCPU_MODULE is the path of module/fake_vcpu.ko, which stands in for
 * KVM. On AMD, only a CPU with SVM can tell its guest from the host.
 */
#include <cpuid.h>

#include "cgroups.h"
#include "counting.h"
#include "module/fake_vcpu.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define DEBUGFS		"/sys/kernel/debug"
#define GLOBAL_CONTROL	0x38f
#define SVM		(1 << 2)
#define TURNS		(10 * LOOP)
#define NO_OVERFLOW	0x7fffffff

/* KVM gives no guest a PMU on a hybrid, and AMD's guest-only bit came with family 10h. */
static bool has_vcpus(void)
{
	if (has_file(PMU_DIR "performance") || (is_amd() && machine()->family < 0x10))
		return false;
	return has_exact_pmu() && getenv("VCPU_MODULE") && has_file(getenv("VCPU_MODULE"));
}

static bool has_real_vcpus(void)
{
	unsigned int unused, features = 0;

	__get_cpuid(0x80000001, &unused, &unused, &features, &unused);
	return has_vcpus() && (is_intel() || (features & SVM));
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
	if (has_real_vcpus())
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
			if (has_real_vcpus())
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

/* The host's kernel has as many branches as it takes to get there, and to answer interrupts. */
TEST_IF(host_and_guest_are_told_apart, has_real_vcpus() && machine()->general_counters >= 4)
{
	int vcpu = open_vcpu();
	int leader = open_self(EVENT(HW(BRANCH_INSTRUCTIONS), WHOLE, .disabled = 1));
	struct group_reading group;

	open_member(EVENT(HW(BRANCH_INSTRUCTIONS), .exclude_guest = 1), leader);
	open_member(EVENT(HW(BRANCH_INSTRUCTIONS), .exclude_host = 1), leader);
	open_member(EVENT(HW(INSTRUCTIONS), .exclude_host = 1), leader);
	control(leader, ENABLE);
	spin(LOOP);
	CHECK_SYS(ioctl(vcpu, VCPU_RUN, 10 * TURNS));
	control(leader, DISABLE);

	group = read_group(leader);
	CHECK_RANGE(group.counts[1], LOOP, 5 * TURNS);
	CHECK_WITHIN(group.counts[2], 10 * TURNS, 100);
	CHECK_WITHIN(group.counts[3], 20 * TURNS, 100);
	CHECK_RANGE(group.counts[0] - group.counts[1] - group.counts[2], -100, 100);
	CHECK_EQ(group.running, group.enabled);
}

TEST_IF(cgroup_tells_them_apart_too, has_real_vcpus())
{
	int vcpu = open_vcpu(), top = top_cgroup(), host, guest;

	move_to_cgroup(top, 0);
	guest = open_cgroup(EVENT(HW(BRANCH_INSTRUCTIONS), .exclude_host = 1), top);
	host = open_cgroup(EVENT(HW(BRANCH_INSTRUCTIONS), .exclude_guest = 1), top);
	CHECK_SYS(ioctl(vcpu, VCPU_RUN, 10 * TURNS));
	CHECK_RANGE(read_count(host), 1, 5 * TURNS);
	CHECK_WITHIN(read_count(guest), 10 * TURNS, 100);
}

/* On AMD the bit for that must be set only while SVM is on. */
TEST_IF(host_is_counted_before_and_after_its_guests, has_real_vcpus())
{
	int user = open_self(INSTRUCTIONS(.exclude_guest = 1, .disabled = 1));
	int both = open_self(EVENT(HW(BRANCH_INSTRUCTIONS), .exclude_guest = 1)), vcpu;
	__u64 before;

	spin_enabled(user, LOOP);
	vcpu = open_vcpu();
	spin_enabled(user, LOOP);
	before = read_count(both);
	CHECK_SYS(ioctl(vcpu, VCPU_RUN, 10 * TURNS));
	CHECK_RANGE(read_count(both) - before, 1, 5 * TURNS);

	close(vcpu);
	before = read_count(both);
	spin_enabled(user, LOOP);
	CHECK_GE(read_count(both) - before, LOOP);
	CHECK_EQ(read_count(user), 3 * (2 * LOOP + SPIN_ENABLED_EXTRA));
}

TEST_IF(with_no_guest_all_is_the_hosts, has_pmu())
{
	check_counts_loop(open_self(INSTRUCTIONS(.exclude_guest = 1)));
	if (is_amd() && machine()->family < 0x10) {
		CHECK_SELF_REFUSED(INSTRUCTIONS(.exclude_host = 1), ENOENT, NOT_ON_THIS_CPU);
	} else {
		int guest = open_self(INSTRUCTIONS(.exclude_host = 1));

		spin(LOOP);
		CHECK_EQ(read_count(guest), 0);
	}
}

TEST(only_hardware_can_leave_out_the_host)
{
	open_self(FAULTS(.exclude_guest = 1));
	CHECK_SELF_REFUSED(FAULTS(.exclude_host = 1), EINVAL, GUEST_OF_SOFTWARE);
	CHECK_SELF_REFUSED(INSTRUCTIONS(.exclude_host = 1, .exclude_guest = 1), EINVAL,
			   EXCLUDES_ALL);
}

TEST_IF(mediated_guest_excludes_only_counters_that_would_see_it, has_vcpus())
{
	int vcpu = open_vcpu(), seeing = open_self(INSTRUCTIONS());

	open_self(INSTRUCTIONS(.exclude_guest = 1));
	CHECK_ERRNO(ioctl(vcpu, VCPU_MEDIATE), EBUSY);
	close(seeing);
	CHECK_SYS(ioctl(vcpu, VCPU_MEDIATE));

	CHECK_SELF_REFUSED(INSTRUCTIONS(), EBUSY, GUEST_HAS_PMU);
	CHECK_SELF_REFUSED(INSTRUCTIONS(.exclude_host = 1), EBUSY, GUEST_HAS_PMU);
	open_self(FAULTS());
	check_counts_loop(open_self(INSTRUCTIONS(.exclude_guest = 1)));
	close(vcpu);
	open_self(INSTRUCTIONS());
}

TEST_DELIVERY_IF(counters_stand_aside_for_a_mediated_guest, has_vcpus())
{
	int vcpu = open_vcpu(), leader, interrupts;
	struct group_reading group;
	struct ring *ring;

	CHECK_SYS(ioctl(vcpu, VCPU_MEDIATE));
	lift_rate_limit();
	leader = open_self(EVENT(HW(BRANCH_INSTRUCTIONS), WHOLE, .exclude_guest = 1,
				 .disabled = 1));
	open_member(EVENT(SW(TASK_CLOCK)), leader);
	control(leader, ENABLE);
	ring = open_own_ring(INSTRUCTIONS(.exclude_guest = 1, .irq_period = LOOP / 2, .nmi = nmi,
					  .record_type = REC(IP)), 1);
	interrupts = overflow_interrupts();

	for (int run = 0; run < 3; run++) {
		CHECK_SYS(ioctl(vcpu, VCPU_RUN, 10 * TURNS));
		spin(LOOP);
	}
	control(ring->fd, DISABLE);
	CHECK_EQ(read_vcpu(vcpu).leftovers, 0);
	CHECK_EQ(total_samples(ring), read_count(ring->fd) / (LOOP / 2));
	CHECK_GE(overflow_interrupts() - interrupts, 3 * 4);

	group = read_group(leader);
	CHECK_RANGE(group.counts[0], 3 * LOOP, 10 * TURNS);
	CHECK_EQ(group.running, group.enabled);
	CHECK_EQ(group.counts[1], group.enabled);
}
