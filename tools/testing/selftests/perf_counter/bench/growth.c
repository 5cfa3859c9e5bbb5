// SPDX-License-Identifier: GPL-2.0
/* The same operations with more and more counters, threads and CPUs. */
#include <string.h>
#include <sys/param.h>

#include "bench.h"

#define FORKS_PER_CPU		200
#define MAX_ROTATION_LOOPS	10000

static struct counters counters;

static int count_moving(const __u64 *before, int nr)
{
	int moving = 0;

	for (int i = 0; i < nr; i++)
		moving += read_count(counters.fd[i]) > before[i];
	return moving;
}

/* No PMU has room for all of the first @nr, so they all count only if they take turns. */
static void require_turns(int nr)
{
	__u64 before[nr];

	for (int i = 0; i < nr; i++)
		before[i] = read_count(counters.fd[i]);
	for (int loops = 0; count_moving(before, nr) < nr; loops++) {
		require(loops < MAX_ROTATION_LOOPS, "some counters never get a turn");
		run_loop();
	}
}

static __u64 sum_of_counts(void)
{
	__u64 sum = 0;

	for (int i = 0; i < counters.nr; i++)
		sum += read_count(counters.fd[i]);
	return sum;
}

/* Figures: a switch out and back in; an open and a close. */
void grow_counters(void *arg)
{
	struct growth *growth = arg;

	for (int i = 0; i < NR_SIZES; growth->nr_done = ++i) {
		struct setup setup = { .side = growth->side, .nr = growth->sizes[i] };
		struct call call = prepare_call(&setup, 0);
		__u64 before;

		add_counters(&counters, &setup);
		growth->figures[0][i] = cost_of_switch(NULL).ticks;
		if (growth->side == BASELINE)
			continue;
		growth->figures[1][i] = cost_of_open_close(&call).ticks;

		if (!i)
			require_turns(counters.nr);
		before = sum_of_counts();
		run_loop();
		require(sum_of_counts() - before >= 2 * LOOP_TURNS, "the counters do not count");
	}
}

/*
 * The bytes of the kernel's objects that are in use. The areas of thread stacks
 * are left out: vmalloc keeps them, so only the first run would pay for them.
 */
static long slab_bytes(void)
{
	FILE *file = fopen("/proc/slabinfo", "r");
	long total = 0, objects, size;
	char line[512];

	if (!file)
		err(EXIT_FAILURE, "/proc/slabinfo");
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "%*s %ld %*d %ld", &objects, &size) == 2 &&
		    strncmp(line, "vmap_area ", strlen("vmap_area ")))
			total += objects * size;
	fclose(file);
	return total;
}

/* Figures: a fork, exit and wait; a read of the sum; a toggle; the kernel's bytes for a thread. */
void grow_threads(void *arg)
{
	struct growth *growth = arg;
	struct setup setup = { .side = growth->side, .nr = 1, .scope = INHERITED };
	int fd, runs = MIN(nr_runs, 10);
	__u64 count;

	add_counters(&counters, &setup);
	fd = counters.fd[0];
	for (int i = 0; i < NR_SIZES; growth->nr_done = ++i) {
		long bytes, more;

		/* What the forks have freed must be gone. */
		usleep(200000);
		bytes = slab_bytes();
		more = add_sleepers(growth->sizes[i]);
		growth->figures[3][i] = (slab_bytes() - bytes) / more;
		growth->figures[0][i] = cost_of_fork().ticks;
		if (growth->side == BASELINE)
			continue;
		growth->figures[1][i] = CHEAPEST(runs, read(fd, &count, sizeof(count)) > 0).ticks;
		growth->figures[2][i] = CHEAPEST(runs, toggle(fd)).ticks;

		count = read_count(fd);
		require(fork_and_wait(run_loop), "cannot run a child");
		require(read_count(fd) - count >= 2 * LOOP_TURNS, "a child was not counted");
	}
}

/* Where CPUs do run at once this is a mean, since the cheapest fork is one that met no other. */
static void keep_forking(int nth, void *ticks)
{
	__u64 start = __builtin_ia32_rdtsc();

	for (int i = 0; !emulated && i < FORKS_PER_CPU; i++)
		require(fork_and_wait(NULL), "fork %d failed", i);
	((long *)ticks)[nth] = emulated ? cost_of_fork().ticks :
					  (long)(__builtin_ia32_rdtsc() - start) / FORKS_PER_CPU;
}

static long ticks_per_fork(int nr_cpus)
{
	long *ticks = shared_memory(nr_cpus * sizeof(*ticks)), sum = 0;

	run_race(nr_cpus, keep_forking, ticks);
	for (int i = 0; i < nr_cpus; i++)
		sum += ticks[i];
	return sum / nr_cpus;
}

/* Figure: a fork, exit and wait, by processes that share one inherited counter. */
void grow_forkers(void *arg)
{
	struct growth *growth = arg;
	struct setup setup = { .side = growth->side, .nr = 1, .scope = INHERITED };

	add_counters(&counters, &setup);
	for (int i = 0; i < NR_SIZES && growth->sizes[i] <= nr_usable_cpus(); growth->nr_done = ++i)
		growth->figures[0][i] = ticks_per_fork(growth->sizes[i]);
	require_counts(&counters, IN_CHILD, 1);
}
