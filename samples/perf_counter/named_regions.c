// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Two benchmarks in one program, which "perf-counter stat" counts apart. */
#include <perf_counter/mark.h>

static void work(int turns)
{
#pragma GCC unroll 1
	for (int i = 0; i < turns; i++)
		asm volatile("");
}

int main(void)
{
	perf_counter_mark_begin("large");
	work(1000000);
	perf_counter_mark_end("large");

	for (int i = 0; i < 10; i++) {
		perf_counter_mark_begin("small");
		work(1000);
		perf_counter_mark_end("small");
	}
	return 0;
}
