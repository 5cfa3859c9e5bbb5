// SPDX-License-Identifier: GPL-2.0
/*
 * From an event to an event select, which has the same form on Intel and AMD.
 */
#include <linux/nospec.h>

#include "events.h"

static u64 generic_code(const struct x86_events *events, unsigned long id)
{
	const struct x86_cache_event *row;

	if (id < PERF_COUNTER_HW_MAX)
		return events->generic[array_index_nospec(id, PERF_COUNTER_HW_MAX)];

	for (row = events->cache; row->id; row++)
		if (row->id == (id & ~PERF_COUNTER_CACHE_RESULT_MISS))
			return id == row->id ? row->accesses : row->misses;
	return 0;
}

/* Find the code for @config, which is raw or an id that the core knows. */
enum perf_counter_reason x86_event_code(const struct x86_events *events, u64 config, u64 *code)
{
	if (config & PERF_COUNTER_RAW_FLAG) {
		*code = config & ~PERF_COUNTER_RAW_FLAG;
		return *code & ~events->raw_bits ? PERF_COUNTER_REASON_RAW_RESERVED : 0;
	}

	/* A hypervisor may hide a field that the model has. */
	*code = generic_code(events, config);
	return *code && !(*code & ~events->raw_bits) ? 0 : PERF_COUNTER_REASON_NOT_ON_THIS_CPU;
}

/* Even a counter without a period interrupts, so that the core can widen it. */
u64 x86_event_select(const struct perf_counter_hw_event *event, u64 code)
{
	return code | EVSEL_ENABLE | EVSEL_INTERRUPT | (event->exclude_user ? 0 : EVSEL_USER) |
	       (event->exclude_kernel ? 0 : EVSEL_KERNEL) |
	       (event->exclude_host ? EVSEL_GUEST_ONLY : 0) |
	       (event->exclude_guest ? EVSEL_HOST_ONLY : 0);
}
