// SPDX-License-Identifier: GPL-2.0
/*
 * Programs whose waits are known.
 *
 *	shares ROUNDS MICROSECONDS	computes and naps for 2 and 3 times so long, then awaits a
 *					thread that answers at each multiple of 10 times so long.
 *					It prints the microseconds that each has taken in all
 *	compute MILLISECONDS		computes until so long has passed
 *	deadlock			two threads take two locks in opposite orders
 *	crowd THREADS MILLISECONDS	so many sleep for so long, and are then all woken
 *	abandon THREADS MILLISECONDS	likewise, but the process exits instead
 *	alloca MILLISECONDS		naps in a frame of varying size, full of return addresses
 */
#include <alloca.h>
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define __own_frame	__attribute__((__noipa__))

static int there[2], back[2];
static long unit;
static pthread_barrier_t barrier;
static pthread_mutex_t locks[] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static pthread_t start(void *(*function)(void *))
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 128 << 10);
	if (pthread_create(&thread, &attr, function, NULL))
		errx(1, "cannot create a thread");
	return thread;
}

static void send_byte(const int ends[2])
{
	if (write(ends[1], "", 1) != 1)
		err(1, "write");
}

static void receive_byte(const int ends[2])
{
	char byte;

	if (read(ends[0], &byte, 1) != 1)
		err(1, "read");
}

static __own_frame void compute(long microseconds)
{
	for (long end = now_us() + microseconds; now_us() < end;) {
		for (volatile int i = 0; i < 1000; i++)
			;
	}
}

static __own_frame void nap(long microseconds)
{
	usleep(microseconds);
}

static __own_frame void await_answer(void)
{
	send_byte(there);
	receive_byte(back);
}

static void *answer(void *unused)
{
	pthread_setname_np(pthread_self(), "answerer");
	for (;;) {
		receive_byte(there);
		usleep(10 * unit - now_us() % (10 * unit));
		send_byte(back);
	}
	return unused;
}

/* Return: the time since the last call. */
static long lap(void)
{
	static long last;
	long before = last;

	last = now_us();
	return last - before;
}

static __own_frame void shares(long rounds)
{
	long computed = 0, napped = 0, awaited = 0;

	start(answer);
	lap();
	while (rounds--) {
		compute(2 * unit);
		computed += lap();
		nap(3 * unit);
		napped += lap();
		await_answer();
		awaited += lap();
	}
	printf("%ld %ld %ld\n", computed, napped, awaited);
}

static __own_frame void take_both(int first)
{
	pthread_mutex_lock(&locks[first]);
	pthread_barrier_wait(&barrier);
	pthread_mutex_lock(&locks[!first]);
}

static void *forwards(void *unused)
{
	take_both(0);
	return unused;
}

static void *backwards(void *unused)
{
	take_both(1);
	return unused;
}

static __own_frame void deadlock(void)
{
	pthread_barrier_init(&barrier, NULL, 2);
	start(forwards);
	pthread_join(start(backwards), NULL);
}

static sem_t arrived;

/* Its stack is as large as that of a thread in a real server. */
static void *idler(void *unused)
{
	char frame[16 << 10];

	explicit_bzero(frame, sizeof(frame));
	sem_post(&arrived);
	pthread_barrier_wait(&barrier);
	return unused;
}

static __own_frame void crowd(long nr, long milliseconds, int wakes)
{
	pthread_t *threads = calloc(nr, sizeof(*threads));

	pthread_barrier_init(&barrier, NULL, nr + 1);
	sem_init(&arrived, 0, 0);
	for (long i = 0; i < nr; i++)
		threads[i] = start(idler);
	for (long i = 0; i < nr; i++)
		sem_wait(&arrived);
	nap(1000 * milliseconds);
	if (!wakes)
		exit(0);
	pthread_barrier_wait(&barrier);
	for (long i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
	free(threads);
}

static __own_frame void *decoy(void)
{
	return __builtin_return_address(0);
}

static __own_frame void *in_decoy(void)
{
	return decoy();
}

static __own_frame void varying(long milliseconds, size_t nr_words)
{
	void *volatile *words = alloca(nr_words * sizeof(*words));

	for (size_t i = 0; i < nr_words; i++)
		words[i] = in_decoy();
	usleep(1000 * milliseconds);
}

int main(int argc, char **argv)
{
	long first = argc > 2 ? atol(argv[2]) : 0, second = argc > 3 ? atol(argv[3]) : 0;
	const char *mode = argc > 1 ? argv[1] : "";

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	unit = second;
	if (!strcmp(mode, "shares"))
		shares(first);
	else if (!strcmp(mode, "compute"))
		compute(1000 * first);
	else if (!strcmp(mode, "deadlock"))
		deadlock();
	else if (!strcmp(mode, "crowd") || !strcmp(mode, "abandon"))
		crowd(first, second, *mode == 'c');
	else if (!strcmp(mode, "alloca"))
		varying(first, 64);
	else
		errx(2, "no such mode: '%s'", mode);
	return 0;
}
