// SPDX-License-Identifier: GPL-2.0
/* The same operations with more and more counters, threads and CPUs. */
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "bench.h"

#define MAX_WRITERS		4
#define FAULTS_PER_WRITER	10000
#define SLEEPER_STACK		512
#define SLEEPER_FLAGS		(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD)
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
		__u64 before;

		add_counters(&counters, &setup, INSTRUCTIONS());
		growth->figures[0][i] = cost_of_switch().ticks;
		if (growth->side == BASELINE)
			continue;
		growth->figures[1][i] = cost_of_open_close(growth->side).ticks;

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

static int nr_sleepers;

/* It has no thread-local storage, and next to no stack. */
static int sleep_for_ever(void *unused __attribute__((__unused__)))
{
	__atomic_add_fetch(&nr_sleepers, 1, __ATOMIC_RELAXED);
	return syscall(SYS_pause);
}

static void add_sleepers(int total)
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
}

/* Figures: a fork, exit and wait; a read of the sum; the kernel's bytes for a thread. */
void grow_threads(void *arg)
{
	struct growth *growth = arg;
	struct setup setup = { .side = growth->side, .nr = 1 };
	__u64 count;

	add_counters(&counters, &setup, INSTRUCTIONS(.inherit = true));
	for (int i = 0; i < NR_SIZES; growth->nr_done = ++i) {
		int more = growth->sizes[i] - nr_sleepers, fd = counters.fd[0];
		long bytes;

		/* What the forks have freed must be gone. */
		usleep(200000);
		bytes = slab_bytes();
		add_sleepers(growth->sizes[i]);
		growth->figures[2][i] = (slab_bytes() - bytes) / more;
		growth->figures[0][i] = cost_of_fork().ticks;
		if (growth->side == BASELINE)
			continue;
		growth->figures[1][i] = CHEAPEST(MIN(nr_runs, 10),
						 read(fd, &count, sizeof(count)) > 0).ticks;

		count = read_count(fd);
		run_loop_in_child();
		require(read_count(fd) - count >= 2 * LOOP_TURNS, "a child was not counted");
	}
}

struct race {
	pthread_barrier_t barrier;
	struct writer {
		pid_t pid;
		__u64 start, end;
	} writers[MAX_WRITERS];
};

static void write_samples(struct race *race, int nth)
{
	const char *pages = untouched_pages(FAULTS_PER_WRITER);
	struct writer *writer = &race->writers[nth];

	move_to_cpu(nth);
	writer->pid = getpid();
	pthread_barrier_wait(&race->barrier);
	writer->start = __builtin_ia32_rdtsc();
	for (int i = 0; i < FAULTS_PER_WRITER; i++)
		touch(pages + i * PAGE_BYTES);
	writer->end = __builtin_ia32_rdtsc();
	pthread_barrier_wait(&race->barrier);
	_exit(EXIT_SUCCESS);
}

/*
 * Return the ticks for each fault of @nr processes that fault at once. This is
 * a mean, since the cheapest fault would be one that met no other.
 */
static long run_race(struct race *race, int nr)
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
			write_samples(race, i);
	}
	while (wait(&status) > 0)
		require(!status, "a writer failed");

	for (int i = 0; i < nr; i++) {
		start = MIN(start, race->writers[i].start);
		end = MAX(end, race->writers[i].end);
	}
	/* The emulator's TSC counts the instructions of all CPUs. */
	return (end - start) / FAULTS_PER_WRITER / (emulated ? nr : 1);
}

/* perf_events cannot map an inherited counter for all CPUs, so it gets a ring on each. */
static void open_rings(enum side side, struct ring *rings, int nr)
{
	const struct request request = { .config = SW(PAGE_FAULTS), .period = 1, .inherit = true };

	if (side == OURS)
		rings[0] = map_ring(OURS, open_counter(OURS, request, -1, -1),
				    2 * MAX_WRITERS * (FAULTS_PER_WRITER + 500));
	for (int i = 0; side == OURS && i < nr; i++)
		rings[i] = rings[0];
	for (int i = 0; side == PEER && i < nr; i++) {
		move_to_cpu(i);
		rings[i] = map_ring(PEER, open_counter(PEER, request, sched_getcpu(), -1),
				    NR_SIZES * (FAULTS_PER_WRITER + 500));
	}
	move_to_cpu(0);
}

/* Figure: a page fault, with a sample of IP and TID. */
void grow_writers(void *arg)
{
	int nr_cpus = MIN(nr_usable_cpus(), MAX_WRITERS);
	struct race *race = shared_memory(sizeof(*race));
	struct ring rings[MAX_WRITERS];
	struct growth *growth = arg;

	open_rings(growth->side, rings, nr_cpus);
	for (int i = 0; i < NR_SIZES && growth->sizes[i] <= nr_cpus; growth->nr_done = ++i) {
		growth->figures[0][i] = run_race(race, growth->sizes[i]);

		for (int n = 0; growth->side != BASELINE && n < growth->sizes[i]; n++) {
			pid_t pid = race->writers[n].pid;
			size_t nr = count_samples(&rings[n], pid, touch, touch_end);

			require(nr == FAULTS_PER_WRITER, "%zu samples of %d faults", nr,
				FAULTS_PER_WRITER);
		}
	}
}
