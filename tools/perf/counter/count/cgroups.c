// SPDX-License-Identifier: GPL-2.0
#include "count/cgroups.h"
#include "util/util.h"

void events_put_in_cgroups(struct event_list *events, const struct cgroup_choice *choice)
{
	cgroup_choice_check(choice, events->at, events->nr);
	for (size_t i = 0; i < events->nr; i++)
		events->cgroups[i] = cgroup_of_event(choice, i);
	if (choice->named.nr == 1)
		events->cgroup_of_new = choice->named.at;
	events->has_cgroups = true;
}

void events_repeat_for_cgroups(struct event_list *events, const char *list)
{
	struct event_list all = { .has_cgroups = true, .per_cgroup = events->nr };
	struct cgroups cgroups = {};

	cgroups_select(&cgroups, list);
	for (size_t cgroup = 0; cgroup < cgroups.nr; cgroup++)
		for (size_t i = 0; i < events->nr; i++)
			events_append(&all, &events->at[i], &cgroups.at[cgroup]);
	events_replace(events, &all);
}

static bool is_tool_cpu_time(const struct perf_counter_event *event)
{
	return is_tool_event(event) &&
	       (event->hw.config & PERF_COUNTER_ID_MASK) != PERF_COUNTER_TOOL_DURATION;
}

void events_check_cgroups(const struct event_list *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		const struct perf_counter_event *event = &events->at[i];

		if (events->cgroups[i] && event->flags & PERF_COUNTER_UNCORE)
			die("%s counts the whole machine, and no cgroup; leave it out",
			    event->name);
		if (events->cgroups[i] && is_tool_cpu_time(event))
			die("%s is not known of a cgroup; use cpu-clock", event->name);
	}
}
