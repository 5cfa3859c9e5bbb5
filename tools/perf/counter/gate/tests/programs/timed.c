// SPDX-License-Identifier: GPL-2.0
/*
 * Two regions, as a harness makes them: one fills a fixed time, and the other has a little
 * work that depends on the first. A test changes the two numbers.
 */
#include <time.h>
#include <perf_counter/mark.h>

#define FIRST	100000

#define SECOND	20000

static __attribute__((noipa)) void first(long turns)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

static __attribute__((noipa)) void second(long turns)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(turns));
}

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int main(void)
{
	for (double end = seconds() + 0.002; seconds() < end;) {
		perf_counter_mark_begin("timed");
		first(FIRST);
		second(SECOND);
		perf_counter_mark_end("timed");
	}
	perf_counter_mark_begin("once");
	first(FIRST + SECOND / 10000);
	perf_counter_mark_end("once");
	return 0;
}
