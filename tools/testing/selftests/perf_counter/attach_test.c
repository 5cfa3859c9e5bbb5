// SPDX-License-Identifier: GPL-2.0
/* IOC_ATTACH: every thread of a process gets a copy, once, however they come and go. */
#include <limits.h>
#include <poll.h>
#include <linux/futex.h>

#include "counting.h"
#include "test.h"

#define THREADS		4
#define LINES		3	/* of threads that each start the next */
#define MAX_THREADS	400

#define attach(fd, pid)		control_arg(fd, ATTACH, pid)
#define try_attach(fd, pid)	ioctl(fd, PERF_COUNTER_IOC_ATTACH, pid)

/* Each of the pool's threads renames itself once for each round. */
static struct pool {
	int round, threads, renames;
	bool growing;
} *pool;

static void futex(int *word, int operation, int value)
{
	syscall(SYS_futex, word, operation, value, NULL);
}

static void *serve(void *unused)
{
	for (int round = 0;; round++) {
		while (READ_ONCE(pool->round) == round)
			futex(&pool->round, FUTEX_WAIT, round);
		rename_self(1);
		__atomic_add_fetch(&pool->renames, 1, __ATOMIC_RELEASE);
	}
	return unused;
}

static void add_thread(void *(*fn)(void *))
{
	__atomic_add_fetch(&pool->threads, 1, __ATOMIC_RELAXED);
	pthread_detach(start_thread(fn, NULL));
}

static void add_threads(unsigned long nr)
{
	while (nr--)
		add_thread(serve);
}

static struct worker start_pool(void)
{
	struct worker worker;

	pool = shared_memory(sizeof(*pool));
	worker = start_worker();
	worker_run(&worker, add_threads, THREADS);
	return worker;
}

/* Returns what @fd counted of it. A thread that is new catches up on the earlier rounds. */
static __u64 run_round(int fd)
{
	__u64 before = read_count(fd);

	WRITE_ONCE(pool->round, pool->round + 1);
	futex(&pool->round, FUTEX_WAKE, INT_MAX);
	while (READ_ONCE(pool->renames) != pool->round * READ_ONCE(pool->threads))
		usleep(1000);
	return read_count(fd) - before;
}

TEST(covers_each_thread_once)
{
	struct worker worker = start_pool();
	int fd = open_thread(RENAMES(.inherit = 1), worker.pid);

	worker_run(&worker, add_threads, 1);
	CHECK_EQ(run_round(fd), 1);
	for (int i = 0; i < 2; i++) {
		attach(fd, worker.pid);
		CHECK_EQ(run_round(fd), THREADS + 1);
	}
	CHECK_EQ(read_status(fd).flags, 0);
}

TEST(copies_the_group_as_it_is)
{
	struct worker worker = start_pool();
	int leader = open_thread(RENAMES(.inherit_thread = 1, .disabled = 1), worker.pid);
	int member = open_counter(RENAMES(.inherit_thread = 1), worker.pid, -1, leader);

	attach(leader, worker.pid);
	CHECK_EQ(run_round(member), 0);
	control(leader, ENABLE);
	CHECK_EQ(run_round(member), THREADS);
	CHECK_EQ(read_count(leader), THREADS);
}

TEST(to_the_callers_own_process)
{
	int fd;

	pool = shared_memory(sizeof(*pool));
	add_threads(THREADS);
	fd = open_self(RENAMES(.inherit = 1));
	attach(fd, 0);
	CHECK_EQ(run_round(fd), THREADS);
	rename_self(1);
	CHECK_EQ(read_count(fd), THREADS + 1);
}

TEST(outlives_the_leaders_thread)
{
	struct worker worker = start_pool(), stranger = start_worker();
	int fd = open_thread(RENAMES(.inherit = 1), stranger.pid);
	struct pollfd hangup = { .fd = fd };

	attach(fd, worker.pid);
	stop_worker(&stranger);
	CHECK_EQ(run_round(fd), THREADS);
	CHECK_EQ(poll(&hangup, 1, 0), 0);

	CHECK_SYS(kill(worker.pid, SIGKILL));
	CHECK_EQ(poll(&hangup, 1, -1), 1);
	CHECK_EQ(read_count(fd), THREADS);
	CHECK_ERRNO(try_attach(fd, 0), ESRCH);
}

static int lines_growing;

/* Whichever thread an ATTACH has got to, one that it has not is in clone(). */
static void *grow(void *unused)
{
	if (READ_ONCE(pool->growing) && READ_ONCE(pool->threads) < MAX_THREADS)
		add_thread(grow);
	else
		__atomic_sub_fetch(&lines_growing, 1, __ATOMIC_RELEASE);
	return serve(unused);
}

static void grow_until_told(unsigned long unused __maybe_unused)
{
	lines_growing = LINES;
	for (int i = 0; i < LINES; i++)
		add_thread(grow);
	while (READ_ONCE(lines_growing))
		usleep(1000);
}

TEST(races_with_new_threads)
{
	for (int i = 0; i < (thorough() ? 8 : 3); i++) {
		struct worker worker = start_pool();
		int fd = open_self(RENAMES(.inherit = 1));

		WRITE_ONCE(pool->growing, true);
		worker_begin(&worker, grow_until_told, 0);
		while (READ_ONCE(pool->threads) < THREADS + LINES + i)
			sched_yield();
		attach(fd, worker.pid);
		WRITE_ONCE(pool->growing, false);
		worker_wait(&worker);

		CHECK_EQ(run_round(fd), pool->threads);
		close(fd);
		stop_worker(&worker);
	}
}

static void *spin_for_ever(void *rounds)
{
	for (;;) {
		spin(LOOP);
		__atomic_add_fetch((int *)rounds, 1, __ATOMIC_RELAXED);
	}
	return NULL;
}

/* It makes no system call, and has a CPU to itself. */
TEST_IF(reaches_a_thread_that_is_running, has_pmu() && has_cpus(2))
{
	int fd, rounds = 0, start;

	pin_to_cpu(1);
	start_thread(spin_for_ever, &rounds);
	pin_to_cpu(0);
	while (!READ_ONCE(rounds))
		usleep(1000);
	fd = open_thread(INSTRUCTIONS(.inherit = 1), start_worker().pid);
	attach(fd, 0);
	start = READ_ONCE(rounds);
	while (READ_ONCE(rounds) < start + 11)
		usleep(1000);
	CHECK_GE(read_count(fd), 10 * 2 * LOOP);
}

TEST(refusals)
{
	int leader = open_self(FAULTS(.inherit = 1));

	CHECK_ERRNO(try_attach(open_self(FAULTS()), 0), EINVAL);
	CHECK_ERRNO(try_attach(open_self(FAULTS(.inherit_once = 1)), 0), EINVAL);
	CHECK_ERRNO(try_attach(open_cpu(FAULTS(), 0), 0), EINVAL);
	CHECK_ERRNO(try_attach(open_member(FAULTS(.inherit = 1), leader), 0), EINVAL);
	CHECK_ERRNO(try_attach(leader, -1), EINVAL);
	CHECK_ERRNO(try_attach(leader, INT_MAX), ESRCH);
}

/* Holding a descriptor that root opened gives no right to other threads. */
TEST(needs_the_callers_own_right)
{
	struct worker worker = start_pool();
	int by_root = open_self(RENAMES(.inherit = 1));

	become_user(ORDINARY_UID);
	CHECK_ERRNO(try_attach(by_root, worker.pid), EACCES);
	CHECK_ERRNO(try_attach(open_self(FAULTS(.inherit = 1)), worker.pid), EACCES);
	CHECK_EQ(run_round(by_root), 0);
}
