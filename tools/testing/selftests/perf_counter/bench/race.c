// SPDX-License-Identifier: GPL-2.0
/*
 * The same work on several CPUs at once.
 *
 * The emulator runs one CPU at a time, each for many thousands of instructions. Lines
 * would then hardly ever move, so there the CPUs take turns after each step.
 */
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>

#include "bench.h"

struct race {
	pthread_barrier_t start;
	int nr;
	unsigned int turn;
	bool over;
};

/* In a racer */
static struct race *race;
static unsigned int place;

static bool must_wait(void)
{
	return __atomic_load_n(&race->turn, __ATOMIC_ACQUIRE) != place &&
	       !__atomic_load_n(&race->over, __ATOMIC_RELAXED);
}

/* PAUSE has the emulator go on to the next CPU. It is slow, hence the loop beside it. */
static void wait_for_turn(void)
{
	for (int tries = 0; emulated && must_wait(); tries++) {
		if (tries)
			spin(500);
		__builtin_ia32_pause();
	}
}

/* Return when each of the others has made a step. */
void pass_turn(void)
{
	if (!race || !emulated)
		return;
	wait_for_turn();
	__atomic_store_n(&race->turn, (place + 1) % race->nr, __ATOMIC_RELEASE);
	wait_for_turn();
}

/* Call @work in @nr processes, one on each CPU. */
void run_race(int nr, void (*work)(int nth, void *arg), void *arg)
{
	/* Above theirs, to end the turns when one of them is gone. */
	const struct sched_param higher = { .sched_priority = 2 };
	struct race *shared = shared_memory(sizeof(*shared));
	pthread_barrierattr_t among_processes;
	struct sched_param usual;
	bool failed = false;
	int status;

	shared->nr = nr;
	pthread_barrierattr_init(&among_processes);
	pthread_barrierattr_setpshared(&among_processes, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->start, &among_processes, nr);
	for (int i = 0; i < nr; i++) {
		pid_t pid = fork();

		must(pid);
		if (pid)
			continue;
		race = shared;
		place = i;
		move_to_cpu(i);
		pthread_barrier_wait(&race->start);
		work(i, arg);
		_exit(EXIT_SUCCESS);
	}

	must(sched_getparam(0, &usual));
	must(sched_setparam(0, &higher));
	while (wait(&status) > 0) {
		__atomic_store_n(&shared->over, true, __ATOMIC_RELAXED);
		failed |= status;
	}
	must(sched_setparam(0, &usual));
	require(!failed, "a process failed");
}
