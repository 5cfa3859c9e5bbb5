// SPDX-License-Identifier: GPL-2.0
/*
 * Work of known size. A turn is two instructions, and a number costs the same
 * to parse as any other of as many digits.
 *
 *	work loop TURNS		run the loop
 *	work region TURNS	run it three times, with prctl around the second
 *	work threads TURNS	start 4 threads; say so; after a byte of input, each runs it
 *	work grow TURNS		the same, but keep starting threads until that byte; say how many
 *	work passenger TURNS	under "work mover": have that move us while we run it
 *	work store TURNS	store so many times to WATCHED, and load from it as often
 *	work mover COMMAND...	run the command, and move the "work passenger" within it
 */
#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define COUNTERS_DISABLE	31
#define COUNTERS_ENABLE		32
#define THREADS			4
#define MAX_THREADS		200
#define MOVER_FD		9

static unsigned long turns;
static pthread_barrier_t start;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

static void spin(void)
{
	unsigned long left = turns;

	asm volatile("1: dec %0; jnz 1b" : "+r" (left) : : "cc");
}

static void *spin_when_told(void *unused)
{
	pthread_barrier_wait(&start);
	spin();
	return unused;
}

static void run_threads(void)
{
	pthread_t threads[THREADS];
	char byte;

	pthread_barrier_init(&start, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, spin_when_told, NULL);
	if (write(STDOUT_FILENO, "ready\n", 6) < 0 || read(STDIN_FILENO, &byte, 1) < 0)
		err(1, "cannot talk to the test");
	pthread_barrier_wait(&start);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void *spin_when_unlocked(void *unused)
{
	pthread_rwlock_rdlock(&gate);
	spin();
	return unused;
}

/* Not in the first thread, which an attach would reach first. */
static void *grow(void *unused)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	static pthread_t threads[MAX_THREADS];
	int nr = 0;

	while (!poll(&input, 1, nr < MAX_THREADS ? 10 : -1))
		nr += !pthread_create(&threads[nr], NULL, spin_when_unlocked, NULL);
	pthread_barrier_wait(&start);
	for (int i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
	dprintf(STDOUT_FILENO, "%d\n", nr);
	return unused;
}

static void run_growing(void)
{
	pthread_t grower;

	pthread_barrier_init(&start, NULL, 2);
	pthread_rwlock_wrlock(&gate);
	pthread_create(&grower, NULL, grow, NULL);
	dprintf(STDOUT_FILENO, "ready\n");
	pthread_barrier_wait(&start);
	pthread_rwlock_unlock(&gate);
	pthread_join(grower, NULL);
}

static int move(pid_t pid, int step)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(step % sysconf(_SC_NPROCESSORS_ONLN), &set);
	return sched_setaffinity(pid, sizeof(set), &set);
}

/* It waits to be moved a few times, so that this does not depend on speed. */
static void run_passenger(void)
{
	pid_t pid = getpid();

	for (int i = 0; i < 4; i++)
		if (write(MOVER_FD, &pid, sizeof(pid)) < 0 || read(MOVER_FD, &pid, sizeof(pid)) < 0)
			err(1, "cannot talk to the mover");
	spin();
}

static int run_mover(char **command)
{
	int ends[2], status, step;
	pid_t child, pid;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(1, "socketpair");
	child = fork();
	if (!child) {
		dup2(ends[1], MOVER_FD);
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	close(ends[1]);

	for (step = 0; step < 4; step++)
		if (read(ends[0], &pid, sizeof(pid)) <= 0 || move(pid, step) ||
		    write(ends[0], &pid, sizeof(pid)) < 0)
			errx(1, "the command did not ask to be moved");
	while (!move(pid, step++))
		usleep(1000);
	return waitpid(child, &status, 0) != child || status;
}

#define WATCHED	((void *)0x10000000)

static void run_stores(void)
{
	int *word = mmap(WATCHED, sizeof(*word), PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (word != WATCHED)
		err(1, "mmap");
	for (unsigned long i = 0; i < turns; i++)
		__atomic_store_n(word, __atomic_load_n(word, __ATOMIC_RELAXED) + 1,
				 __ATOMIC_RELAXED);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(1, "which work?");
	/* By a letter, since strcmp() costs more or less as the stack happens to lie. */
	if (argv[1][0] == 'm')
		return run_mover(argv + 2);

	for (const char *digit = argv[2]; *digit; digit++)
		turns = 10 * turns + *digit - '0';
	switch (argv[1][0]) {
	case 'r':
		spin();
		prctl(COUNTERS_ENABLE, 0, 0, 0, 0);
		spin();
		prctl(COUNTERS_DISABLE, 0, 0, 0, 0);
		spin();
		break;
	case 's':
		run_stores();
		break;
	case 't':
		run_threads();
		break;
	case 'g':
		run_growing();
		break;
	case 'p':
		run_passenger();
		break;
	default:
		spin();
	}
	return 0;
}
