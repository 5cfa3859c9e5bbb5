// SPDX-License-Identifier: GPL-2.0
/*
 * Arithmetic on readings, and regions.
 *
 * A region is five readings. The first four enclose three empty regions, and
 * the last two the real one. The least of the three is the cost of measuring:
 * an interrupt or a cold cache can only add to it.
 */
#include <sys/param.h>

#include "internal.h"

#define BEGIN	3
#define END	4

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

void __perf_counter_region_init(struct perf_counter_region *region,
				const struct perf_counter_group *group)
{
	/* This also takes the page faults that writing the readings would. */
	memset(region, 0, sizeof(*region));
	region->__group = group;
	region->__result[END] = -EINVAL;
}

/* It has no branch, so that each of the five readings costs the same. */
void perf_counter_region_end(struct perf_counter_region *region)
{
	unsigned int mark = region->__next;

	_Static_assert(END == 4, "the sum below stops at 4");
	region->__next = mark + 1 - mark / END;
	region->__result[mark] = perf_counter_group_read(region->__group, &region->__mark[mark]);
}

static void subtract_overhead(const struct perf_counter_values *marks,
			      struct perf_counter_values *values)
{
	for (unsigned int i = 0; i < members(values); i++) {
		__u64 least = values->count[i];

		for (unsigned int mark = 0; mark < BEGIN; mark++)
			least = MIN(least, marks[mark + 1].count[i] - marks[mark].count[i]);
		values->count[i] -= least;
	}
}

int perf_counter_region_values(const struct perf_counter_region *region, unsigned int flags,
			       struct perf_counter_values *values)
{
	if (flags & ~(PERF_COUNTER_NET | PERF_COUNTER_SCALED))
		return -EINVAL;
	for (unsigned int mark = 0; mark <= END; mark++)
		if (region->__result[mark])
			return region->__result[mark];

	*values = region->__mark[END];
	perf_counter_values_subtract(values, &region->__mark[BEGIN]);
	if (flags & PERF_COUNTER_NET)
		subtract_overhead(region->__mark, values);
	return flags & PERF_COUNTER_SCALED ? perf_counter_values_scale(values) : 0;
}
