// SPDX-License-Identifier: GPL-2.0
/*
 * Fail each allocation of open, mmap and fork in turn. The call gives ENOMEM
 * and keeps nothing, and the counters that were there go on counting. What a
 * test cannot see to have been kept, the leak scan finds afterwards.
 */
#include <sys/resource.h>

#include "cgroups.h"
#include "peer.h"
#include "records.h"
#include "test.h"

#define DEBUGFS		"/sys/kernel/debug"
#define FAIL_NTH	"/proc/thread-self/fail-nth"

static int fail_nth;

static bool can_inject(void)
{
	return has_file(FAIL_NTH);
}

static void prepare_injection(void)
{
	mount_once("debugfs", DEBUGFS);
	set_setting(DEBUGFS "/failslab/verbose", 0);
	set_setting(DEBUGFS "/failslab/ignore-gfp-wait", 0);
	set_setting(DEBUGFS "/fail_page_alloc/verbose", 0);
	set_setting(DEBUGFS "/fail_page_alloc/ignore-gfp-wait", 0);
	set_setting(DEBUGFS "/fail_page_alloc/ignore-gfp-highmem", 0);
	set_setting(DEBUGFS "/fail_page_alloc/min-order", 0);
	fail_nth = CHECK_SYS(open(FAIL_NTH, O_RDWR));

	/* Or the failure could hit one of our own page faults. */
	CHECK_SYS(mlockall(MCL_CURRENT));
}

static void arm(int nth)
{
	char text[16];

	context("allocation %d", nth);
	CHECK_SYS(pwrite(fail_nth, text, snprintf(text, sizeof(text), "%d", nth), 0));
}

/* Returns whether an allocation was failed. Keeps errno. */
static bool disarm(void)
{
	int saved = errno;
	char left[16] = {};

	CHECK_SYS(pread(fail_nth, left, sizeof(left) - 1, 0));
	CHECK_SYS(pwrite(fail_nth, "0", 1, 0));
	errno = saved;
	return left[0] == '0';
}

/*
 * @attempt makes its call between arm(nth) and disarm(), and undoes it if it
 * worked, as it may when the allocation has a fall-back. Gives the refusals.
 */
static int fail_each(bool (*attempt)(int nth, bool *injected))
{
	bool injected = true;
	int refusals = 0;

	for (int nth = 1; injected; nth++) {
		bool worked = true;

		/* The allocator's own allocations come and go, and shift ours. */
		for (int tries = 4; tries && worked && injected; tries--)
			worked = attempt(nth, &injected);
		CHECK(worked || injected);
		refusals += !worked;
	}
	return refusals;
}

static struct {
	const struct perf_counter_hw_event *event;
	bool cpu_wide;
	int leader, cgroup;
} request;

static int lowest_free_descriptor(void)
{
	int fd = CHECK_SYS(dup(fail_nth));

	close(fd);
	return fd;
}

/* A new thread each time, so that its first counter needs a context. */
static bool attempt_first_open(int nth, bool *injected)
{
	struct worker worker = start_worker();
	int free_fd = lowest_free_descriptor(), fd;

	CHECK_SYS(mlockall(MCL_CURRENT));
	arm(nth);
	fd = try_open(request.event, request.cpu_wide ? -1 : worker.pid, request.cpu_wide - 1, -1);
	*injected = disarm();
	if (fd < 0)
		CHECK_ERRNO(fd, ENOMEM);
	else
		close(fd);

	CHECK_EQ(lowest_free_descriptor(), free_fd);
	if (has_pmu())
		check_no_thread_counts();
	stop_worker(&worker);
	return fd >= 0;
}

static void check_first_open(const struct perf_counter_hw_event *event, bool cpu_wide)
{
	request.event = event;
	request.cpu_wide = cpu_wide;

	/* At the least, the counter and its file. */
	CHECK_GE(fail_each(attempt_first_open), 2);
}

TEST_IF(open_software, can_inject())
{
	prepare_injection();
	check_first_open(EVENT(SW(PAGE_FAULTS), .irq_period = 1, .inherit = 1, .track = 1), false);
	check_first_open(EVENT(SW(CPU_CLOCK), .irq_period = 1000000), true);
}

TEST_IF(open_tracepoint, can_inject())
{
	prepare_injection();
	check_first_open(from_source(BY_TRACEPOINT, EVENT(0, .block = 1)), false);
}

TEST_IF(open_hardware, can_inject() && has_pmu())
{
	/* The watchdog's own events would be among the allocations. */
	if (has_file("/proc/sys/kernel/nmi_watchdog"))
		set_setting("/proc/sys/kernel/nmi_watchdog", 0);
	prepare_injection();
	check_first_open(from_source(BY_NMI, EVENT(0)), false);
	check_first_open(EVENT(HW(INSTRUCTIONS), .sole_owner = 1), true);
	check_counts_loop(open_self(USER_EVENT(HW(INSTRUCTIONS))));
}

/* The caller is in the cgroup, where any leader counts its renames. */
static bool attempt_in_cgroup(int nth, bool *injected)
{
	__u64 renames = tracepoint("task", "task_rename");
	int leader = request.leader ? open_cgroup(EVENT(renames), request.cgroup) : -1, fd;

	arm(nth);
	fd = try_open_cgroup(request.event, request.cgroup, -1, leader);
	*injected = disarm();
	if (fd < 0)
		CHECK_ERRNO(fd, ENOMEM);

	if (request.leader) {
		rename_self(3);
		CHECK_EQ(read_count(leader), 3);
	}
	close(fd);
	close(leader);
	return fd >= 0;
}

TEST_IF(open_in_cgroup, can_inject())
{
	request.cgroup = top_cgroup();
	move_to_cgroup(request.cgroup, 0);
	prepare_injection();

	/* Each CPU has a copy of it, and of the shared counter if it only counts. */
	request.event = EVENT(SW(PAGE_FAULTS), .irq_period = 1000);
	CHECK_GT(fail_each(attempt_in_cgroup), machine()->nr_cpus);
	request.event = EVENT(SW(PAGE_FAULTS));
	for (request.leader = 0; request.leader < 2; request.leader++)
		CHECK_GT(fail_each(attempt_in_cgroup), 2 * machine()->nr_cpus);
}

static bool attempt_member(int nth, bool *injected)
{
	__u64 renames = read_group(request.leader).counts[0];
	int fd;

	arm(nth);
	fd = try_open(request.event, 0, -1, request.leader);
	*injected = disarm();
	if (fd < 0)
		CHECK_ERRNO(fd, ENOMEM);
	else
		close(fd);

	rename_self(2);
	CHECK_EQ(read_group(request.leader).nr, 1);
	CHECK_EQ(read_group(request.leader).counts[0], renames + 2);
	return fd >= 0;
}

TEST_IF(open_member, can_inject())
{
	request.leader = open_self(EVENT(tracepoint("task", "task_rename"),
					 .read_format = WITH_GROUP | WITH_TIMES));
	request.event = EVENT(has_pmu() ? HW(INSTRUCTIONS) : SW(TASK_CLOCK));
	open_self(request.event);
	prepare_injection();
	CHECK_GE(fail_each(attempt_member), 2);
}

#define RING_PAGES	4

/* The limit has room for one ring, so a charge that a failure kept would show. */
static bool attempt_mmap(int nth, bool *injected)
{
	size_t size = (1 + RING_PAGES) * PAGE_BYTES;
	int fd = open_self(USER_EVENT(SW(PAGE_FAULTS), .irq_period = 1));
	struct ring *ring;
	void *map;

	arm(nth);
	map = mmap(NULL, size, READ_WRITE, MAP_SHARED, fd, 0);
	*injected = disarm();
	if (map == MAP_FAILED)
		CHECK_ERRNO(map, ENOMEM);
	else
		CHECK_SYS(munmap(map, size));

	ring = attach_ring(fd, 0, RING_PAGES, READ_WRITE);
	touch_pages(10);
	CHECK_GE(total_samples(ring), 10);
	close_ring(ring);
	return map != MAP_FAILED;
}

TEST_IF(mmap, can_inject())
{
	struct rlimit limit = { RING_PAGES * PAGE_BYTES, RING_PAGES * PAGE_BYTES };

	prepare_injection();
	CHECK_SYS(setrlimit(RLIMIT_MEMLOCK, &limit));
	become_user(ORDINARY_UID);
	CHECK_GE(fail_each(attempt_mmap), RING_PAGES);
}

#define GROUPS		2

static int leaders[GROUPS];
static __u64 renames;

static int rename_once(void *unused __maybe_unused)
{
	return prctl(PR_SET_NAME, "child");
}

/* The child shares our memory, which leaves fewer allocations that are not ours. */
static bool attempt_fork(int nth, bool *injected)
{
	static char stack[16 * PAGE_BYTES] __attribute__((aligned(16)));
	pid_t pid;

	arm(nth);
	pid = clone(rename_once, stack + sizeof(stack), CLONE_VM | SIGCHLD, NULL);
	*injected = disarm();
	if (pid < 0)
		CHECK_ERRNO(pid, ENOMEM);
	else
		wait_child(pid);

	rename_self(1);
	renames += 1 + (pid > 0);
	for (int i = 0; i < GROUPS && leaders[i]; i++)
		CHECK_EQ(read_group(leaders[i]).counts[0], renames);
	return pid > 0;
}

TEST_IF(fork, can_inject())
{
	__u64 member = has_pmu() ? HW(INSTRUCTIONS) : SW(TASK_CLOCK);
	int without;

	prepare_injection();
	without = fail_each(attempt_fork);

	renames = 0;
	for (int i = 0; i < GROUPS; i++) {
		leaders[i] = open_self(EVENT(tracepoint("task", "task_rename"), .inherit = 1,
					     .read_format = WITH_GROUP | WITH_TIMES));
		open_member(EVENT(member, .inherit = 1), leaders[i]);
		open_member(EVENT(SW(PAGE_FAULTS), .inherit = 1, .irq_period = 1), leaders[i]);
	}
	CHECK_GT(fail_each(attempt_fork), without);
}
