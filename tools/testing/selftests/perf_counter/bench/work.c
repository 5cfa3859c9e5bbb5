// SPDX-License-Identifier: GPL-2.0
/* The work that is measured, with counters open and without. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "bench.h"

asm("	.pushsection .text\n"
"	.globl	spin, spin_end, touch, touch_end\n"
"spin:	dec	%rdi\n"
"	jnz	spin\n"
"spin_end:\n"
"	ret\n"
"touch:	movb	(%rdi), %al\n"
"touch_end:\n"
"	ret\n"
"	.popsection\n");

void run_loop(void)
{
	spin(LOOP_TURNS);
}

static bool fork_and_wait(void (*work)(void))
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		if (work)
			work();
		_exit(EXIT_SUCCESS);
	}
	return pid > 0 && waitpid(pid, &status, 0) == pid && !status;
}

void run_loop_in_child(void)
{
	require(fork_and_wait(run_loop), "cannot run a child");
}

struct cost cost_of_fork(void)
{
	return CHEAPEST(nr_runs, fork_and_wait(NULL));
}

/* Reading one maps the page of zeros: a fault that allocates nothing. */
char *untouched_pages(size_t nr)
{
	char *pages = mmap(NULL, nr * PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map %zu pages", nr);
	madvise(pages, nr * PAGE_BYTES, MADV_NOHUGEPAGE);
	return pages;
}

struct partner {
	unsigned int turns;
	bool stop;
};

static void *keep_yielding(void *arg)
{
	struct partner *partner = arg;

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
struct cost cost_of_switch(void)
{
	struct partner partner = {};
	struct cost cost;
	pthread_t thread;

	require(!pthread_create(&thread, NULL, keep_yielding, &partner), "cannot start a thread");
	while (!yield_to(&partner))
		;
	cost = CHEAPEST(nr_runs, yield_to(&partner));
	__atomic_store_n(&partner.stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	return cost;
}

struct cost cost_of_open_close(enum side side)
{
	struct call call = prepare_call(side, INSTRUCTIONS());

	return CHEAPEST(nr_runs, !close(syscall(call.number, call.event, 0, -1, -1, 0UL)));
}
