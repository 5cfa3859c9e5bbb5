// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Reading a group, in the cheapest way that is valid. */
#include "group/counters.h"
#include "group/page.h"
#include "group/perf_pages.h"
#include "group/state.h"

static bool has_perf_pages(const struct perf_counter_group *group)
{
	return group->__owner == this_thread() && state_of(group)->pages[0];
}

static __attribute__((__noinline__))
int read_otherwise(const struct perf_counter_group *group, struct perf_counter_values *values)
{
	const struct group_state *state = state_of(group);
	int result = 0;

	if (!has_perf_pages(group) || !libpc_perf_pages_read(state, values))
		result = read_counters(state, values);
	if (unlikely(state->base.nr) && !result)
		perf_counter_values_subtract(values, &state->base);
	return result;
}

int perf_counter_group_read(const struct perf_counter_group *group,
			    struct perf_counter_values *values)
{
	return likely(read_page(group, values)) ? 0 : read_otherwise(group, values);
}

int __perf_counter_read(const struct perf_counter_group *group, __u64 *count)
{
	struct perf_counter_values values;
	int result;

	if (read_page_leader(group, count))
		return 0;
	if (has_perf_pages(group) && libpc_perf_pages_read_leader(state_of(group), count)) {
		*count -= state_of(group)->base.count[0];
		return 0;
	}
	result = read_otherwise(group, &values);
	*count = result ? 0 : values.count[0];
	return result;
}
