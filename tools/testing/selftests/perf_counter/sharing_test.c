// SPDX-License-Identifier: GPL-2.0
/* One PMU for perf_counter, perf_events and the NMI watchdog. */
#include <linux/perf_event.h>

#include "counting.h"
#include "test.h"

#define WATCHDOG		"/proc/sys/kernel/nmi_watchdog"

#define INTEL_FIXED_CONTROL	0x38d
#define INTEL_GLOBAL_CONTROL	0x38f
#define AMD_LEGACY_SELECT0	0xc0010000
#define AMD_CORE_SELECT0	0xc0010200
#define SELECT_ENABLE		(1U << 22)

#define try_peer(config)	try_open_peer(config, 0, -1, false)
#define open_peer(config)	CHECK_SYS(try_peer(config))

TEST_IF(perf_events_first, has_pmu())
{
	int first = open_peer(HW(INSTRUCTIONS)), second = open_peer(HW(CPU_CYCLES));

	CHECK_ERRNO(try_open_self(INSTRUCTIONS()), EBUSY);
	CHECK_ERRNO(try_open(INSTRUCTIONS(), -1, 0, -1), EBUSY);
	check_counts_loop(first);
	close(first);
	CHECK_ERRNO(try_open_self(INSTRUCTIONS()), EBUSY);
	close(second);
	check_counts_loop(open_self(INSTRUCTIONS()));
}

TEST_IF(perf_counter_first, has_pmu())
{
	int first = open_self(INSTRUCTIONS()), second = open_cpu(INSTRUCTIONS(.disabled = 1), 0);

	CHECK_ERRNO(try_peer(HW(INSTRUCTIONS)), EBUSY);
	CHECK_ERRNO(try_open_peer(PERF_COUNTER_RAW(0xc0), -1, 0, false), EBUSY);
	check_counts_loop(first);
	close(first);
	CHECK_ERRNO(try_peer(HW(INSTRUCTIONS)), EBUSY);
	close(second);
	check_counts_loop(open_peer(HW(INSTRUCTIONS)));
}

/* Each side remembers what it left in the registers, and must not trust that. */
TEST_IF(handing_over_every_register, has_pmu())
{
	int size = machine()->general_counters;

	for (int round = 0; round < 4; round++) {
		int fd;

		pin_to_cpu(round / 2 % machine()->nr_cpus);
		fd = open_branch_group(EVENT(0), 0, -1, size);
		spin(LOOP);
		CHECK_ABOUT(read_group(fd).counts[size - 1], LOOP);
		close_group(fd, size);

		for (int i = 0; i < size; i++)
			CHECK_EQ(open_peer(HW(INSTRUCTIONS)), fd + i);
		spin(LOOP);
		for (int i = 0; i < size; i++)
			CHECK_ABOUT(read_count(fd + i), 2 * LOOP);
		close_group(fd, size);
	}
}

TEST(software_events_run_side_by_side)
{
	const __u64 configs[] = { SW(PAGE_FAULTS), SW(PAGE_FAULTS_MIN) };

	for (int owner = 0; owner < 2; owner++) {
		int peer = open_peer(configs[owner]), ours = open_self(USER_EVENT(configs[owner]));
		int holder = -1;

		if (has_pmu())
			holder = owner ? open_peer(HW(INSTRUCTIONS)) : open_self(INSTRUCTIONS());
		touch_pages(1);
		control(peer, RESET);
		control(ours, RESET);
		touch_pages(100);
		CHECK_RANGE(read_count(peer), 100, 101);
		CHECK_RANGE(read_count(ours), 100, 101);
		close(holder);
	}
}

/* A software event that was in a hardware group stays with the driver of the PMU. */
TEST_IF(leftover_of_perf_events_does_no_harm, has_pmu())
{
	struct perf_event_attr attr = {
		.size	= sizeof(attr),
		.type	= PERF_TYPE_SOFTWARE,
		.config	= PERF_COUNT_SW_TASK_CLOCK,
	};
	int leader = open_peer(HW(INSTRUCTIONS));
	int leftover = CHECK_SYS(syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0));
	int fd;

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

/* When it lets a process use rdpmc, perf_events zeroes the registers that it once used. */
TEST_IF(perf_events_wipes_none_of_our_registers, has_pmu())
{
	int peer, fd;

	pin_to_cpu(0);
	peer = open_peer(HW(INSTRUCTIONS));
	CHECK_SYS(munmap(map_counter(peer, 0, PROT_READ), PAGE_BYTES));
	close(peer);

	fd = open_self(INSTRUCTIONS());
	map_counter(fd, 0, PROT_READ);
	spin(LOOP);
	run_child(spin, 1);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);
}

static bool has_watchdog(void)
{
	return has_pmu() && has_file(WATCHDOG) && has_file("/dev/cpu/0/msr");
}

/* With no counter of ours or of a user open, what is counting is the watchdog. */
static bool watchdog_counts(int cpu)
{
	if (is_intel())
		return read_msr(cpu, INTEL_FIXED_CONTROL) & 0x30 &&
		       read_msr(cpu, INTEL_GLOBAL_CONTROL) & 1ULL << 33;

	for (int i = 0; i < machine()->counters; i++) {
		__u32 msr = machine()->counters > 4 ? AMD_CORE_SELECT0 + 2 * i :
						      AMD_LEGACY_SELECT0 + i;

		if (read_msr(cpu, msr) & SELECT_ENABLE)
			return true;
	}
	return false;
}

/* On the first range of its CPUs; tickless ones are not among them. */
static void await_watchdog(void)
{
	char list[256], *end;
	int cpu, last;

	CHECK(read_text("/proc/sys/kernel/watchdog_cpumask", list, sizeof(list)));
	cpu = strtol(list, &end, 10);
	last = *end == '-' ? atoi(end + 1) : cpu;
	for (; cpu <= last && cpu < machine()->nr_cpus; cpu++)
		while (!watchdog_counts(cpu))
			usleep(1000);
}

TEST_IF(watchdog_steps_aside_and_comes_back, has_watchdog())
{
	int size = machine()->general_counters, leader;

	set_setting(WATCHDOG, 1);
	await_watchdog();

	leader = open_branch_group(EVENT(0), 0, -1, size);
	if (is_intel())
		CHECK_EQ(open_member(USER_EVENT(HW(CPU_CYCLES)), leader), leader + size++);
	for (int cpu = 0; cpu < machine()->nr_cpus; cpu++) {
		struct group_reading group;

		pin_to_cpu(cpu);
		control(leader, RESET);
		spin(LOOP);
		group = read_group(leader);
		for (int i = 0; i < size; i++)
			CHECK_GE(group.counts[i], LOOP);
	}
	CHECK_EQ(read_number(WATCHDOG), 1);

	close_group(leader, size);
	await_watchdog();
}

TEST_IF(watchdog_stays_when_we_are_refused, has_watchdog())
{
	int peer;

	set_setting(WATCHDOG, 1);
	peer = open_peer(HW(INSTRUCTIONS));
	CHECK_ERRNO(try_open_self(INSTRUCTIONS()), EBUSY);
	check_counts_loop(peer);
	close(peer);
	await_watchdog();
}

TEST_IF(watchdog_is_switched_while_aside, has_watchdog())
{
	int fd;

	set_setting(WATCHDOG, 0);
	fd = open_self(INSTRUCTIONS());
	set_setting(WATCHDOG, 1);
	check_counts_loop(fd);
	close(fd);
	await_watchdog();

	fd = open_self(INSTRUCTIONS());
	set_setting(WATCHDOG, 0);
	close(fd);
	usleep(10000);
	CHECK(!watchdog_counts(0));
}

TEST_IF(watchdog_leaves_a_new_cpu_to_us, has_watchdog() && has_cpus(2) && thorough())
{
	int fd;

	set_setting(WATCHDOG, 1);
	fd = open_self(INSTRUCTIONS());
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	pin_to_cpu(1);
	check_counts_loop(fd);
	close(fd);
	await_watchdog();
}
