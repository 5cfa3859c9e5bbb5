// SPDX-License-Identifier: GPL-2.0
/* Hardware events on one thread. */
#include <sys/time.h>

#include "counting.h"
#include "test.h"

/* What LOOP more turns of the loop add to a count in user mode. */
static __u64 count_of_loop(__u64 config)
{
	int fd = open_self(USER_EVENT(config, .disabled = 1));
	__u64 once, thrice;

	spin_enabled(fd, LOOP);
	once = read_count(fd);
	spin_enabled(fd, 2 * LOOP);
	thrice = read_count(fd);
	close(fd);
	return thrice - 2 * once;
}

TEST_IF(instructions, has_pmu())
{
	int fd = open_self(INSTRUCTIONS(.disabled = 1));

	spin(LOOP);
	CHECK_EQ(read_count(fd), 0);
	spin_enabled(fd, 1000000);
	CHECK_EXACT(read_count(fd), 2000000 + SPIN_ENABLED_EXTRA);
	check_counts_loop(fd);
}

TEST_IF(starts_at_open, has_pmu())
{
	int fd = open_self(INSTRUCTIONS());

	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);
}

#define BY_THE_CLOCK	0

/* No clock is faster than the TSC. */
static void check_follows_a_clock(__u64 config)
{
	int fd = open_self(USER_EVENT(config, .disabled = 1));
	__u64 start = __builtin_ia32_rdtsc();

	spin_enabled(fd, LOOP);
	CHECK_RANGE(read_count(fd), 1, __builtin_ia32_rdtsc() - start);
	close(fd);
}

/* The emulator gives each event a rate of its own, so a wrong event code shows. */
TEST_IF(generic_events, has_pmu() && machine()->emulated)
{
	const __u64 ref = is_intel() && machine()->version >= 5 ? BY_THE_CLOCK : 3 * LOOP * 3 / 4;
	const struct {
		const char *name;
		__u64 config, count;
	} events[] = {
		{ "cycles",		HW(CPU_CYCLES),		 3 * LOOP },
		{ "instructions",	HW(INSTRUCTIONS),	 2 * LOOP },
		{ "cache-references",	HW(CACHE_REFERENCES),	 2 * LOOP / 16 },
		{ "cache-misses",	HW(CACHE_MISSES),	 2 * LOOP / 256 },
		{ "branches",		HW(BRANCH_INSTRUCTIONS), LOOP },
		{ "branch-misses",	HW(BRANCH_MISSES),	 LOOP / 32 },
		{ "bus-cycles",		HW(BUS_CYCLES),		 BY_THE_CLOCK },
		{ "ref-cycles",		HW(REF_CYCLES),		 ref },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		context("%s", events[i].name);
		if (!has_event(events[i].name))
			CHECK_ERRNO(try_open_self(EVENT(events[i].config)), ENOENT);
		else if (events[i].count == BY_THE_CLOCK)
			check_follows_a_clock(events[i].config);
		else
			CHECK_RANGE(count_of_loop(events[i].config),
				    events[i].count - 2, events[i].count + 2);
	}
}

TEST_IF(raw_events, has_pmu() && machine()->emulated)
{
	CHECK_EQ(count_of_loop(PERF_COUNTER_RAW(0xc0)), 2 * LOOP);
	CHECK_EQ(count_of_loop(PERF_COUNTER_RAW(is_intel() ? 0xc4 : 0xc2)), LOOP);

	/* The emulator counts nothing with these, which shows that they reach the register. */
	CHECK_EQ(count_of_loop(PERF_COUNTER_RAW(0xc0 | 0x4000)), 0);
	CHECK_EQ(count_of_loop(PERF_COUNTER_RAW(0xc0 | 1 << 18)), 0);
	CHECK_EQ(count_of_loop(PERF_COUNTER_RAW(0xc0 | 1 << 24)), 0);
	if (is_amd() && machine()->family >= 0x10)
		CHECK_EQ(count_of_loop(PERF_COUNTER_RAW(0xc0 | 1ULL << 32)), 0);
}

TEST_IF(user_and_kernel_add_up, has_pmu())
{
	int leader = open_self(EVENT(SW(TASK_CLOCK), .disabled = 1));
	int both = open_member(EVENT(HW(INSTRUCTIONS)), leader);
	int user = open_member(INSTRUCTIONS(), leader);
	int kernel = open_member(EVENT(HW(INSTRUCTIONS), .exclude_user = 1), leader);
	long long rest;

	spin_enabled(leader, LOOP);
	CHECK_EXACT(read_count(user), 2 * LOOP + SPIN_ENABLED_EXTRA);

	control(leader, ENABLE);
	touch_pages(1000);
	control(leader, DISABLE);
	CHECK_GT(read_count(kernel), 1000 * 100);

	/* Without a global control, registers start and stop one after another. */
	rest = read_count(both) - read_count(user) - read_count(kernel);
	CHECK_LT(llabs(rest), read_count(kernel) / 20);
}

TEST_IF(other_threads_are_left_out, has_pmu())
{
	int fd;

	pin_to_cpu(0);
	fd = open_self(INSTRUCTIONS());
	run_child(spin, 10 * LOOP);
	run_thread(spin, 10 * LOOP);
	CHECK_LT(read_count(fd), LOOP);
}

struct victim {
	int fd;
	pid_t tid;
	bool done;
	unsigned int rounds;
};

/* Count exactly, for as long as someone else does @disturb to this thread. */
static void count_while(void *(*disturb)(void *), unsigned int rounds)
{
	struct victim victim = { open_self(INSTRUCTIONS(.disabled = 1)), gettid(), false, 0 };
	pthread_t thread = start_thread(disturb, &victim);
	__u64 expected = 0;

	while (READ_ONCE(victim.rounds) < rounds) {
		spin_enabled(victim.fd, 10 * LOOP);
		expected += 20 * LOOP + SPIN_ENABLED_EXTRA;
		CHECK_EXACT(read_count(victim.fd), expected);
	}
	WRITE_ONCE(victim.done, true);
	join_thread(thread);
}

static void *preempt(void *arg)
{
	struct victim *victim = arg;

	/* A counter of its own, so that the two contend for a register. */
	open_self(INSTRUCTIONS());
	for (; !READ_ONCE(victim->done); WRITE_ONCE(victim->rounds, victim->rounds + 1))
		switch_out(1);
	return NULL;
}

TEST_IF(exact_across_preemption, has_pmu())
{
	pin_to_cpu(0);
	count_while(preempt, 20);
}

static void *migrate(void *arg)
{
	struct victim *victim = arg;

	for (; !READ_ONCE(victim->done); WRITE_ONCE(victim->rounds, victim->rounds + 1)) {
		move_to_next_cpu(victim->tid);
		usleep(200);
	}
	return NULL;
}

TEST_IF(exact_across_migration, has_pmu() && has_cpus(2))
{
	count_while(migrate, 20);
}

static void *meddle(void *arg)
{
	struct victim *victim = arg;
	__u64 last = 0;

	pin_to_cpu(1);
	for (; !READ_ONCE(victim->done); WRITE_ONCE(victim->rounds, victim->rounds + 1)) {
		int other = open_thread(EVENT(HW(BRANCH_INSTRUCTIONS)), victim->tid);
		__u64 count = read_count(victim->fd);

		CHECK_GE(count, last);
		last = count;
		control(other, DISABLE);
		close(other);
	}
	return NULL;
}

TEST_IF(exact_while_others_read_open_and_close, has_pmu() && has_cpus(2))
{
	pin_to_cpu(0);
	count_while(meddle, 20);
}

TEST_IF(sleeping_thread, has_pmu())
{
	struct worker worker = start_worker();
	int fd = open_thread(INSTRUCTIONS(), worker.pid);

	spin(LOOP);
	CHECK_ABOUT(read_count(fd), 0);
	worker_run(&worker, spin, LOOP);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);

	control(fd, DISABLE);
	worker_run(&worker, spin, LOOP);
	CHECK_ABOUT(read_count(fd), 2 * LOOP);
	control(fd, ENABLE);
	worker_run(&worker, spin, LOOP);
	CHECK_ABOUT(read_count(fd), 4 * LOOP);
}

static void await_progress(const unsigned long *loops)
{
	unsigned long start = READ_ONCE(*loops);

	while (READ_ONCE(*loops) < start + 2)
		usleep(200);
}

/* It never leaves its CPU, so each change must be brought to it. */
TEST_IF(running_thread, has_pmu() && has_cpus(2))
{
	unsigned long *loops = shared_memory(sizeof(*loops));
	pid_t child = fork_child();
	__u64 count;
	int fd;

	pin_to_cpu(!child);
	for (; !child; WRITE_ONCE(*loops, *loops + 1))
		spin(LOOP);

	await_progress(loops);
	fd = open_thread(INSTRUCTIONS(), child);
	await_progress(loops);
	CHECK_GE(read_count(fd), 2 * LOOP);

	control(fd, DISABLE);
	count = read_count(fd);
	await_progress(loops);
	CHECK_EQ(read_count(fd), count);

	control(fd, ENABLE);
	await_progress(loops);
	CHECK_GE(read_count(fd), count + 2 * LOOP);
}

TEST_IF(readable_after_exit, has_pmu())
{
	struct worker worker = start_worker();
	int fd = open_thread(INSTRUCTIONS(.read_format = WITH_TIMES), worker.pid);
	struct reading last, later;

	worker_run(&worker, spin, LOOP);
	stop_worker(&worker);
	last = read_times(fd);
	CHECK_ABOUT(last.count, 2 * LOOP);
	CHECK_GT(last.enabled, 0);

	control(fd, DISABLE);
	control(fd, ENABLE);
	spin(LOOP);
	later = read_times(fd);
	CHECK(!memcmp(&last, &later, sizeof(last)));
	control(fd, RESET);
	CHECK_EQ(read_count(fd), 0);
}

PROGRAM(spin)
{
	spin(arg);
	return 0;
}

static void exec_spin(unsigned long n)
{
	exec_program(SELF, "spin", n);
}

static void exec_nothing(unsigned long n)
{
	CHECK_ERRNO(execl("/dev/null/none", "none", NULL), ENOTDIR);
	spin(n);
}

static __u64 count_from_exec(unsigned long n)
{
	struct worker worker = start_worker();
	int fd = open_thread(INSTRUCTIONS(.disabled = 1, .enable_on_exec = 1), worker.pid);

	worker_run(&worker, exec_nothing, n);
	CHECK_EQ(read_count(fd), 0);
	worker_begin(&worker, exec_spin, n);
	wait_child(worker.pid);
	return read_count(fd);
}

TEST_IF(enable_on_exec, has_pmu() && machine()->emulated)
{
	/* Numbers of one length, which take equally long to parse. */
	CHECK_EQ(count_from_exec(2000000) - count_from_exec(1000000), 2000000);
}

PROGRAM(stop_and_exec)
{
	CHECK_SYS(raise(SIGSTOP));
	exec_spin(arg);
	return 1;
}

static void exec_twice(unsigned long n)
{
	exec_program(SELF, "stop_and_exec", n);
}

TEST_IF(only_the_next_exec_enables, has_pmu())
{
	struct worker worker = start_worker();
	int once = open_thread(INSTRUCTIONS(.disabled = 1, .enable_on_exec = 1), worker.pid);
	int always = open_thread(INSTRUCTIONS(), worker.pid);
	__u64 count;

	worker_begin(&worker, exec_twice, 10 * LOOP);
	CHECK_SYS(waitpid(worker.pid, NULL, WUNTRACED));
	control(once, DISABLE);
	count = read_count(once);
	CHECK_GT(count, 0);

	CHECK_SYS(kill(worker.pid, SIGCONT));
	wait_child(worker.pid);
	CHECK_EQ(read_count(once), count);
	CHECK_GT(read_count(always), count + 20 * LOOP);
}

TEST_IF(thread_on_one_cpu, has_pmu() && has_cpus(2))
{
	struct reading away, home;
	int fd;

	pin_to_cpu(0);
	fd = open_counter(INSTRUCTIONS(.disabled = 1, .read_format = WITH_TIMES), 0, 1, -1);
	spin_enabled(fd, LOOP);
	away = read_times(fd);
	CHECK_EQ(away.count, 0);
	CHECK_EQ(away.running, 0);
	CHECK_GT(away.enabled, 0);

	pin_to_cpu(1);
	check_counts_loop(fd);
	home = read_times(fd);
	CHECK_EQ(home.running, home.enabled - away.enabled);

	control(fd, ENABLE);
	for (int cpu = 0; cpu < 4; cpu++) {
		pin_to_cpu(cpu % 2);
		spin(LOOP);
	}
	CHECK_ABOUT(read_count(fd) - home.count, 4 * LOOP);
}

/* The loop stays in user mode, so its kernel instructions are those of interrupts. */
TEST_IF(exclude_irq, has_pmu())
{
	const struct itimerval often = { { 0, 500 }, { 0, 500 } };
	int leader = open_self(TIMER_INTERRUPTS(.disabled = 1));
	int all = open_member(EVENT(HW(INSTRUCTIONS), .exclude_user = 1), leader);
	int some = open_member(EVENT(HW(INSTRUCTIONS), .exclude_user = 1, .exclude_irq = 1),
			       leader);
	int user = open_member(INSTRUCTIONS(.exclude_irq = 1), leader);
	__u64 expected = 0;

	signal(SIGALRM, SIG_IGN);
	while (read_count(leader) < 10) {
		CHECK_SYS(setitimer(ITIMER_REAL, &often, NULL));
		spin_enabled(leader, 10 * LOOP);
		expected += 20 * LOOP + SPIN_ENABLED_EXTRA;
	}
	CHECK_EXACT(read_count(user), expected);
	CHECK_GT(read_count(some), 0);
	CHECK_GT(read_count(all), read_count(some) + 200 * read_count(leader));
}

/* The fewest instructions that a CPU takes to switch to @worker and back. */
static __u64 cost_of_switch(const struct worker *worker, int meter)
{
	__u64 least = -1ULL;

	for (int i = 0; i < 50; i++) {
		__u64 cost = -read_count(meter);

		worker_run(worker, spin, 1);
		cost += read_count(meter);
		if (cost < least)
			least = cost;
	}
	return least;
}

TEST_IF(disabled_counters_add_nothing_to_a_switch, has_pmu() && thorough())
{
	struct worker worker;
	__u64 with_one;
	int meter;

	allow_descriptors(2000);
	pin_to_cpu(0);
	/* Under one real-time priority, the order of the switches is always the same. */
	become_real_time();
	worker = start_worker();
	meter = open_cpu(EVENT(HW(INSTRUCTIONS)), 0);
	open_self(INSTRUCTIONS());

	open_self(INSTRUCTIONS(.disabled = 1));
	with_one = cost_of_switch(&worker, meter);
	for (int i = 1; i < 1000; i++)
		open_self(EVENT(i % 2 ? HW(INSTRUCTIONS) : SW(PAGE_FAULTS), .disabled = 1));

	/* A mere walk over them would take thousands. */
	CHECK_LE(cost_of_switch(&worker, meter), with_one + 500);
}

TEST_IF(kernel_thread, has_pmu() && has_cpus(2))
{
	char name[16];
	int all, user;
	pid_t tid;

	/* The thread that moves others off CPU 0 */
	for (tid = 2; ; tid++) {
		char path[32];

		CHECK_LT(tid, 1000);
		snprintf(path, sizeof(path), "/proc/%d/comm", tid);
		if (read_text(path, name, sizeof(name)) && !strcmp(name, "migration/0"))
			break;
	}

	pin_to_cpu(0);
	all = open_thread(EVENT(HW(INSTRUCTIONS)), tid);
	user = open_thread(INSTRUCTIONS(), tid);
	pin_to_cpu(1);
	CHECK_GT(read_count(all), 100);
	CHECK_EQ(read_count(user), 0);
}
