// SPDX-License-Identifier: GPL-2.0
/*
 * A start-up and two named regions, of as many rounds as the file "rounds" says. With none,
 * the first region sleeps and the second is left out.
 */
#include <stdio.h>
#include <unistd.h>
#include <perf_counter/mark.h>

static void spin(long rounds)
{
	if (rounds)
		asm volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

int main(void)
{
	FILE *file = fopen("rounds", "r");
	long start_up, first, second;

	if (!file || fscanf(file, "%ld %ld %ld", &start_up, &first, &second) != 3)
		return 2;
	fclose(file);
	spin(start_up);

	perf_counter_mark_begin("first");
	spin(first);
	if (!first)
		usleep(10000);
	perf_counter_mark_end("first");
	if (!second)
		return 0;

	perf_counter_mark_begin("second | `one`");
	spin(second);
	perf_counter_mark_end("second | `one`");
	return 0;
}
