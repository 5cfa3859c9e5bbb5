// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Arithmetic on readings. */
#include <sys/param.h>

#include "internal.h"

static unsigned int members(const struct perf_counter_values *values)
{
	return MIN(values->nr, PERF_COUNTER_MAX_MEMBERS);
}

void perf_counter_values_subtract(struct perf_counter_values *values,
				  const struct perf_counter_values *earlier)
{
	values->time_enabled -= earlier->time_enabled;
	values->time_running -= earlier->time_running;
	for (unsigned int i = 0; i < members(values); i++)
		values->count[i] -= earlier->count[i];
}

int perf_counter_values_scale(struct perf_counter_values *values)
{
	if (values->time_running >= values->time_enabled)
		return 0;
	if (!values->time_running)
		return -ENODATA;

	for (unsigned int i = 0; i < members(values); i++) {
		long double scaled = (long double)values->count[i] * values->time_enabled /
				     values->time_running + 0.5L;

		values->count[i] = scaled < 0x1p64L ? (__u64)scaled : ~0ULL;
	}
	return 0;
}
