// SPDX-License-Identifier: GPL-2.0
/* Reading groups and regions. */
#include <sys/param.h>
#include <sys/time.h>
#include <x86intrin.h>

#include "support.h"

static struct perf_counter_group *group;

static __u64 read_first(void)
{
	__u64 count;

	CHECK_EQ(perf_counter_read(group, &count), 0);
	return count;
}

static struct perf_counter_values read_all(void)
{
	struct perf_counter_values values;

	CHECK_EQ(perf_counter_group_read(group, &values), 0);
	return values;
}

static struct perf_counter_values read_by_call(void)
{
	struct perf_counter_values values;

	CHECK_GT(read(perf_counter_group_fd(group, 0), &values, sizeof(values)), 0);
	return values;
}

static void in_thread(void *(*function)(void *))
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, function, NULL));
	CHECK(!pthread_join(thread, NULL));
}

TEST_IF(read_work_read_subtract, has_pmu())
{
	struct perf_counter_values before, after;

	group = open_group("instructions:u, branches:u, task-clock");
	before = read_all();
	spin(LOOP);
	after = read_all();
	perf_counter_values_subtract(&after, &before);

	CHECK_EQ(after.nr, 3);
	CHECK_RANGE(after.count[0], 2 * LOOP, 2 * LOOP + SLACK);
	CHECK_RANGE(after.count[1], LOOP, LOOP + SLACK);
	CHECK_GT(after.count[2], 0);
	CHECK_EQ(after.time_enabled, after.time_running);
}

/* The mapping keeps the counter alive, while read() on its descriptor must fail. */
TEST_IF(no_system_call, has_pmu())
{
	const struct perf_counter_mmap_page *page;
	__u64 before;

	group = open_group(is_native() ? "instructions:u,page-faults,task-clock" :
					 "instructions:u,branches:u");
	page = &group->__page;
	CHECK_SYS(close(perf_counter_group_fd(group, 0)));
	before = read_first();
	spin(LOOP);
	CHECK_RANGE(read_first() - before, 2 * LOOP, 2 * LOOP + SLACK);

	/* With one CPU, nothing can make the TSC unstable. */
	if (sysconf(_SC_NPROCESSORS_CONF) == 1 || page->flags & PERF_COUNTER_PAGE_CLOCK)
		CHECK_GT(read_all().count[0], before + 2 * LOOP);
}

TEST_IF(page_agrees_with_read, has_pmu())
{
	struct perf_counter_values before, middle, after;

	group = open_group("task-clock,instructions:u,page-faults,context-switches");
	for (int i = 0; i < 20; i++) {
		before = read_by_call();
		middle = read_all();
		after = read_by_call();
		for (int n = 0; n < 4; n++)
			CHECK_RANGE(middle.count[n], before.count[n], after.count[n]);
		CHECK_RANGE(middle.time_enabled, before.time_enabled, after.time_enabled);
		CHECK_GE(read_first(), after.count[0]);
		usleep(1);
	}

	CHECK_EQ(perf_counter_group_disable(group), 0);
	before = read_by_call();
	spin(LOOP);
	after = read_all();
	CHECK(!memcmp(&before, &after, offsetof(struct perf_counter_values, count[4])));
	CHECK_EQ(read_first(), before.count[0]);
	CHECK_EQ(perf_counter_group_reset(group), 0);
	CHECK_EQ(read_all().count[1], 0);
}

/* A reading that is preempted starts again, so only undisturbed regions are exact. */
static noinline struct perf_counter_values measure(unsigned long turns)
{
	struct perf_counter_region region;
	struct perf_counter_values values;

	do {
		if (turns) {
			perf_counter_region_begin(&region, group);
			spin(turns);
			perf_counter_region_end(&region);
		} else {
			perf_counter_region_begin(&region, group);
			perf_counter_region_end(&region);
		}
		CHECK_EQ(perf_counter_region_values(&region, PERF_COUNTER_NET, &values), 0);
	} while (values.count[2]);
	return values;
}

TEST_IF(empty_region_is_zero, has_pmu())
{
	group = open_group("instructions:u,branches:u,context-switches");
	for (int i = 0; i < 200; i++) {
		struct perf_counter_values values = measure(0);

		CHECK_EQ(values.count[0], 0);
		CHECK_EQ(values.count[1], 0);
	}
}

TEST_IF(region_is_exact, has_pmu())
{
	struct perf_counter_values values;

	group = open_group("instructions:u,branches:u,context-switches");
	values = measure(1000);
	/* The compiler may load the number of turns within the region. */
	CHECK_RANGE(values.count[0], 2000, 2002);
	CHECK_EQ(values.count[1], 1000);
}

/* With registers alone a region takes a shorter way, and works out its times later. */
TEST_IF(region_of_registers, has_pmu())
{
	struct perf_counter_values values, outer;
	struct perf_counter_region region;
	__u64 least = ~0ULL;

	group = open_group("instructions:u,branches:u");
	for (int i = 0; i < 10; i++) {
		struct perf_counter_values before = read_all();

		perf_counter_region_begin(&region, group);
		spin(1000);
		perf_counter_region_end(&region);
		outer = read_all();
		perf_counter_values_subtract(&outer, &before);
		CHECK_EQ(perf_counter_region_values(&region, PERF_COUNTER_NET, &values), 0);
		CHECK_EQ(values.nr, 2);
		CHECK_RANGE(values.time_running, 1, outer.time_running);
		CHECK_EQ(values.time_enabled, values.time_running);
		least = MIN(least, values.count[0]);
	}
	CHECK_RANGE(least, 2000, 2002);
}

/* The fences (f) and reads of a register (r) that were run, and the test's own marks (|) */
static char steps[64];
static size_t nr_steps;

static void note_step(int sig __maybe_unused, siginfo_t *info, void *context __maybe_unused)
{
	const char *next = info->si_addr;

	if (nr_steps < sizeof(steps) - 1 && !strncmp(next, "\x0f\xae\xe8", 3))
		steps[nr_steps++] = 'f';
	else if (nr_steps < sizeof(steps) - 1 && !strncmp(next, "\x0f\x33", 2))
		steps[nr_steps++] = 'r';
}

static noinline void toggle_single_steps(void)
{
	const unsigned long trap_flag = 0x100;

	__writeeflags(__readeflags() ^ trap_flag);
}

/* The emulator runs instructions in order, so only they can show this. */
TEST_IF(no_read_can_pass_into_a_region, has_pmu() && __builtin_cpu_supports("sse2"))
{
	const struct sigaction action = { .sa_sigaction = note_step, .sa_flags = SA_SIGINFO };
	struct perf_counter_region region;

	group = open_group("instructions:u");
	perf_counter_region_begin(&region, group);
	CHECK_SYS(sigaction(SIGTRAP, &action, NULL));

	/* A reading that is preempted starts again. */
	for (int try = 0; try < 20 && strcmp(steps, "frf|frf"); try++) {
		memset(steps, 0, sizeof(steps));
		nr_steps = 0;
		toggle_single_steps();
		perf_counter_region_begin(&region, group);
		toggle_single_steps();
		strcat(steps, nr_steps < sizeof(steps) - 1 ? "|" : "");
		nr_steps = strlen(steps);
		toggle_single_steps();
		perf_counter_region_end(&region);
		toggle_single_steps();
	}
	context("%s", steps);
	CHECK(!strcmp(steps, "frf|frf"));
}

TEST(region_must_end)
{
	struct perf_counter_region region;
	struct perf_counter_values values;

	perf_counter_region_begin(&region, open_group("task-clock"));
	CHECK_EQ(perf_counter_region_values(&region, 0, &values), -EINVAL);
	perf_counter_region_end(&region);
	perf_counter_region_end(&region);
	CHECK_EQ(perf_counter_region_values(&region, 0, &values), 0);
	CHECK_GT(values.count[0], 0);
	CHECK_EQ(perf_counter_region_values(&region, 4, &values), -EINVAL);
}

TEST(scaling)
{
	struct perf_counter_values values = { 2, 3ULL << 40, 1ULL << 40, { 7, 1ULL << 60 } };

	CHECK_EQ(perf_counter_values_scale(&values), 0);
	CHECK(values.count[0] == 21 && values.count[1] == 3ULL << 60);
	values.time_running = 0;
	CHECK_EQ(perf_counter_values_scale(&values), -ENODATA);
	CHECK_EQ(values.count[0], 21);
}

/* The reader has a register of its own, which it must not take for the group's. */
static void *read_as_stranger(void *unused)
{
	struct perf_counter_group *own = open_group("instructions:u");

	spin(10 * LOOP);
	CHECK_RANGE(read_first(), 2 * LOOP, 2 * LOOP + 10 * SLACK);
	CHECK_RANGE(read_all().count[0], 2 * LOOP, 2 * LOOP + 10 * SLACK);
	perf_counter_group_close(own);
	return unused;
}

static void *open_and_spin(void *unused)
{
	group = open_group("instructions:u");
	spin(LOOP);
	return unused;
}

TEST_IF(other_thread, has_pmu())
{
	open_and_spin(NULL);
	in_thread(read_as_stranger);
}

/* The C library gives the second thread the stack, and the thread pointer, of the first. */
TEST_IF(heir_of_the_thread_pointer, has_pmu())
{
	in_thread(open_and_spin);
	in_thread(read_as_stranger);
}

TEST_IF(forked_child, has_pmu())
{
	pid_t child;

	open_and_spin(NULL);
	child = CHECK_SYS(fork());
	if (!child) {
		/* It takes the place of the kernel's page, which perf_events had just mapped. */
		char *squatter = (void *)CHECK_SYS(mmap(is_native() ? &group->__page : NULL,
					PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS |
					(is_native() ? MAP_FIXED_NOREPLACE : 0), -1, 0));

		read_as_stranger(NULL);
		perf_counter_group_close(group);
		_exit(*squatter);
	}
	wait_for_success(child);
	spin(LOOP);
	CHECK_RANGE(read_first(), 4 * LOOP, 4 * LOOP + 10 * SLACK);
}

static void *just_spin(void *unused)
{
	spin(5 * LOOP);
	return unused;
}

TEST_IF(inherited_group_is_summed, has_pmu())
{
	struct perf_counter_event *events = parse("instructions:u,branches:u");

	events->hw.inherit = 1;
	group = perf_counter_group_attach(events, 2, 0, -1, NULL);
	for (int i = 0; i < 4; i++)
		in_thread(just_spin);
	CHECK_RANGE(read_first(), 40 * LOOP, 40 * LOOP + 10 * SLACK);
	CHECK_RANGE(read_all().count[1], 20 * LOOP, 20 * LOOP + 10 * SLACK);
}

static _Atomic int alarms;

static void read_in_handler(int signal)
{
	static __u64 last;
	__u64 count = read_all().count[0];

	CHECK(signal == SIGALRM && count > last);
	last = read_first();
	CHECK_GT(last, count);
	alarms++;
}

TEST_IF(signals_and_migration, has_pmu())
{
	const struct itimerval often = { { 0, 2000 }, { 0, 2000 } };
	int cpus = sysconf(_SC_NPROCESSORS_ONLN);
	__u64 last = 0, count;
	cpu_set_t set;

	group = open_group("instructions:u,task-clock");
	signal(SIGALRM, read_in_handler);
	CHECK_SYS(setitimer(ITIMER_REAL, &often, NULL));
	for (int i = 0; alarms < 30; i++) {
		errno = EDOM;
		count = i % 2 ? read_first() : read_all().count[0];
		CHECK(count > last && errno == EDOM);
		last = count;
		if (i % 100)
			continue;
		CPU_ZERO(&set);
		CPU_SET(i / 100 % cpus, &set);
		CHECK_SYS(sched_setaffinity(0, sizeof(set), &set));
	}
}

TEST_IF(error_state_is_named, has_pmu())
{
	struct perf_counter_group *hog = open_group(long_group("branches:uD", general_counters()));
	struct perf_counter_values values;
	__u64 count;

	group = open_group("branches:uD");
	CHECK_EQ(perf_counter_read(group, &count), -ENOSPC);
	CHECK_EQ(perf_counter_group_read(group, &values), -ENOSPC);
	CHECK(strstr(perf_counter_strerror(-ENOSPC), "error state"));

	perf_counter_group_close(hog);
	CHECK_EQ(perf_counter_group_enable(group), 0);
	spin(LOOP);
	CHECK_RANGE(read_first(), LOOP, LOOP + SLACK);
}

TEST_IF(failure_leaves_nothing, has_pmu())
{
	int lowest = CHECK_SYS(dup(0));

	close(lowest);
	CHECK(!perf_counter_group_open(long_group("branches:u", general_counters() + 1), &error));
	CHECK_EQ(errno, ENOSPC);
	CHECK_SAYS(ENOSPC, "split it");
	CHECK_EQ(perf_counter_group_fd(open_group("cs"), 0), lowest);
	CHECK_ERRNO(fcntl(lowest + 1, F_GETFD), EBADF);
}
