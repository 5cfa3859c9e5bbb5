// SPDX-License-Identifier: GPL-2.0
/*
 * Regions. One is two readings, and a copy of its group's cost of measuring, so
 * that it outlives the group. That cost is the least of a few empty regions: an
 * interrupt or a cold cache can only add to it.
 *
 * The perf_counter_region_begin() of library 1.0, which programs still contain,
 * calls __perf_counter_region_init() and then ends the region four times. Those
 * readings, marks 0 to BEGIN, enclose its empty regions.
 */
#include <sys/param.h>

#include "group/page.h"
#include "group/read.h"
#include "group/state.h"

/* The marks. */
#define OVERHEAD	0
#define LEAST		1	/* while learning; its nr counts the empty regions */
#define BEGIN		3
#define END		4

/* A __next that no region of library 1.0 has. */
#define STARTED		5

#define EMPTY_REGIONS	8

static bool counts_caller(const struct perf_counter_group *group)
{
	return group->__owner == this_thread() || state_of(group)->shared;
}

static __attribute__((__noinline__))
void start_otherwise(struct perf_counter_region *region, const struct perf_counter_group *group)
{
	const struct group_state *state = state_of(group);
	__u64 mask = counts_caller(group) ? ~0ULL : 0;

	for (unsigned int i = 0; i < state->nr; i++)
		region->__mark[OVERHEAD].count[i] = state->overhead[i] & mask;
	region->__result[BEGIN] = libpc_read_otherwise(group, &region->__mark[BEGIN]);
}

void __perf_counter_region_start(struct perf_counter_region *region,
				 const struct perf_counter_group *group)
{
	const struct group_state *state = state_of(group);

	/* Its first and last words take any page faults that the end would. */
	region->__group = group;
	region->__mark[END].count[PERF_COUNTER_MAX_MEMBERS - 1] = 0;
	region->__next = STARTED;
	region->__result[BEGIN] = 0;
	region->__result[END] = -EINVAL;
	for (unsigned int i = 0; i < state->nr; i++)
		region->__mark[OVERHEAD].count[i] = state->overhead[i];
	if (unlikely(!read_page(group, &region->__mark[BEGIN])))
		start_otherwise(region, group);
}

static __attribute__((__noinline__)) void end_otherwise(struct perf_counter_region *region)
{
	region->__result[END] = libpc_read_otherwise(region->__group, &region->__mark[END]);
}

/* It has no branch, so that each of the five readings costs the same. */
static __attribute__((__noinline__)) void take_next_mark(struct perf_counter_region *region)
{
	unsigned int mark = region->__next;

	_Static_assert(END == 4, "the sum below stops at 4");
	region->__next = mark + 1 - mark / END;
	region->__result[mark] = perf_counter_group_read(region->__group, &region->__mark[mark]);
}

void perf_counter_region_end(struct perf_counter_region *region)
{
	if (unlikely(region->__next != STARTED))
		take_next_mark(region);
	else if (likely(read_page(region->__group, &region->__mark[END])))
		region->__result[END] = 0;
	else
		end_otherwise(region);
}

void __perf_counter_region_init(struct perf_counter_region *region,
				const struct perf_counter_group *group)
{
	/* This also takes the page faults that writing the readings would. */
	memset(region, 0, sizeof(*region));
	region->__group = group;
	region->__result[END] = -EINVAL;
}

static __u64 overhead_of(const struct perf_counter_region *region, unsigned int member)
{
	const struct perf_counter_values *marks = region->__mark;
	__u64 least = ~0ULL;

	if (region->__next == STARTED)
		return marks[OVERHEAD].count[member];
	for (unsigned int mark = 0; mark < BEGIN; mark++)
		least = MIN(least, marks[mark + 1].count[member] - marks[mark].count[member]);
	return least;
}

int perf_counter_region_values(const struct perf_counter_region *region, unsigned int flags,
			       struct perf_counter_values *values)
{
	if (flags & ~(PERF_COUNTER_NET | PERF_COUNTER_SCALED))
		return -EINVAL;
	for (unsigned int mark = region->__next == STARTED ? BEGIN : 0; mark <= END; mark++)
		if (region->__result[mark])
			return region->__result[mark];

	*values = region->__mark[END];
	perf_counter_values_subtract(values, &region->__mark[BEGIN]);
	for (unsigned int i = 0; flags & PERF_COUNTER_NET && i < values->nr; i++)
		values->count[i] -= MIN(values->count[i], overhead_of(region, i));
	return flags & PERF_COUNTER_SCALED ? perf_counter_values_scale(values) : 0;
}

/* Take in one empty region. Nonzero asks for another. */
int __perf_counter_region_learn(struct perf_counter_region *region)
{
	struct perf_counter_group *group = (struct perf_counter_group *)region->__group;
	struct perf_counter_values *least = &region->__mark[LEAST], empty;

	/* A group that is off, or waits for its turn, learns at a later region. */
	if (!counts_caller(group) || perf_counter_region_values(region, 0, &empty) ||
	    !(empty.time_running || empty.count[0]) || empty.time_running < empty.time_enabled / 2)
		return 0;

	for (unsigned int i = 0; i < empty.nr; i++)
		least->count[i] = least->nr ? MIN(least->count[i], empty.count[i]) : empty.count[i];
	if (++least->nr < EMPTY_REGIONS)
		return 1;
	memcpy(state_of(group)->overhead, least->count, sizeof(least->count));
	__atomic_store_n(&group->__calibrated, 1, __ATOMIC_RELEASE);
	return 0;
}
