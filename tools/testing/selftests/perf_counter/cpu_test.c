// SPDX-License-Identifier: GPL-2.0
/* CPU-wide counters, and CPUs that go away: offline, or into suspend. */
#include "counting.h"
#include "test.h"

#define WAKE_ALARM		"/sys/class/rtc/rtc0/wakealarm"
#define WAKEUP_COUNT		"/sys/power/wakeup_count"

/* Other programs may run on the CPU too, but nothing like this much. */
#define BIG_LOOP		(20 * LOOP)
#define CHECK_LOOPS(count, nr)	CHECK_WITHIN(count, (nr) * 2 * BIG_LOOP, BIG_LOOP)

static bool can_unplug(void)
{
	return has_cpus(2) && has_file("/sys/devices/system/cpu/cpu1/online");
}

static void spin_on(int cpu)
{
	pin_to_cpu(cpu);
	spin(BIG_LOOP);
}

TEST_IF(counts_every_thread_on_its_cpu, has_pmu())
{
	int fd = open_cpu(INSTRUCTIONS(), 0);

	spin_on(0);
	run_child(spin, BIG_LOOP);
	run_thread(spin, BIG_LOOP);
	if (has_cpus(2))
		spin_on(1);
	CHECK_LOOPS(read_count(fd), 3);
}

TEST_IF(controlled_from_another_cpu, has_pmu() && has_cpus(2))
{
	struct worker worker = start_worker();
	__u64 start = 2 * BIG_LOOP;
	int fd;

	pin_to_cpu(0);
	pin_thread(worker.pid, 1);
	fd = open_cpu(INSTRUCTIONS(.disabled = 1), 1);
	worker_run(&worker, spin, BIG_LOOP);
	CHECK_EQ(read_count(fd), 0);

	control(fd, ENABLE);
	worker_run(&worker, spin, BIG_LOOP);
	CHECK_LOOPS(read_count(fd), 1);
	control(fd, RESET);
	CHECK_LOOPS(read_count(fd), 0);
	control_arg(fd, SET_COUNT, &start);
	worker_run(&worker, spin, BIG_LOOP);
	control(fd, DISABLE);
	worker_run(&worker, spin, BIG_LOOP);
	CHECK_LOOPS(read_count(fd), 2);
}

TEST_IF(beside_the_counters_of_threads, has_pmu())
{
	int wide = open_cpu(INSTRUCTIONS(), 0), own = open_self(INSTRUCTIONS());

	spin_on(0);
	run_child(spin, BIG_LOOP);
	check_counts_loop(own);
	CHECK_ABOUT(read_count(own), 2 * BIG_LOOP + 2 * LOOP);
	CHECK_LOOPS(read_count(wide), 2);
}

TEST(software_events)
{
	int cpu = machine()->nr_cpus - 1, leader;
	struct group_reading group;
	__u64 inner, outer;

	pin_to_cpu(0);
	outer = -now_ns();
	leader = open_cpu(EVENT(SW(CPU_CLOCK), WHOLE), cpu);
	inner = -now_ns();
	open_counter(FAULTS(), -1, cpu, leader);
	open_counter(EVENT(SW(PAGE_FAULTS_MIN)), -1, cpu, leader);
	open_counter(EVENT(SW(CONTEXT_SWITCHES)), -1, cpu, leader);
	open_counter(EVENT(SW(CPU_MIGRATIONS)), -1, cpu, leader);

	for (int i = 0; i < 5; i++) {
		pin_to_cpu(0);
		pin_to_cpu(cpu);
	}
	run_child((void *)touch_pages, 500);
	switch_out(10);
	usleep(5000);

	inner += now_ns();
	group = read_group(leader);
	outer += now_ns();

	/* The clock of a CPU runs while it is idle too. */
	CHECK_RANGE(group.counts[0], inner - inner / 20, outer + outer / 20);
	CHECK_EQ(group.counts[0], group.running);
	CHECK_RANGE(group.counts[1], 500, 700);
	CHECK_RANGE(group.counts[2], 500, 700);
	CHECK_GE(group.counts[3], 2 * 10);
	CHECK_RANGE(group.counts[4], cpu ? 5 : 0, 50);
}

TEST_IF(exclude_irq, has_pmu())
{
	int leader = open_cpu(TIMER_INTERRUPTS(WHOLE, .disabled = 1), 0);
	struct group_reading group;

	open_counter(EVENT(HW(INSTRUCTIONS)), -1, 0, leader);
	open_counter(EVENT(HW(INSTRUCTIONS), .exclude_irq = 1), -1, 0, leader);
	spin_on(0);
	control(leader, ENABLE);
	spin(LOOP);
	switch_out(10);
	group = read_group(leader);
	CHECK_RANGE(group.counts[2], 2 * LOOP, group.counts[1] - 200 * group.counts[0]);
}

/*
 * The kernel takes its hooks out of interrupts a second after the last counter
 * that needs them. Many clocks make it likely that CPU 1 is in a handler then.
 */
TEST_IF(exclude_irq_leaves_no_register_stopped, has_pmu() && has_cpus(2) && thorough())
{
	int first, nr = 200;

	open_self(INSTRUCTIONS(.disabled = 1));
	pin_to_cpu(0);
	close(open_cpu(INSTRUCTIONS(.exclude_irq = 1), 1));
	first = open_cpu(EVENT(SW(CPU_CLOCK), .irq_period = 10000), 1);
	for (int i = 1; i < nr; i++)
		open_cpu(EVENT(SW(CPU_CLOCK), .irq_period = 1000000000), 1);
	usleep(1200000);
	close_group(first, nr);

	pin_to_cpu(1);
	check_counts_loop(open_self(INSTRUCTIONS()));
}

TEST_IF(offline_and_back, can_unplug())
{
	__u64 config = has_pmu() ? HW(INSTRUCTIONS) : SW(TASK_CLOCK);
	int fd = open_cpu(USER_EVENT(config, .read_format = WITH_TIMES), 1);
	int stopped = open_cpu(USER_EVENT(config), 1);
	int started = open_cpu(USER_EVENT(config, .disabled = 1), 1);
	int closed = open_cpu(EVENT(SW(CPU_CLOCK)), 1);
	struct reading before, after;

	spin_on(1);
	pin_to_cpu(0);
	set_cpu_online(1, false);
	CHECK_ERRNO(try_open(EVENT(config), -1, 1, -1), ENODEV);
	close(closed);
	control(stopped, DISABLE);
	control(stopped, RESET);
	control(started, ENABLE);

	before = read_times(fd);
	usleep(1000);
	after = read_times(fd);
	CHECK_GT(before.count, 0);
	CHECK_EQ(after.count, before.count);
	CHECK_EQ(after.running, before.running);

	set_cpu_online(1, true);
	spin_on(1);
	CHECK_EQ(read_count(stopped), 0);
	CHECK_GT(read_count(started), 0);
	CHECK_GT(read_times(fd).running, before.running);
	if (has_pmu()) {
		CHECK_LOOPS(read_count(started), 1);
		CHECK_LOOPS(read_count(fd), 2);
	}
}

TEST_IF(cpu_arrives_after_the_first_counter, has_pmu() && can_unplug() && thorough())
{
	int fd;

	set_cpu_online(1, false);
	fd = open_self(INSTRUCTIONS());
	set_cpu_online(1, true);
	pin_to_cpu(1);
	check_counts_loop(fd);
}

TEST_IF(last_counter_closes_while_offline, has_pmu() && can_unplug() && thorough())
{
	int fd = open_cpu(INSTRUCTIONS(), 1);

	set_cpu_online(1, false);
	close(fd);
	set_cpu_online(1, true);
	fd = CHECK_SYS(try_open_peer(HW(INSTRUCTIONS), 0, -1, false));
	spin_on(1);
	CHECK_LOOPS(read_count(fd), 1);
}

struct witness {
	pthread_t thread;
	pid_t tid;
	unsigned int loops;
	bool done;
};

static void *count_exactly(void *arg)
{
	int fd = open_self(INSTRUCTIONS(.disabled = 1));
	const struct perf_counter_mmap_page *page = map_counter(fd, 0, PROT_READ);
	struct witness *witness = arg;

	WRITE_ONCE(witness->tid, gettid());
	while (!READ_ONCE(witness->done)) {
		spin_enabled(fd, BIG_LOOP);
		WRITE_ONCE(witness->loops, witness->loops + 1);
		CHECK_EXACT(read_count(fd),
			    witness->loops * (2ULL * BIG_LOOP + SPIN_ENABLED_EXTRA));
		CHECK_EQ(page_count(page), read_count(fd));
	}
	return NULL;
}

static void await_loop(const struct witness *witness)
{
	for (unsigned int start = READ_ONCE(witness->loops); READ_ONCE(witness->loops) < start + 2;)
		usleep(1000);
}

static void start_witness(struct witness *witness)
{
	*witness = (struct witness){};
	witness->thread = start_thread(count_exactly, witness);
	await_loop(witness);
}

static void stop_witness(struct witness *witness)
{
	await_loop(witness);
	WRITE_ONCE(witness->done, true);
	join_thread(witness->thread);
}

TEST_IF(hotplug_loses_no_count, has_pmu() && can_unplug() && thorough())
{
	int nr_cpus = machine()->nr_cpus, first = open_cpu(INSTRUCTIONS(), 0);
	struct witness witness;
	__u64 sum = 0, loops;

	for (int cpu = 1; cpu < nr_cpus; cpu++)
		CHECK_EQ(open_cpu(INSTRUCTIONS(), cpu), first + cpu);

	start_witness(&witness);
	for (int i = 0; i < 6; i++) {
		int cpu = 1 + i % (nr_cpus - 1);

		pin_thread(witness.tid, cpu);
		await_loop(&witness);
		set_cpu_online(cpu, false);
		set_cpu_online(cpu, true);
	}
	stop_witness(&witness);

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		sum += read_count(first + cpu);
	loops = witness.loops;
	CHECK_RANGE(sum, loops * 2 * BIG_LOOP, loops * (2 * BIG_LOOP + OVERHEAD) + BIG_LOOP);
}

/* Fails if the alarm rings before the devices are suspended. */
static bool try_suspend(int seconds)
{
	char text[32];

	CHECK(read_text(WAKEUP_COUNT, text, sizeof(text)));
	if (write_text(WAKEUP_COUNT, text))
		return false;
	snprintf(text, sizeof(text), "+%d", seconds);
	CHECK_SYS(write_text(WAKE_ALARM, "0"));
	CHECK_SYS(write_text(WAKE_ALARM, text));
	return !write_text("/sys/power/state", "mem");
}

/* All of a suspend but the sleep. Returns the seconds that it took. */
static int rehearse_suspend(void)
{
	__u64 start = now_ns();
	int failed;

	set_setting("/sys/module/suspend/parameters/pm_test_delay", 0);
	CHECK_SYS(write_text("/sys/power/pm_test", "core"));
	failed = write_text("/sys/power/state", "mem");
	CHECK_SYS(write_text("/sys/power/pm_test", "none"));
	CHECK(!failed);
	return (now_ns() - start) / 1000000000;
}

/* ACPI S3, from which the CPUs come back reset. */
static void suspend(void)
{
	int log = open_kernel_log();
	char line[128];

	CHECK_SYS(lseek(log, 0, SEEK_END));
	CHECK_SYS(write_text("/sys/power/mem_sleep", "deep"));
	set_setting("/sys/power/sync_on_suspend", 0);

	/* An alarm is lost for good if it rings while the CPUs are being stopped. */
	for (int seconds = 4 + 2 * rehearse_suspend(); !try_suspend(seconds); seconds *= 2)
		CHECK_LT(seconds, 60);
	CHECK(next_log_line(log, "ACPI: PM: Low-level resume complete", line, sizeof(line)));
}

TEST_DEADLINE(suspend_loses_no_count, has_pmu() && machine()->emulated && thorough(), 300)
{
	int last_cpu = machine()->nr_cpus - 1;
	int boot = open_cpu(INSTRUCTIONS(), 0), other = open_cpu(INSTRUCTIONS(), last_cpu);
	int own = open_self(INSTRUCTIONS(.read_format = WITH_TIMES));
	const struct perf_counter_mmap_page *page = map_counter(own, 0, PROT_READ);
	__u64 start = now_ns(), on_boot, on_other;
	struct witness witness;

	spin_on(last_cpu);
	spin_on(0);
	start_witness(&witness);
	on_boot = read_count(boot);
	on_other = read_count(other);
	suspend();
	stop_witness(&witness);

	CHECK_RANGE(read_count(boot) - on_boot, 0, (witness.loops + 1) * 2ULL * BIG_LOOP);
	CHECK_RANGE(read_count(other) - on_other, 0, (witness.loops + 1) * 2ULL * BIG_LOOP);
	CHECK_LOOPS(read_count(own), 2);
	CHECK_LOOPS(page_count(page), 2);
	/* CLOCK_MONOTONIC leaves out the time asleep. */
	CHECK_RANGE(read_times(own).running, 1, now_ns() - start + 1000000000);

	on_boot = read_count(boot);
	spin_on(0);
	CHECK_LOOPS(read_count(boot) - on_boot, 1);
	on_other = read_count(other);
	spin_on(last_cpu);
	CHECK_LOOPS(read_count(other) - on_other, 1);

	/* The overflow interrupt is back too. */
	pin_to_cpu(0);
	start = overflow_interrupts();
	move_register(page, LOOP);
	check_counts_loop(own);
	CHECK_GT(overflow_interrupts(), start);
}

TEST_IF(awaits_a_cpu_that_is_offline, has_pmu() && can_unplug() && thorough())
{
	int leader, member, off, clock;

	pin_to_cpu(0);
	set_cpu_online(1, false);
	leader = open_cpu(INSTRUCTIONS(.await_cpu = 1, .read_format = WITH_TIMES), 1);
	member = open_counter(BRANCHES(.await_cpu = 1), -1, 1, leader);
	off = open_cpu(INSTRUCTIONS(.await_cpu = 1), 1);
	clock = open_cpu(EVENT(SW(CPU_CLOCK), .await_cpu = 1), 1);
	close(open_cpu(INSTRUCTIONS(.await_cpu = 1), 1));
	control(off, DISABLE);
	spin(BIG_LOOP);
	CHECK_EQ(read_times(leader).count, 0);
	CHECK_EQ(read_times(leader).running, 0);
	CHECK_EQ(read_count(clock), 0);

	set_cpu_online(1, true);
	spin_on(1);
	CHECK_LOOPS(read_count(leader), 1);
	CHECK_GE(read_count(member), BIG_LOOP);
	CHECK_GT(read_count(clock), 0);
	CHECK_EQ(read_count(off), 0);
}
