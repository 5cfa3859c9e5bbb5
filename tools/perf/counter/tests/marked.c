// SPDX-License-Identifier: GPL-2.0
/*
 * Named regions of known size. A unit of work is TURNS branches and PAGES faults.
 *
 *	marked regions UNITS	regions of each shape; "sized" has so many units
 *	marked unended 0	a begin that has no end
 *	marked names N		N regions with names of their own
 *	marked sleep MS		sleep for so long in a region, and again outside it
 *	marked cost 0		print the instructions of two marks that nobody watches
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <perf_counter/perf_counter.h>

#define TURNS		100000
#define PAGES		100
#define PAGE_BYTES	4096

static pthread_barrier_t both;

static void *work(void *unused)
{
	char *pages = mmap(NULL, PAGES * PAGE_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned long left = TURNS;

	for (int i = 0; i < PAGES; i++)
		__atomic_store_n(&pages[i * PAGE_BYTES], 1, __ATOMIC_RELAXED);
	munmap(pages, PAGES * PAGE_BYTES);
	asm volatile("1: dec %0; jnz 1b" : "+r" (left) : : "cc");
	return unused;
}

static void mark_work(const char *name, int units)
{
	perf_counter_mark_begin(name);
	while (units--)
		work(NULL);
	perf_counter_mark_end(name);
}

/* Each is within its region for all of the other's work. */
static void *side_by_side(void *name)
{
	perf_counter_mark_begin(name);
	pthread_barrier_wait(&both);
	work(NULL);
	pthread_barrier_wait(&both);
	perf_counter_mark_end(name);
	return NULL;
}

static void mark_regions(int units)
{
	pthread_t left, right;

	mark_work("sized", units);
	for (int i = 0; i < 3; i++) {
		perf_counter_mark_begin("empty");
		perf_counter_mark_end("empty");
	}

	perf_counter_mark_begin("outer");
	mark_work("inner, \"quoted\" \xff", 1);
	mark_work("outer", 1);
	perf_counter_mark_end("outer");

	perf_counter_mark_begin("joined");
	pthread_create(&left, NULL, work, NULL);
	pthread_join(left, NULL);
	perf_counter_mark_end("joined");

	pthread_barrier_init(&both, NULL, 2);
	pthread_create(&left, NULL, side_by_side, "left");
	pthread_create(&right, NULL, side_by_side, "right");
	pthread_join(left, NULL);
	pthread_join(right, NULL);

	if (!fork()) {
		mark_work("child", 1);
		_exit(0);
	}
	wait(NULL);
}

static void mark_sleep(int ms)
{
	perf_counter_mark_begin("asleep");
	usleep(ms * 1000);
	perf_counter_mark_end("asleep");
	usleep(ms * 1000);
}

static void print_cost(void)
{
	struct perf_counter_group *group = perf_counter_group_open("instructions:u", NULL);
	struct perf_counter_region region;
	struct perf_counter_values values;

	mark_work("first", 0);
	perf_counter_region_begin(&region, group);
	perf_counter_mark_begin("idle");
	perf_counter_mark_end("idle");
	perf_counter_region_end(&region);
	if (perf_counter_region_values(&region, PERF_COUNTER_NET, &values))
		errx(1, "cannot count");
	printf("%llu\n", values.count[0]);
}

int main(int argc, char **argv)
{
	char name[16];

	if (argc < 3)
		errx(1, "which marks?");
	if (argv[1][0] == 'r')
		mark_regions(atoi(argv[2]));
	else if (argv[1][0] == 'u')
		perf_counter_mark_begin("unended");
	else if (argv[1][0] == 's')
		mark_sleep(atoi(argv[2]));
	else if (argv[1][0] == 'c')
		print_cost();
	for (int i = 0; argv[1][0] == 'n' && i < atoi(argv[2]); i++) {
		sprintf(name, "%d", i);
		mark_work(name, 0);
	}
	return 0;
}
