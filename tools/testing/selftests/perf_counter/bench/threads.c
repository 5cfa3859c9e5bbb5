// SPDX-License-Identifier: GPL-2.0
/* Threads to switch to, to be counted, and to hold copies. All stay on their creator's CPU. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "bench.h"

#define SLEEPER_STACK		512
#define SLEEPER_FLAGS		(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)

struct task {
	void (*work)(void *arg);
	void *arg;
};

static pthread_t start_thread(void *(*fn)(void *), void *arg)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, fn, arg), "cannot start a thread");
	return thread;
}

static void *run_task(void *arg)
{
	const struct task *task = arg;

	task->work(task->arg);
	return NULL;
}

void in_new_thread(void (*work)(void *), void *arg)
{
	pthread_join(start_thread(run_task, &(struct task){ work, arg }), NULL);
}

struct partner {
	void (*prepare)(void);
	unsigned int turns;
	bool stop;
};

static void *keep_yielding(void *arg)
{
	struct partner *partner = arg;

	if (partner->prepare)
		partner->prepare();
	while (!__atomic_load_n(&partner->stop, __ATOMIC_RELAXED)) {
		__atomic_add_fetch(&partner->turns, 1, __ATOMIC_RELAXED);
		sched_yield();
	}
	return NULL;
}

static bool yield_to(struct partner *partner)
{
	unsigned int turns = __atomic_load_n(&partner->turns, __ATOMIC_RELAXED);

	sched_yield();
	return __atomic_load_n(&partner->turns, __ATOMIC_RELAXED) == turns + 1;
}

/* To a new thread on this CPU, and back. */
struct cost cost_of_switch(void (*prepare)(void))
{
	struct partner partner = { .prepare = prepare };
	pthread_t thread = start_thread(keep_yielding, &partner);
	struct cost cost;

	while (!yield_to(&partner))
		;
	cost = CHEAPEST(nr_runs, yield_to(&partner));
	__atomic_store_n(&partner.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	return cost;
}

static struct {
	pid_t tid;
	struct task task;
	sem_t asked, done;
} helper;

static void *help(void *unused)
{
	helper.tid = gettid();
	while (!sem_post(&helper.done) && !sem_wait(&helper.asked))
		run_task(&helper.task);
	return unused;
}

pid_t helper_tid(void)
{
	if (!helper.tid) {
		sem_init(&helper.asked, 0, 0);
		sem_init(&helper.done, 0, 0);
		start_thread(help, NULL);
		must(sem_wait(&helper.done));
	}
	return helper.tid;
}

void in_helper(void (*work)(void *), void *arg)
{
	helper_tid();
	helper.task = (struct task){ work, arg };
	must(sem_post(&helper.asked));
	must(sem_wait(&helper.done));
}

static int nr_sleepers;

/* It has no thread-local storage, and next to no stack. */
static int sleep_for_ever(void *unused __attribute__((__unused__)))
{
	__atomic_add_fetch(&nr_sleepers, 1, __ATOMIC_RELAXED);
	return syscall(SYS_pause);
}

int add_sleepers(int total)
{
	int more = total - nr_sleepers;
	size_t size = more * SLEEPER_STACK;
	char *stacks = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	/* Or a fork would have more to copy. */
	must(madvise(stacks, size, MADV_DONTFORK));
	for (int i = 1; i <= more; i++)
		must(clone(sleep_for_ever, stacks + i * SLEEPER_STACK, SLEEPER_FLAGS, NULL));
	while (__atomic_load_n(&nr_sleepers, __ATOMIC_RELAXED) < total)
		sched_yield();
	return more;
}
