// SPDX-License-Identifier: GPL-2.0
/*
 * A program before and after a change. Bit n of SLOWER makes the nth of changes[]
 * slower. Its argument names the one to run; with none, all run. With a second
 * argument, it prints the nanoseconds that they took.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/wait.h>

#define TABLE_LINES	(1 << 16)	/* four times the second-level cache */
#ifndef ROUNDS
#define ROUNDS		100000
#endif

#define __apart		__attribute__((__noipa__))

/* The code is the same in every build, so that nothing else moves. */
int slower __attribute__((__section__(".data"))) = SLOWER;
static char table[TABLE_LINES][64];

static __apart void fill(void *memory, size_t size)
{
	memset(memory, 1, size);
}

static __apart void spin(long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

/* 2 * ROUNDS more instructions, in spin() */
static __apart void longer(int slow)
{
	spin(ROUNDS + slow * ROUNDS);
}

static __apart void scattered(int slow)
{
	char sum = 0;

	fill(table, sizeof(table));
	for (long i = 0; i < 4 * ROUNDS; i++)
		sum += table[i * slow * 1031 % TABLE_LINES][0];
	table[0][0] = sum;
}

static __apart void erratic(int slow)
{
	unsigned long bits = 1;

	for (int i = 0; i < ROUNDS; i++) {
		bits = bits * 6364136223846793005 + 1;
		asm volatile("test %0, %0; jz 1f; jmp 2f; 1: jmp 2f; 2:"
			     : : "r"(bits >> 63 & slow));
	}
}

static __apart void cleared(int slow)
{
	for (int i = 0; i < ROUNDS / 10; i++) {
		long size = 64 + slow * 4096;
		void *to = table;

		asm volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
	}
}

static __apart void vectorised(int slow)
{
	long rounds = ROUNDS + slow * ROUNDS;

	if (__builtin_cpu_supports("avx2"))
		asm volatile("1: vpaddd %%ymm0, %%ymm0, %%ymm0; dec %0; jnz 1b; vzeroupper"
			     : "+r"(rounds) : : "xmm0");
}

static __apart void divided(int slow)
{
	unsigned long value = -1;

	for (int i = 0; i < ROUNDS; i++) {
		value = slow ? value / slow : value >> slow;
		asm volatile("" : "+r"(value), "+r"(slow));
	}
}

/* The same instructions, in two chains or in one */
static __apart void chained(int slow)
{
	long rounds = ROUNDS, a = 1, b = 1;

	if (slow)
		asm volatile("1: imul %1, %1; imul %1, %1; dec %0; jnz 1b" : "+r"(rounds), "+r"(a));
	else
		asm volatile("1: imul %1, %1; imul %2, %2; dec %0; jnz 1b"
			     : "+r"(rounds), "+r"(a), "+r"(b));
}

/* The same bytes, in calls of 32 or of 6,400 */
static __apart void unbuffered(int slow)
{
	int fd = open("/dev/null", O_WRONLY), size = slow ? 32 : 6400;

	for (int done = 0; done < ROUNDS / 100000 * 6400; done += size)
		if (write(fd, table, size) != size)
			abort();
}

static __apart void sleepy(int slow)
{
	if (slow)
		usleep(50000);
}

static void *count(void *counter)
{
	for (int i = 0; i < ROUNDS / 2; i++)
		__atomic_add_fetch((long *)counter, 1, __ATOMIC_SEQ_CST);
	return NULL;
}

static void count_twice(int distance, int in_turn)
{
	static _Alignas(64) long counters[16];
	pthread_t first, second;

	pthread_create(&first, NULL, count, counters);
	if (in_turn)
		pthread_join(first, NULL);
	pthread_create(&second, NULL, count, counters + distance);
	pthread_join(second, NULL);
	if (!in_turn)
		pthread_join(first, NULL);
}

static __apart void serial(int slow)
{
	count_twice(8, slow);
}

static __apart void sharing(int slow)
{
	count_twice(slow ? 1 : 8, 0);
}

/* Two children, at once or in turn, that each add 2 MiB to their parent's 1 MiB */
static __apart void crowded(int slow)
{
	fill(table, 1 << 20);
	for (int i = 0; i < 2; i++) {
		if (!fork()) {
			fill(malloc(2 << 20), 2 << 20);
			usleep(1000);
			_exit(0);
		}
		if (!slow)
			wait(NULL);
	}
	while (wait(NULL) > 0)
		continue;
}

static const struct {
	const char *name;
	void (*run)(int slow);
} changes[] = {
	{ "longer", longer },
	{ "scattered", scattered },
	{ "erratic", erratic },
	{ "cleared", cleared },
	{ "vectorised", vectorised },
	{ "divided", divided },
	{ "chained", chained },
	{ "unbuffered", unbuffered },
	{ "sleepy", sleepy },
	{ "serial", serial },
	{ "sharing", sharing },
	{ "crowded", crowded },
	{}
};

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char **argv)
{
	long start = now_ns();

	for (int i = 0; changes[i].name; i++)
		if (argc < 2 || !strcmp(argv[1], changes[i].name))
			changes[i].run(slower >> i & 1);
	if (argc > 2)
		printf("%ld\n", now_ns() - start);
	return 0;
}
