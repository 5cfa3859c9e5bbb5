// SPDX-License-Identifier: GPL-2.0
/* Work of known size. The first argument chooses its shape, and the file "units" its amount. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <perf_counter/mark.h>

#define TURNS		50000
#define TABLE_WORDS	4096

static long units;
static volatile long table[TABLE_WORDS];

/* Each is 100,000 instructions. */
static __attribute__((__noipa__)) void spin(long count)
{
	long left = count * TURNS;

	asm volatile("1: dec %0; jnz 1b" : "+r"(left));
}

static __attribute__((__noipa__)) void walk(long words)
{
	while (words--)
		(void)table[words];
}

static __attribute__((__noipa__)) void clear_little(char *bytes)
{
	explicit_bzero(bytes, 1 << 20);
	asm volatile("");
}

static __attribute__((__noipa__)) void clear_more(char *bytes)
{
	for (long i = 0; i < units; i++)
		explicit_bzero(bytes, 1 << 18);
}

/* Only the first region and clear_more() depend on the units. */
static void neighbours(void)
{
	char *bytes = malloc(1 << 20);

	memset((void *)table, 1, sizeof(table));
	for (int i = 0; i < 3; i++) {
		perf_counter_mark_begin("first");
		walk(units > 1 ? 1 : TABLE_WORDS);
		perf_counter_mark_end("first");
		perf_counter_mark_begin("second");
		walk(TABLE_WORDS);
		perf_counter_mark_end("second");
	}
	perf_counter_mark_begin("library");
	clear_little(bytes);
	clear_more(bytes);
	perf_counter_mark_end("library");
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

/* Both read the clock as they go, and add a line to a file. Only one lets the clock decide. */
static void watch_clock(int obeys)
{
	double end = seconds() + 0.002;

	for (int i = 0; obeys ? seconds() < end : seconds() && i < 160; i++)
		spin(units);
	fputs("ran\n", fopen("runs", "a"));
}

static void compile(void)
{
	/* dec %rdi; jnz to that; ret */
	static const char loop[] = "\x48\xff\xcf\x75\xfb\xc3";
	char path[32], *code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	sprintf(path, "/tmp/perf-%d.map", getpid());
	fprintf(fopen(path, "w"), "%lx %zx compiled loop\n", (unsigned long)code, sizeof(loop));
	((void (*)(long))memcpy(code, loop, sizeof(loop)))(units * TURNS);
}

int main(int argc, char **argv)
{
	FILE *file = fopen("units", "r");

	if (argc != 2 || !file || fscanf(file, "%ld", &units) != 1)
		return 2;
	if (!strcmp(argv[1], "neighbours"))
		neighbours();
	else if (!strcmp(argv[1], "compile"))
		compile();
	else
		watch_clock(!strcmp(argv[1], "fill"));
	return 0;
}
