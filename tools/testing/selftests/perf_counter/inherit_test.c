// SPDX-License-Identifier: GPL-2.0
/* Copies of counters in threads and processes, and the sums over them. */
#include "counting.h"
#include "peer.h"
#include "test.h"

/* Far more than the C library runs to start a few threads and processes. */
#define CHECK_NEAR(count, expected)	CHECK_WITHIN(count, expected, LOOP / 2)

/* Each relative has a bit of the count to itself. */
enum {
	ITSELF			= 1 << 0,
	THREAD			= 1 << 1,
	THREAD_OF_THREAD	= 1 << 2,
	CHILD_OF_THREAD		= 1 << 3,
	CHILD			= 1 << 4,
	THREAD_OF_CHILD		= 1 << 5,
	CHILD_OF_CHILD		= 1 << 6,
};

static void be_a_parent(unsigned long self)
{
	rename_self(self);
	run_thread(rename_self, self << 1);
	run_child(rename_self, self << 2);
}

TEST(who_inherits)
{
	int none = open_self(RENAMES());
	int all = open_self(RENAMES(.inherit = 1));
	int once = open_self(RENAMES(.inherit = 1, .inherit_once = 1));
	int threads = open_self(RENAMES(.inherit = 1, .inherit_thread = 1));
	int both = open_self(RENAMES(.inherit_once = 1, .inherit_thread = 1));

	rename_self(ITSELF);
	run_thread(be_a_parent, THREAD);
	run_child(be_a_parent, CHILD);

	CHECK_EQ(read_count(none), ITSELF);
	CHECK_EQ(read_count(all), 2 * CHILD_OF_CHILD - 1);
	CHECK_EQ(read_count(once), ITSELF | THREAD | CHILD);
	CHECK_EQ(read_count(threads), ITSELF | THREAD | THREAD_OF_THREAD);
	CHECK_EQ(read_count(both), ITSELF | THREAD);
}

TEST(older_children_are_left_out)
{
	struct worker older = start_worker();
	int fd = open_self(RENAMES(.inherit = 1));
	struct worker younger = start_worker();

	worker_run(&older, rename_self, 1);
	worker_run(&younger, rename_self, 2);
	CHECK_EQ(read_count(fd), 2);
	stop_worker(&younger);
	CHECK_EQ(read_count(fd), 2);
}

static void *spin_a_million(void *arg)
{
	spin(500000);
	return arg;
}

TEST_IF(group_over_four_threads, has_pmu())
{
	int leader = open_self(INSTRUCTIONS(WHOLE, .inherit = 1, .disabled = 1));
	struct group_reading group;
	pthread_t threads[4];

	open_member(INSTRUCTIONS(.inherit = 1), leader);
	open_member(BRANCHES(.inherit = 1), leader);
	open_member(EVENT(SW(TASK_CLOCK), .inherit = 1), leader);
	control(leader, ENABLE);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_thread(spin_a_million, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK_EQ(pthread_join(threads[i], NULL), 0);

	group = read_group(leader);
	CHECK_NEAR(group.counts[0], 4000000);
	CHECK_EXACT(group.counts[1], group.counts[0]);
	CHECK_NEAR(group.counts[2], 2000000);
	CHECK_EQ(group.counts[3], group.running);
	CHECK_EQ(group.enabled, group.running);
}

/* The root of the tree shares our descriptors, so that we can read its counter. */
static void check_tree(unsigned long processes, unsigned long threads, unsigned long n)
{
	int *shared_fd = shared_memory(sizeof(*shared_fd));
	struct reading last = {}, now;
	pid_t root;
	int fd;

	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	root = CHECK_SYS(syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0));
	if (!root) {
		fd = open_self(INSTRUCTIONS(.inherit = 1, .disabled = 1,
					    .read_format = WITH_TIMES));
		WRITE_ONCE(*shared_fd, fd);
		spin_tree(fd, processes, threads, n);
	}
	while (!(fd = READ_ONCE(*shared_fd)))
		sched_yield();

	for (; waitpid(-1, NULL, WNOHANG) >= 0; last = now) {
		now = read_times(fd);
		CHECK_GE(now.count, last.count);
		CHECK_GE(now.enabled, last.enabled);
		CHECK_EQ(now.running, now.enabled);
		usleep(100);
	}
	CHECK_EXACT(read_count(fd), spin_tree_instructions(processes, threads, n));
}

TEST_IF(exact_sum_over_20_tasks, has_pmu())
{
	check_tree(4, 4, LOOP);
}

TEST_IF(exact_sum_over_1000_tasks, has_pmu() && thorough())
{
	check_tree(40, 24, 5000);
}

static void *rename_and_wait(void *barrier)
{
	rename_self(1);
	pthread_barrier_wait(barrier);
	return NULL;
}

/* The sum is constant, so a copy that is missed or seen twice shows at once. */
TEST(sum_holds_while_copies_exit)
{
	int fd = open_self(RENAMES(.inherit = 1)), nr = thorough() ? 100 : 20;
	pthread_barrier_t barrier;
	pthread_t threads[100];

	pthread_barrier_init(&barrier, NULL, nr + 1);
	for (int i = 0; i < nr; i++)
		threads[i] = start_thread(rename_and_wait, &barrier);
	pthread_barrier_wait(&barrier);

	for (int i = 0; i < nr; i++)
		do
			CHECK_EQ(read_count(fd), nr);
		while (pthread_tryjoin_np(threads[i], NULL));
	usleep(1000);
	CHECK_EQ(read_count(fd), nr);
}

TEST_IF(reads_running_copies, has_pmu() && has_cpus(2))
{
	int fd = open_self(INSTRUCTIONS(.inherit = 1));
	bool *done = shared_memory(sizeof(*done));

	pin_to_cpu(0);
	if (!fork_child()) {
		pin_to_cpu(1);
		spin(100 * LOOP);
		WRITE_ONCE(*done, true);
		for (;;)
			spin(LOOP);
	}
	while (!READ_ONCE(*done))
		usleep(1000);
	CHECK_GE(read_count(fd), 200 * LOOP);
}

TEST(ioctls_reach_copies)
{
	int fd = open_self(RENAMES(.inherit = 1, .disabled = 1));
	struct worker born_off = start_worker(), born_on;

	worker_run(&born_off, rename_self, 1);
	CHECK_EQ(read_count(fd), 0);

	control(fd, ENABLE);
	born_on = start_worker();
	worker_run(&born_off, rename_self, 2);
	worker_run(&born_on, rename_self, 4);
	CHECK_EQ(read_count(fd), 6);

	control(fd, DISABLE);
	worker_run(&born_off, rename_self, 8);
	worker_run(&born_on, be_a_parent, 8);
	CHECK_EQ(read_count(fd), 6);
}

TEST(reset_and_set_count_cover_all_copies)
{
	int leader = open_self(RENAMES(WHOLE, .inherit = 1));
	int member = open_member(RENAMES(.inherit = 1), leader);
	struct worker live = start_worker();
	struct group_reading group;
	__u64 start = 1000;

	rename_self(1);
	worker_run(&live, rename_self, 2);
	run_child(rename_self, 4);
	control_arg(member, SET_COUNT, &start);
	worker_run(&live, rename_self, 8);
	CHECK_EQ(read_count(member), 1008);
	CHECK_EQ(read_group(leader).counts[0], 15);

	control(leader, DISABLE);
	control(leader, RESET);
	stop_worker(&live);
	group = read_group(leader);
	CHECK_EQ(group.counts[0] | group.counts[1] | group.enabled | group.running, 0);
}

static void use_descriptor(unsigned long fd)
{
	rename_self(2);
	CHECK_EQ(read_count(fd), 3);
	control(fd, DISABLE);
}

TEST(copies_share_the_descriptor)
{
	int fd = open_self(RENAMES(.inherit = 1));

	rename_self(1);
	run_child(use_descriptor, fd);
	rename_self(4);
	CHECK_EQ(read_count(fd), 3);
}

static void close_descriptor(unsigned long fd)
{
	CHECK_SYS(close(fd));
}

static void close_everywhere(const struct worker *worker, int fd)
{
	worker_run(worker, close_descriptor, fd);
	close(fd);
}

static void count_on_every_register(unsigned long size)
{
	int fd = open_branch_group(EVENT(0, .pinned = 1), 0, -1, size);

	spin(LOOP);
	CHECK_ABOUT(read_group(fd).counts[0], LOOP);
	close_group(fd, size);
}

TEST_IF(closing_removes_copies, has_pmu())
{
	int fd = open_branch_group(EVENT(0, .inherit = 1, .pinned = 1), 0, -1, 1);
	struct worker worker = start_worker();

	close_everywhere(&worker, fd);
	worker_run(&worker, count_on_every_register, machine()->general_counters);
	close(open_cpu(INSTRUCTIONS(.sole_owner = 1), 0));
}

TEST(group_changes_while_it_has_copies)
{
	int leader = open_self(RENAMES(WHOLE, .inherit = 1));
	int leaving = open_member(RENAMES(.inherit = 1), leader);
	int staying = open_member(RENAMES(WHOLE, .inherit = 1), leader);
	struct worker older = start_worker();
	int late = open_member(RENAMES(.inherit = 1), leader);
	struct group_reading group;

	/* A member reaches only the children that are born after it. */
	worker_run(&older, be_a_parent, 1);
	run_child(rename_self, 8);
	close_everywhere(&older, leaving);
	group = read_group(leader);
	CHECK_EQ(group.nr, 3);
	CHECK_EQ(group.counts[0], 15);
	CHECK_EQ(group.counts[1], 15);
	CHECK_EQ(group.counts[2], 8);

	close_everywhere(&older, leader);
	worker_run(&older, be_a_parent, 16);
	stop_worker(&older);
	CHECK_EQ(read_group(staying).nr, 1);
	CHECK_EQ(read_group(staying).counts[0], 127);
	CHECK_EQ(read_count(late), 8);
}

static void leave_an_orphan(unsigned long gate)
{
	char byte;

	if (fork_child())
		return;
	CHECK_EQ(read(gate, &byte, 1), 1);
	be_a_parent(1);
	_exit(0);
}

TEST(copies_outlive_the_first_thread)
{
	struct worker worker;
	int gate[2], fd;

	CHECK_SYS(prctl(PR_SET_CHILD_SUBREAPER, 1));
	CHECK_SYS(pipe(gate));
	worker = start_worker();
	fd = open_thread(RENAMES(.inherit = 1, .disabled = 1), worker.pid);
	worker_run(&worker, leave_an_orphan, gate[0]);
	stop_worker(&worker);

	control(fd, ENABLE);
	CHECK_SYS(write(gate[1], "", 1));
	wait_child(-1);
	CHECK_EQ(read_count(fd), 7);
}

PROGRAM(be_a_parent)
{
	be_a_parent(arg);
	return 0;
}

static void rename_and_exec(unsigned long self)
{
	rename_self(100);
	exec_program(SELF, "be_a_parent", self);
}

static void exec_from_a_thread(unsigned long self)
{
	run_thread(rename_and_exec, self);
}

TEST(exec_enables_only_that_copy)
{
	int fd = open_self(RENAMES(.inherit = 1, .disabled = 1, .enable_on_exec = 1));

	/* The exec itself renames, just before or just after it enables. */
	run_child(rename_and_exec, 4);
	rename_self(100);
	CHECK_RANGE(read_count(fd), 28, 29);
	run_child(exec_from_a_thread, 4);
	CHECK_RANGE(read_count(fd), 56, 58);
}

TEST_IF(copies_keep_their_cpu, has_cpus(2))
{
	int fd = open_counter(RENAMES(.inherit = 1), 0, 1, -1);

	pin_to_cpu(0);
	run_child(rename_self, 1);
	pin_to_cpu(1);
	run_child(rename_self, 2);
	CHECK_EQ(read_count(fd), 2);
}

TEST_IF(copies_take_turns, has_pmu())
{
	int size = machine()->general_counters;
	int first = open_branch_group(EVENT(0, .inherit = 1), 0, -1, size);
	int second = open_branch_group(EVENT(0, .inherit = 1), 0, -1, size);
	struct worker worker = start_worker();
	struct group_reading a, b;
	__u64 turns = 0;

	do {
		worker_run(&worker, spin, 20 * LOOP);
		turns += 20 * LOOP;
		a = read_group(first);
		b = read_group(second);
	} while (a.counts[0] < LOOP || b.counts[0] < LOOP);
	CHECK_NEAR(a.counts[0] + b.counts[size - 1], turns);
	CHECK_LT(a.running, a.enabled);
}

static void *fork_until_done(void *done)
{
	while (!READ_ONCE(*(bool *)done))
		run_thread(spin, 1);
	return NULL;
}

static void keep_forking(unsigned long done)
{
	pthread_t other = start_thread(fork_until_done, (void *)done);

	fork_until_done((void *)done);
	join_thread(other);
}

TEST_IF(disable_misses_no_newborn_copy, has_cpus(2))
{
	bool *done = shared_memory(sizeof(*done));
	struct worker worker = start_worker();
	int fd = open_thread(EVENT(SW(TASK_CLOCK), .inherit = 1), worker.pid);

	worker_begin(&worker, keep_forking, (unsigned long)done);
	for (int i = 0; i < 30; i++) {
		int passing = open_thread(EVENT(SW(PAGE_FAULTS), .inherit = 1), worker.pid);
		__u64 count;

		control(fd, ENABLE);
		usleep(random_below(500));
		control(fd, DISABLE);
		count = read_count(fd);
		close(passing);
		usleep(1000);
		CHECK_EQ(read_count(fd), count);
	}
	WRITE_ONCE(*done, true);
	worker_wait(&worker);
	CHECK_GT(read_count(fd), 0);
}

/* The pidfd is written out late in the fork, when the copies exist. */
TEST(failed_fork_leaves_no_copy)
{
	int fd = open_self(RENAMES(.inherit = 1, .read_format = WITH_TIMES));
	int hardware = has_pmu() ? open_member(INSTRUCTIONS(.inherit = 1), fd) : -1;

	for (int i = 0; i < 3; i++)
		CHECK_ERRNO(syscall(SYS_clone, CLONE_PIDFD | SIGCHLD, 0, 8, 0, 0), EFAULT);
	run_child(rename_self, 5);
	CHECK_EQ(read_count(fd), 5);

	if (has_pmu()) {
		close(hardware);
		check_no_thread_counts();
	}
}

/* Each generation adds a counter, so the last holds copies from all the others. */
static void count_descendants(unsigned long generations)
{
	int first = open_self(RENAMES(.inherit = 1)), second = open_self(RENAMES(.inherit = 1));

	rename_self(1);
	if (generations > 1)
		run_child(count_descendants, generations - 1);
	CHECK_EQ(read_count(first), generations);
	CHECK_EQ(read_count(second), generations);
}

TEST(counters_of_several_ancestors)
{
	count_descendants(4);
}

TEST_IF(error_in_a_copy_is_not_a_short_sum, has_pmu() && has_cpus(2))
{
	struct worker worker;
	int fd;

	pin_to_cpu(1);
	open_branch_group(EVENT(0, .pinned = 1), -1, 1, general_counters_here());
	pin_to_cpu(0);
	fd = open_branch_group(EVENT(0, .pinned = 1, .inherit = 1), 0, -1, 1);
	worker = start_worker();
	CHECK(!in_error_state(fd));

	pin_thread(worker.pid, 1);
	worker_run(&worker, spin, 1);
	CHECK(in_error_state(fd));
	stop_worker(&worker);
	CHECK(in_error_state(fd));
	control(fd, ENABLE);
	CHECK(!in_error_state(fd));
}
