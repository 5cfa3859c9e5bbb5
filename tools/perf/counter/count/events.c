// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "count/events.h"
#include "util/util.h"

struct perf_counter_event *events_append(struct event_list *events,
					 const struct perf_counter_event *event,
					 const struct cgroup *cgroup)
{
	events->cgroups = grow_array(events->cgroups, events->nr, sizeof(cgroup));
	events->cgroups[events->nr] = cgroup;
	events->at = grow_array(events->at, events->nr, sizeof(*event));
	events->at[events->nr] = *event;
	return &events->at[events->nr++];
}

void events_replace(struct event_list *events, const struct event_list *other)
{
	free(events->at);
	free(events->cgroups);
	*events = *other;
}

void events_add(struct event_list *events, const char *names)
{
	struct perf_counter_event *parsed;
	struct perf_counter_error error;
	int nr = perf_counter_parse(names, &parsed, &error);
	size_t first = events->nr;

	if (nr < 0)
		die("%s", error.message);
	for (int i = 0; i < nr; i++)
		note_if_on_some_cores(events_append(events, &parsed[i], events->cgroup_of_new));
	free(parsed);

	for (size_t end; first < events->nr; first = end) {
		end = events_group_end(events, first);
		if (end - first > PERF_COUNTER_MAX_MEMBERS)
			die("the group of %s has %zu events; split it into groups of at most %d",
			    events->at[first].name, end - first, PERF_COUNTER_MAX_MEMBERS);
	}
}

size_t events_group_end(const struct event_list *events, size_t member)
{
	while (++member < events->nr && events->at[member].flags & PERF_COUNTER_MEMBER)
		;
	return member;
}

bool events_on_one_kind(const struct event_list *events, size_t member)
{
	const struct perf_counter_event *event = &events->at[events_group_end(events, member) - 1];

	while (!(event->flags & PERF_COUNTER_SOME_CORES) && event->flags & PERF_COUNTER_MEMBER)
		event--;
	return event->flags & PERF_COUNTER_SOME_CORES;
}

unsigned int core_kinds_of(const struct perf_counter_event *event)
{
	unsigned int kinds = 0;

	for (unsigned int kind = 0; perf_counter_core_kind(kind); kind++) {
		struct perf_counter_event copy = *event;

		kinds |= !perf_counter_event_confine(&copy, kind) << kind;
	}
	return kinds;
}

void note_if_on_some_cores(const struct perf_counter_event *event)
{
	const char *names[3] = {};
	unsigned int nr = 0;

	if (!(event->flags & PERF_COUNTER_SOME_CORES))
		return;
	for (unsigned int kind = 0; perf_counter_core_kind(kind); kind++)
		if (core_kinds_of(event) & 1U << kind)
			names[nr++] = perf_counter_core_kind(kind);
	if (nr && strncasecmp(event->name, names[0], strlen(names[0])))
		note("%s counts only on the cores that have it: %s%s%s", event->name, names[0],
		     nr > 1 ? " and " : "", names[1] ?: "");
}

/* "instructions:u" becomes "cpu_core/instructions/:u", which parses as this event. */
static void confine(struct perf_counter_event *event, unsigned int kind)
{
	const char *pmu = perf_counter_core_kind(kind), *name = event->name;
	int base = strcspn(name, ":");
	char *confined;

	if (!strncasecmp(name, "cpu/", 4))
		confined = xasprintf("%s/%s", pmu, name + 4);
	else
		confined = xasprintf("%s/%.*s/%s", pmu, base, name, name + base);
	snprintf(event->name, sizeof(event->name), "%s", confined);
	free(confined);
	perf_counter_event_confine(event, kind);
}

void events_split_by_core(struct event_list *events)
{
	struct event_list split = {
		.has_cgroups = events->has_cgroups, .cgroup_of_new = events->cgroup_of_new,
	};

	if (!perf_counter_core_kind(0))
		die("--per-core-type is for a hybrid CPU, and this has one kind of core");
	for (size_t first = 0, end; first < events->nr; first = end) {
		unsigned int kinds = 0;

		end = events_group_end(events, first);
		for (size_t i = first; i < end && !events_on_one_kind(events, first); i++)
			kinds |= core_kinds_of(&events->at[i]);

		for (size_t i = first; i < end && !kinds; i++)
			events_append(&split, &events->at[i], events->cgroups[i]);
		for (unsigned int kind = 0; kinds >> kind; kind++)
			for (size_t i = first; i < end; i++)
				confine(events_append(&split, &events->at[i], events->cgroups[i]),
					kind);
	}
	events_replace(events, &split);
}

void events_choose_mode(struct event_list *events, bool user, bool rename)
{
	for (size_t i = 0; i < events->nr; i++) {
		struct perf_counter_event *event = &events->at[i];
		size_t length = strlen(event->name);

		if (!(event->flags & PERF_COUNTER_ANY_MODE) ||
		    event->flags & (PERF_COUNTER_TOOL | PERF_COUNTER_UNCORE))
			continue;
		event->flags &= ~PERF_COUNTER_ANY_MODE;
		event->hw.exclude_kernel = user;
		event->hw.exclude_user = !user;
		if (!rename)
			continue;
		snprintf(event->name + length, sizeof(event->name) - length, ":%c",
			 user ? 'u' : 'k');
		/* It has to count what the new name would, and ":k" includes guests. */
		if (!user && event->flags & PERF_COUNTER_HOST_BY_DEFAULT)
			event->hw.exclude_guest = 0;
	}
}
