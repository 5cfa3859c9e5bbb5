// SPDX-License-Identifier: GPL-2.0
/* The NMI watchdog keeps its counter, whatever we do. */
#include "counting.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define INTEL_FIXED_CYCLES	0x30a
#define AMD_LEGACY_SELECT0	0xc0010000
#define AMD_LEGACY_COUNTER0	0xc0010004
#define AMD_CORE_SELECT0	0xc0010200

/* The event select that perf_events gives cycles in both modes */
#define AMD_WATCHDOG_SELECT	0x530076

static bool has_watchdog(void)
{
	return has_exact_pmu() && has_file(WATCHDOG) && has_file("/dev/cpu/0/msr");
}

/* The MSR that holds the watchdog's count on CPU 0, or 0 if there is none yet */
static __u32 find_counter(void)
{
	bool core = machine()->counters > 4;

	if (is_intel())
		return INTEL_FIXED_CYCLES;

	for (int i = 0; i < machine()->counters; i++)
		if (read_msr(0, core ? AMD_CORE_SELECT0 + 2 * i : AMD_LEGACY_SELECT0 + i) ==
		    AMD_WATCHDOG_SELECT)
			return core ? AMD_CORE_SELECT0 + 2 * i + 1 : AMD_LEGACY_COUNTER0 + i;
	return 0;
}

/* Bring its overflow near. The NMI must come, and perf_events must rearm the counter. */
static void check_watchdog_fires(void)
{
	__u64 top = 1ULL << (machine()->width - 1), before;
	long long interrupts = interrupts_on("PMI", 0);
	__u32 msr = find_counter();

	CHECK(msr);
	write_msr(0, msr, 2 * top - 4 * LOOP);
	spin(4 * LOOP);
	CHECK_GT(interrupts_on("PMI", 0), interrupts);

	before = read_msr(0, msr);
	CHECK(before & top);
	spin(LOOP);
	CHECK_GE(read_msr(0, msr) - before, LOOP);
}

static void start_watchdog(void)
{
	pin_to_cpu(0);
	set_setting(WATCHDOG, 1);
}

/* Pinned and privileged, on every register, and sampling. Returns the first. */
static int take_all_registers(int *nr)
{
	int first = -1;

	*nr = general_counters_here() + is_intel();
	for (int i = 0; i < *nr; i++) {
		bool cycles = is_intel() && !i;
		int fd = open_cpu(USER_EVENT(cycles ? HW(CPU_CYCLES) : HW(BRANCH_INSTRUCTIONS),
					     .pinned = 1, .irq_period = LOOP / 3 + i), 0);

		first = i ? first : fd;
		CHECK_EQ(fd, first + i);
	}
	return first;
}

static void check_one_is_left_out(int first, int nr)
{
	int errors = 0;

	for (int i = 0; i < nr; i++)
		errors += in_error_state(first + i);
	CHECK_EQ(errors, 1);
}

TEST_IF(keeps_its_counter, has_watchdog())
{
	int first, nr;

	start_watchdog();
	first = take_all_registers(&nr);
	check_one_is_left_out(first, nr);
	check_watchdog_fires();

	/* And when we have gone, a second later */
	close_group(first, nr);
	check_watchdog_fires();
	if (thorough()) {
		usleep(1200000);
		check_watchdog_fires();
	}
}

TEST_IF(gets_a_counter_that_we_had, has_watchdog())
{
	int first, nr;

	pin_to_cpu(0);
	set_setting(WATCHDOG, 0);
	first = take_all_registers(&nr);
	start_watchdog();
	check_one_is_left_out(first, nr);
	check_watchdog_fires();
}

TEST_IF(does_not_disturb_a_count, has_watchdog())
{
	int fd = open_self(INSTRUCTIONS());

	for (int on = 0; on < 4; on++) {
		set_setting(WATCHDOG, on % 2);
		move_to_next_cpu(0);
		check_counts_loop(fd);
	}
}

TEST_IF(shares_a_new_cpu, has_watchdog() && has_cpus(2) && thorough())
{
	int fd = open_self(INSTRUCTIONS());

	set_setting(WATCHDOG, 1);
	pin_to_cpu(1);
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	pin_to_cpu(1);
	check_counts_loop(fd);
}

static bool has_reported(int log)
{
	char line[256];

	while (next_log_line(log, "", line, sizeof(line)))
		if (strstr(line, "hard LOCKUP"))
			return true;
	return false;
}

/*
 * DELAY_MODULE is Linux's preemptirq_delay_test.ko, which spins with interrupts off.
 * The watchdog looks once in as many cycles as the kernel takes for a second, so run
 * this with --icount, and with a low tsc_early_khz to make those few.
 */
TEST_IF(catches_a_hard_lockup, has_watchdog() && getenv("DELAY_MODULE"))
{
	int module = CHECK_SYS(open(getenv("DELAY_MODULE"), O_RDONLY));
	int log = open_kernel_log(), nr;
	__u64 end;

	/* Keep its report off the console. */
	set_setting("/proc/sys/kernel/printk", 4);
	set_setting("/proc/sys/kernel/watchdog_thresh", 1);
	start_watchdog();
	open_cpu(EVENT(HW(INSTRUCTIONS), .irq_period = 10 * LOOP, .pinned = 1), 0);
	take_all_registers(&nr);
	CHECK_SYS(lseek(log, 0, SEEK_END));

	for (end = now_ns() + 2000000000ULL; now_ns() < end;)
		spin(LOOP);
	CHECK(!has_reported(log));

	CHECK_SYS(syscall(SYS_finit_module, module,
			  "test_mode=irq cpu_affinity=0 delay=3000000", 0));
	CHECK_SYS(syscall(SYS_delete_module, "preemptirq_delay_test", 0));
	CHECK(has_reported(log));
}
