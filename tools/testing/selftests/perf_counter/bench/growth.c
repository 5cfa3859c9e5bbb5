// SPDX-License-Identifier: GPL-2.0
/* The same operations with more and more counters, threads and CPUs. */
#include <pthread.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "bench.h"

#define MAX_RACERS		4
#define FAULTS_PER_WRITER	10000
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

struct race {
	pthread_barrier_t barrier;
	struct racer {
		pid_t pid;
		__u64 start, end;
	} racers[MAX_RACERS];
};

static void run_racer(struct race *race, int nth, void (*step)(int nth), int steps)
{
	struct racer *racer = &race->racers[nth];

	move_to_cpu(nth);
	racer->pid = getpid();
	pthread_barrier_wait(&race->barrier);
	racer->start = __builtin_ia32_rdtsc();
	for (int i = 0; i < steps; i++)
		step(i);
	racer->end = __builtin_ia32_rdtsc();
	pthread_barrier_wait(&race->barrier);
	_exit(EXIT_SUCCESS);
}

/*
 * Return the ticks for each step of @nr processes, one on each CPU. This is
 * a mean, since the cheapest step would be one that met no other.
 */
static long run_race(struct race *race, int nr, void (*step)(int nth), int steps)
{
	__u64 start = ~0ULL, end = 0;
	pthread_barrierattr_t shared;
	int status;

	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&race->barrier, &shared, nr);
	for (int i = 0; i < nr; i++) {
		pid_t pid = fork();

		must(pid);
		if (!pid)
			run_racer(race, i, step, steps);
	}
	while (wait(&status) > 0)
		require(!status, "a process failed");

	for (int i = 0; i < nr; i++) {
		start = MIN(start, race->racers[i].start);
		end = MAX(end, race->racers[i].end);
	}
	/* The emulator's TSC counts the instructions of all CPUs. */
	return (end - start) / steps / (emulated ? nr : 1);
}

/* perf_events cannot map an inherited counter for all CPUs, so it gets a ring on each. */
static void open_rings(enum side side, struct ring *rings, int nr)
{
	const struct setup setup = { side, .scope = INHERITED, .event = PAGE_FAULTS, .period = 1 };
	const size_t bytes = (FAULTS_PER_WRITER + 500) * sizeof(struct sample);

	if (side == OURS)
		rings[0] = map_ring(OURS, open_counter(&setup, 0, -1), 2 * MAX_RACERS * bytes);
	for (int i = 0; side == OURS && i < nr; i++)
		rings[i] = rings[0];
	for (int i = 0; side == PEER && i < nr; i++) {
		move_to_cpu(i);
		rings[i] = map_ring(PEER, open_counter(&setup, 0, -1), NR_SIZES * bytes);
	}
	move_to_cpu(0);
}

static const char *fresh_pages;

static void fault_once(int nth)
{
	touch(fresh_pages + nth * PAGE_BYTES);
}

/* Figure: a page fault, with a sample of IP and TID. */
void grow_writers(void *arg)
{
	int nr_cpus = MIN(nr_usable_cpus(), MAX_RACERS);
	struct race *race = shared_memory(sizeof(*race));
	struct ring rings[MAX_RACERS];
	struct growth *growth = arg;

	fresh_pages = untouched_pages(FAULTS_PER_WRITER);
	open_rings(growth->side, rings, nr_cpus);
	for (int i = 0; i < NR_SIZES && growth->sizes[i] <= nr_cpus; growth->nr_done = ++i) {
		growth->figures[0][i] = run_race(race, growth->sizes[i], fault_once,
						 FAULTS_PER_WRITER);

		for (int n = 0; growth->side != BASELINE && n < growth->sizes[i]; n++) {
			pid_t pid = race->racers[n].pid;
			size_t nr = count_samples(&rings[n], pid, touch, touch_end);

			require(nr == FAULTS_PER_WRITER, "%zu samples of %d faults", nr,
				FAULTS_PER_WRITER);
		}
	}
}

static void fork_once(int nth)
{
	require(fork_and_wait(NULL), "fork %d failed", nth);
}

/* Figure: a fork, exit and wait, by processes that share one inherited counter. */
void grow_forkers(void *arg)
{
	struct race *race = shared_memory(sizeof(*race));
	struct growth *growth = arg;
	struct setup setup = { .side = growth->side, .nr = 1, .scope = INHERITED };
	int nr_cpus = MIN(nr_usable_cpus(), MAX_RACERS);

	add_counters(&counters, &setup);
	for (int i = 0; i < NR_SIZES && growth->sizes[i] <= nr_cpus; growth->nr_done = ++i)
		growth->figures[0][i] = run_race(race, growth->sizes[i], fork_once, FORKS_PER_CPU);
	require_counts(&counters, IN_CHILD, 1);
}
