// SPDX-License-Identifier: GPL-2.0
/*
 * Regions that several threads or processes have open at once. A unit of work is 100,000
 * branches and twice as many instructions, and each region's name ends with its units.
 *
 *	family teams THREADS	the regions "nested 1", "overlap 4", "pool 1" and "team THREADS"
 *	family daemon 0		closes all descriptors, and fails if a mark uses one of its own
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <perf_counter/mark.h>

#define FILES	16

static pthread_barrier_t all;
static char team[16];

static void work(void)
{
	unsigned long left = 100000;

	asm volatile("1: dec %0; jnz 1b" : "+r" (left) : : "cc");
}

static void run_thread(void *(*start)(void *), void *argument)
{
	pthread_t thread;

	pthread_create(&thread, NULL, start, argument);
	pthread_join(thread, NULL);
}

static void *descend(void *depth)
{
	perf_counter_mark_begin("nested 1");
	if (depth)
		run_thread(descend, (char *)depth - 1);
	else
		work();
	perf_counter_mark_end("nested 1");
	return NULL;
}

/* It works before its elder's region, within it and after it, and once more outside its own. */
static void *outlast(void *unused)
{
	perf_counter_mark_begin("overlap 4");
	for (int i = 0; i < 3; i++) {
		work();
		pthread_barrier_wait(&all);
		pthread_barrier_wait(&all);
	}
	perf_counter_mark_end("overlap 4");
	work();
	return unused;
}

static void begin_later(void)
{
	pthread_t thread;

	pthread_barrier_init(&all, NULL, 2);
	pthread_create(&thread, NULL, outlast, NULL);
	for (int i = 0; i < 3; i++) {
		pthread_barrier_wait(&all);
		if (i == 0)
			perf_counter_mark_begin("overlap 4");
		if (i == 1)
			perf_counter_mark_end("overlap 4");
		else
			work();
		pthread_barrier_wait(&all);
	}
	pthread_join(thread, NULL);
}

static void *take_part(void *unused)
{
	perf_counter_mark_begin(team);
	pthread_barrier_wait(&all);
	work();
	pthread_barrier_wait(&all);
	perf_counter_mark_end(team);
	return unused;
}

static void work_as_team(int nr)
{
	pthread_t threads[nr];

	sprintf(team, "team %d", nr);
	pthread_barrier_init(&all, NULL, nr);
	for (int i = 1; i < nr; i++)
		pthread_create(&threads[i], NULL, take_part, NULL);
	take_part(NULL);
	for (int i = 1; i < nr; i++)
		pthread_join(threads[i], NULL);
}

/* The worker is there before any mark, and marks the region too. */
static void use_pool(void)
{
	int jobs[2];
	char byte;

	if (pipe(jobs))
		exit(1);
	if (!fork()) {
		close(jobs[1]);
		if (read(jobs[0], &byte, 1))
			_exit(1);
		perf_counter_mark_begin("pool 1");
		work();
		perf_counter_mark_end("pool 1");
		_exit(0);
	}
	perf_counter_mark_begin("pool 1");
	close(jobs[1]);
	wait(NULL);
	perf_counter_mark_end("pool 1");
}

static int reuse_descriptors(void)
{
	int files[FILES], touched = 0;

	perf_counter_mark_begin("before 0");
	perf_counter_mark_end("before 0");
	close_range(3, ~0U, 0);
	for (int i = 0; i < FILES; i++) {
		files[i] = memfd_create("own", 0);
		touched |= pwrite(files[i], "x", 1, 0) != 1;
	}
	perf_counter_mark_begin("after 1");
	work();
	perf_counter_mark_end("after 1");
	for (int i = 0; i < FILES; i++)
		touched |= lseek(files[i], 0, SEEK_CUR) != 0 || lseek(files[i], 0, SEEK_END) != 1;
	return touched;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	if (argv[1][0] == 'd')
		return reuse_descriptors();
	use_pool();
	run_thread(descend, (void *)1);
	begin_later();
	work_as_team(atoi(argv[2]));
	return 0;
}
