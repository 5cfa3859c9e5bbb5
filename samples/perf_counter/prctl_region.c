// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Mark the region that "perf-counter stat -D -1" counts. No library is needed. */
#include <sys/prctl.h>

#ifndef PR_TASK_PERF_COUNTERS_DISABLE
#define PR_TASK_PERF_COUNTERS_DISABLE	31
#define PR_TASK_PERF_COUNTERS_ENABLE	32
#endif

static void work(int turns)
{
#pragma GCC unroll 1
	for (int i = 0; i < turns; i++)
		asm volatile("");
}

int main(void)
{
	work(5000000);

	prctl(PR_TASK_PERF_COUNTERS_ENABLE, 0, 0, 0, 0);
	work(1000000);
	prctl(PR_TASK_PERF_COUNTERS_DISABLE, 0, 0, 0, 0);

	work(5000000);
	return 0;
}
