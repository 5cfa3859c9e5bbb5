// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Measure a region of this program, less the cost of measuring it. */
#include <err.h>
#include <stdio.h>
#include <perf_counter/perf_counter.h>

int main(void)
{
	struct perf_counter_region region;
	struct perf_counter_values values;
	struct perf_counter_group *group;
	struct perf_counter_error error;
	int result;

	group = perf_counter_group_open("instructions:u, branches:u, page-faults", &error);
	if (!group)
		errx(1, "%s", error.message);

	perf_counter_region_begin(&region, group);
#pragma GCC unroll 1
	for (int i = 0; i < 1000000; i++)
		asm volatile("");
	perf_counter_region_end(&region);

	result = perf_counter_region_values(&region, PERF_COUNTER_NET, &values);
	if (result)
		errx(1, "%s", perf_counter_strerror(result));
	for (unsigned int i = 0; i < values.nr; i++)
		printf("%10llu %s\n", values.count[i], perf_counter_group_event(group, i)->name);

	perf_counter_group_close(group);
	return 0;
}
