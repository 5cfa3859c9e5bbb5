// SPDX-License-Identifier: GPL-2.0
/*
 * Races that the torture is unlikely to hit. Where one is too narrow to leave to chance,
 * a sampled tracepoint wakes a real-time thread, which on a preemptible kernel takes the
 * CPU at that very spot.
 */
#include <poll.h>

#include "counting.h"
#include "test.h"

struct ambush {
	int trigger;
	pid_t child;
	bool ready, sprung;
};

/* Keep the CPU until the child, which exits on our word, is gone. */
static void *lie_in_wait(void *info)
{
	struct ambush *ambush = info;
	siginfo_t child = {};

	become_real_time();
	WRITE_ONCE(ambush->ready, true);
	CHECK_SYS(poll(&(struct pollfd){ ambush->trigger, POLLIN, 0 }, 1, -1));

	WRITE_ONCE(ambush->sprung, true);
	while (!child.si_pid)
		CHECK_SYS(waitid(P_PID, ambush->child, &child, WEXITED | WNOHANG | WNOWAIT));
	return NULL;
}

/*
 * A close takes the counter from a running thread by a call to its CPU. If the
 * thread then exits, its context must outlast the close; KASAN sees if it does not.
 */
TEST_IF(exit_overtakes_close, has_cpus(2))
{
	struct ambush *ambush = shared_memory(sizeof(*ambush));
	__u64 calls = tracepoint("csd", "csd_queue_cpu");
	int fd, inherited;
	pthread_t thread;
	pid_t child;

	/* A copy keeps the child's context alive, so that the close is not the last user. */
	pin_to_cpu(0);
	inherited = open_self(RENAMES(.inherit = 1));
	child = fork_child();
	if (!child) {
		while (!READ_ONCE(ambush->sprung))
			spin(100);
		rename_self(3);
		_exit(0);
	}
	pin_thread(child, 1);
	fd = open_thread(EVENT(SW(TASK_CLOCK)), child);

	ambush->child = child;
	ambush->trigger = open_self(EVENT(calls, .irq_period = 1, .disabled = 1));
	thread = start_thread(lie_in_wait, ambush);
	while (!READ_ONCE(ambush->ready) || !read_count(fd))
		usleep(1000);

	control_arg(ambush->trigger, REFRESH, 1);
	CHECK_SYS(close(fd));
	/* Something else had the child's CPU, so there was no call. Make one. */
	while (!read_count(ambush->trigger))
		read_count(inherited);

	join_thread(thread);
	wait_child(child);
	CHECK_EQ(read_count(inherited), 3);
}

struct setter {
	int fd;
	__u64 count;
	bool started, over;
};

static void *keep_setting(void *info)
{
	struct setter *setter = info;

	pin_to_cpu(1);
	while (!READ_ONCE(setter->over)) {
		control(setter->fd, DISABLE);
		control(setter->fd, ENABLE);
		control_arg(setter->fd, SET_COUNT, &setter->count);
		WRITE_ONCE(setter->started, true);
	}
	return NULL;
}

/* A clock is a sum of several fields, which each of those calls rewrites. A read takes no lock. */
TEST_IF(read_of_a_sleeper_meets_ioctls, has_cpus(2))
{
	struct worker worker = start_worker();
	struct setter setter = { .fd = open_thread(EVENT(SW(TASK_CLOCK)), worker.pid), 1ULL << 40 };
	pthread_t thread;

	worker_run(&worker, spin, 100000);
	await_sleep(worker.pid);
	pin_to_cpu(0);
	thread = start_thread(keep_setting, &setter);
	while (!READ_ONCE(setter.started))
		usleep(1000);

	for (__u64 end = now_ns() + 200000000; now_ns() < end;)
		CHECK_EQ(read_count(setter.fd), setter.count);
	WRITE_ONCE(setter.over, true);
	join_thread(thread);
}
