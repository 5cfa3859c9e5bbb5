// SPDX-License-Identifier: GPL-2.0
#include <perf_counter/pmu.h>
#include <stdlib.h>

#include "record/event_set.h"
#include "util/util.h"

void event_set_add(struct event_set *set, const struct perf_counter_event *event, size_t index)
{
	set->list = grow_array(set->list, set->nr, sizeof(*event));
	set->list[set->nr] = *event;
	set->list[set->nr++].hw.id = our_event_id(index);
}

const struct perf_counter_event *event_set_wall_clock(const struct event_set *set)
{
	for (size_t i = 0; i < set->nr; i++) {
		if (counts_wall_time(&set->list[i]))
			return &set->list[i];
	}
	return NULL;
}

/* Whether it is a breakpoint, or a tracepoint or software event that was named by its PMU. */
static bool is_raised_by_kernel(const struct perf_counter_event *event)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };

	return event->flags & PERF_COUNTER_VIA_PERF_EVENTS &&
	       perf_counter_event_attr(event, 0, &attr, NULL) > 0 &&
	       (attr.type == PERF_TYPE_BREAKPOINT || attr.type == PERF_TYPE_TRACEPOINT ||
		attr.type == PERF_TYPE_SOFTWARE);
}

/* Those of hardware events are prime, so as not to keep step with a loop. */
static uint64_t default_period(const struct perf_counter_event *event)
{
	uint64_t config = event->hw.config, type = config >> PERF_COUNTER_TYPE_SHIFT;

	if (event->flags & PERF_COUNTER_NANOSECONDS)
		return 1000000;
	if (type == PERF_COUNTER_TYPE_SOFTWARE || type == PERF_COUNTER_TYPE_TRACEPOINT ||
	    is_raised_by_kernel(event))
		return 1;

	switch (config) {
	case PERF_COUNTER_HW_CACHE_REFERENCES:
	case PERF_COUNTER_HW_CACHE_MISSES:
	case PERF_COUNTER_HW_BRANCH_MISSES:
		return 10007;
	case PERF_COUNTER_HW_CPU_CYCLES:
	case PERF_COUNTER_HW_REF_CYCLES:
	case PERF_COUNTER_HW_INSTRUCTIONS:
		return 1000003;
	default:
		return 100003;
	}
}

static void configure(struct perf_counter_event *event, const struct sampling_options *options)
{
	struct perf_counter_hw_event *hw = &event->hw;

	hw->freq = options->frequency && !(event->flags & PERF_COUNTER_NANOSECONDS);
	if (!options->frequency)
		hw->irq_period = options->period ?: default_period(event);
	else
		hw->irq_period = hw->freq ? options->frequency : NSEC_PER_SEC / options->frequency;

	hw->record_type = OUR_RECORD_TYPE;
	if (options->call_graph)
		hw->record_type |= PERF_COUNTER_RECORD_CALLCHAIN;
	if (options->call_graph == CALL_GRAPH_DWARF)
		hw->record_type |= PERF_COUNTER_RECORD_USER_STACK;
	target_configure(&options->target, hw, leads_group(event));
}

void event_set_configure(struct event_set *set, const struct sampling_options *options)
{
	for (size_t i = 0; i < set->nr; i++) {
		configure(&set->list[i], options);
		set->list[i].hw.record_type |= set->has_cgroups ? PERF_COUNTER_RECORD_CGROUP : 0;
	}
	set->list->hw.track = set->tracks;
	set->list->hw.build_id = set->tracks;
}

void event_set_free(struct event_set *set)
{
	free(set->list);
	*set = (struct event_set){};
}
