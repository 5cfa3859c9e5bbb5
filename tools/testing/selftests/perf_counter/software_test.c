// SPDX-License-Identifier: GPL-2.0
/* Software events, which need no PMU. */
#include <time.h>
#include <sys/resource.h>

#include "counting.h"
#include "test.h"

#define PAGES		100
#define MILLISECOND	1000000

static struct rusage usage(void)
{
	struct rusage usage;

	CHECK_SYS(getrusage(RUSAGE_THREAD, &usage));
	return usage;
}

static long switches(void)
{
	struct rusage now = usage();

	return now.ru_nvcsw + now.ru_nivcsw;
}

/* Have the kernel take @n faults, by writing to fresh pages of ours. */
static void fault_in_kernel(size_t n)
{
	char *pages = (char *)CHECK_SYS(mmap(NULL, n * PAGE_BYTES, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	for (size_t i = 0; i < n; i++)
		CHECK_SYS(prctl(PR_GET_NAME, pages + i * PAGE_BYTES));
}

static void fault_in_both_modes(int leader)
{
	/* The first round pages in the code and the stack. */
	for (int round = 0; round < 2; round++) {
		control(leader, RESET);
		control(leader, ENABLE);
		touch_pages(PAGES);
		fault_in_kernel(7);
		control(leader, DISABLE);
	}
}

TEST(faults_by_mode)
{
	int all = open_self(EVENT(SW(PAGE_FAULTS), .disabled = 1));
	int user = open_member(FAULTS(), all);
	int kernel = open_member(EVENT(SW(PAGE_FAULTS), .exclude_user = 1), all);
	int minor = open_member(EVENT(SW(PAGE_FAULTS_MIN)), all);
	int user_minor = open_member(USER_EVENT(SW(PAGE_FAULTS_MIN)), all);
	int major = open_member(EVENT(SW(PAGE_FAULTS_MAJ)), all);

	fault_in_both_modes(all);
	touch_pages(PAGES);
	CHECK_EQ(read_count(all), PAGES + 7);
	CHECK_EQ(read_count(user), PAGES);
	CHECK_EQ(read_count(kernel), 7);
	CHECK_EQ(read_count(minor), PAGES + 7);
	CHECK_EQ(read_count(user_minor), PAGES);
	CHECK_EQ(read_count(major), 0);
}

TEST(refused_faults_are_neither_minor_nor_major)
{
	void *nothing = (void *)CHECK_SYS(mmap(NULL, PAGE_BYTES, PROT_NONE,
					       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	int all = open_self(EVENT(SW(PAGE_FAULTS), .exclude_user = 1));
	int minor = open_self(EVENT(SW(PAGE_FAULTS_MIN), .exclude_user = 1));

	control(all, RESET);
	control(minor, RESET);
	CHECK_ERRNO(prctl(PR_GET_NAME, nothing), EFAULT);
	control(all, DISABLE);
	control(minor, DISABLE);
	CHECK_GE(read_count(all), 1);
	CHECK_EQ(read_count(minor), 0);
}

/* Nothing uses this, so its middle can be dropped from the page cache. */
static const char ballast[64 * PAGE_BYTES] __attribute__((__aligned__(PAGE_BYTES))) = { 1 };

TEST(major_faults)
{
	const char *middle = ballast + sizeof(ballast) / 2;
	int fd = open_self(EVENT(SW(PAGE_FAULTS_MAJ)));
	long before = usage().ru_majflt;
	__u64 start = read_count(fd);

	CHECK_SYS(madvise((void *)ballast, sizeof(ballast), MADV_DONTNEED));
	CHECK_EQ(posix_fadvise(CHECK_SYS(open(SELF, O_RDONLY)), 0, 0, POSIX_FADV_DONTNEED), 0);
	CHECK_EQ(READ_ONCE(*middle), 0);
	CHECK_GT(usage().ru_majflt, before);
	CHECK_EQ(read_count(fd) - start, usage().ru_majflt - before);
}

/* The scheduler's own tally, taken just inside and just outside, brackets ours. */
TEST(context_switches)
{
	long outer = -switches(), inner;
	int leader = open_self(EVENT(SW(CONTEXT_SWITCHES), .disabled = 1));
	int user = open_member(USER_EVENT(SW(CONTEXT_SWITCHES)), leader);

	control(leader, ENABLE);
	inner = -switches();
	switch_out(10);
	inner += switches();
	control(leader, DISABLE);
	outer += switches();

	switch_out(10);
	CHECK_RANGE(read_count(leader), inner, outer);
	CHECK_EQ(read_count(user), read_count(leader));
}

TEST_IF(migrations, has_cpus(2))
{
	int all, user;

	pin_to_cpu(0);
	all = open_self(EVENT(SW(CPU_MIGRATIONS)));
	user = open_self(USER_EVENT(SW(CPU_MIGRATIONS)));
	for (int i = 1; i <= 10; i++) {
		pin_to_cpu(i % 2);
		switch_out(1);
		CHECK_EQ(read_count(all), i);
	}
	CHECK_EQ(read_count(user), 10);

	control(all, DISABLE);
	pin_to_cpu(1);
	control(all, ENABLE);
	switch_out(1);
	CHECK_EQ(read_count(all), 10);
}

static __u64 thread_time(void)
{
	struct timespec now;

	CHECK_SYS(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now));
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void work_for(__u64 ns)
{
	for (__u64 end = thread_time() + ns; thread_time() < end;)
		spin(1000);
}

TEST(clocks_count_nanoseconds_on_the_cpu)
{
	__u64 elapsed = -now_ns();
	int task = open_self(EVENT(SW(TASK_CLOCK), .read_format = WITH_TIMES));
	int cpu = open_self(EVENT(SW(CPU_CLOCK)));
	struct reading reading;
	__u64 cpu_clock;

	work_for(10 * MILLISECOND);
	reading = read_times(task);
	cpu_clock = read_count(cpu);
	elapsed += now_ns();

	CHECK_RANGE(reading.count, 9 * MILLISECOND, elapsed + elapsed / 20);
	CHECK_RANGE(cpu_clock, 9 * MILLISECOND, elapsed + elapsed / 20);
	CHECK_EQ(reading.count, reading.running);
	CHECK_EQ(reading.enabled, reading.running);
}

TEST(clocks_and_times_stand_still_in_sleep)
{
	struct worker worker = start_worker();
	int task = open_thread(EVENT(SW(TASK_CLOCK), .read_format = WITH_TIMES), worker.pid);
	int cpu = open_thread(EVENT(SW(CPU_CLOCK)), worker.pid);
	struct reading before, after;
	__u64 cpu_clock;

	worker_run(&worker, spin, LOOP);
	await_sleep(worker.pid);
	before = read_times(task);
	cpu_clock = read_count(cpu);
	CHECK_GT(before.count, 0);

	usleep(2000);
	after = read_times(task);
	CHECK_EQ(after.count, before.count);
	CHECK_EQ(after.enabled, before.enabled);
	CHECK_EQ(read_count(cpu), cpu_clock);
}

TEST(clocks_and_times_stand_still_while_disabled)
{
	int fd = open_self(EVENT(SW(TASK_CLOCK), .disabled = 1, .read_format = WITH_TIMES));
	struct reading before, after;

	spin(LOOP);
	before = read_times(fd);
	CHECK_EQ(before.count | before.enabled | before.running, 0);

	spin_enabled(fd, LOOP);
	before = read_times(fd);
	CHECK_GT(before.count, 0);
	switch_out(1);
	after = read_times(fd);
	CHECK(!memcmp(&before, &after, sizeof(before)));
}

TEST(faults_of_another_thread)
{
	struct worker worker = start_worker();
	int fd;

	worker_run(&worker, (void *)touch_pages, 1);
	fd = open_thread(FAULTS(), worker.pid);
	touch_pages(PAGES);
	worker_run(&worker, (void *)touch_pages, PAGES);
	CHECK_EQ(read_count(fd), PAGES);
}

TEST_IF(faults_on_one_cpu, has_cpus(2))
{
	int fd;

	pin_to_cpu(0);
	touch_pages(1);
	fd = open_counter(FAULTS(), 0, 1, -1);
	touch_pages(3);
	pin_to_cpu(1);
	touch_pages(PAGES);
	pin_to_cpu(0);
	touch_pages(5);
	CHECK_EQ(read_count(fd), PAGES);
}

/* The cost of a timer interrupt, at least, lies between the two. */
TEST(task_clock_without_interrupts)
{
	int leader = open_self(TIMER_INTERRUPTS(.disabled = 1));
	int all = open_member(EVENT(SW(TASK_CLOCK)), leader);
	int some = open_member(EVENT(SW(TASK_CLOCK), .exclude_irq = 1), leader);

	pin_to_cpu(0);	/* which is never tickless */
	while (read_count(leader) < 3)
		spin_enabled(leader, 10 * LOOP);
	CHECK_RANGE(read_count(some), 1, read_count(all) - 100 * read_count(leader));
}

static void spin_through_interrupts(unsigned long nr)
{
	int interrupts = open_self(TIMER_INTERRUPTS());

	pin_to_cpu(0);
	while (read_count(interrupts) < nr)
		spin(LOOP);
}

/* Switches, and reads by another thread, must agree on what was left out. */
TEST(task_clock_without_interrupts_of_a_sleeping_thread)
{
	struct worker worker = start_worker();
	int all = open_thread(EVENT(SW(TASK_CLOCK), .disabled = 1), worker.pid);
	int some = open_counter(EVENT(SW(TASK_CLOCK), .exclude_irq = 1), worker.pid, -1, all);
	__u64 seen;

	control(all, ENABLE);
	worker_run(&worker, spin_through_interrupts, 3);
	await_sleep(worker.pid);
	seen = read_count(some);
	CHECK_RANGE(seen, 1, read_count(all) - 300);
	control(all, DISABLE);
	CHECK_EQ(read_count(some), seen);
}

TEST(task_clock_without_interrupts_is_not_on_the_page)
{
	int fd = open_self(EVENT(SW(TASK_CLOCK), .exclude_irq = 1));

	CHECK_EQ(map_counter(fd, 0, PROT_READ)->index, PERF_COUNTER_INDEX_READ);
}
