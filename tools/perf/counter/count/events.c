// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "count/events.h"
#include "util/util.h"

static struct perf_counter_event *append(struct event_list *events,
					 const struct perf_counter_event *event)
{
	events->at = grow_array(events->at, events->nr, sizeof(*event));
	events->at[events->nr] = *event;
	return &events->at[events->nr++];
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
		append(events, &parsed[i]);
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

	while (!event->hw.core_type && event->flags & PERF_COUNTER_MEMBER)
		event--;
	return event->hw.core_type;
}

const char *core_type_name(enum perf_counter_core_type type)
{
	if (type == PERF_COUNTER_CORE_ANY)
		return "cpu";
	return type == PERF_COUNTER_CORE_PERFORMANCE ? "cpu_core" : "cpu_atom";
}

static bool is_hardware(const struct perf_counter_event *event)
{
	return event->hw.config & PERF_COUNTER_RAW_FLAG ||
	       event->hw.config >> PERF_COUNTER_TYPE_SHIFT == PERF_COUNTER_TYPE_HARDWARE;
}

/* "instructions:u" becomes "cpu_core/instructions/:u", which parses as this event. */
static void confine(struct perf_counter_event *event, enum perf_counter_core_type type)
{
	const char *kind = core_type_name(type), *name = event->name;
	int base = strcspn(name, ":");
	char *confined;

	if (!strncasecmp(name, "cpu/", 4))
		confined = xasprintf("%s/%s", kind, name + 4);
	else
		confined = xasprintf("%s/%.*s/%s", kind, base, name, name + base);
	snprintf(event->name, sizeof(event->name), "%s", confined);
	free(confined);
	if (is_hardware(event))
		event->hw.core_type = type;
}

void events_split_by_core(struct event_list *events)
{
	struct event_list split = {};

	for (size_t first = 0, end; first < events->nr; first = end) {
		bool splits = false;

		end = events_group_end(events, first);
		for (size_t i = first; i < end; i++)
			splits |= is_hardware(&events->at[i]);
		splits &= !events_on_one_kind(events, first);

		for (size_t i = first; i < end && !splits; i++)
			append(&split, &events->at[i]);
		for (size_t i = first; i < end && splits; i++)
			confine(append(&split, &events->at[i]), PERF_COUNTER_CORE_PERFORMANCE);
		for (size_t i = first; i < end && splits; i++)
			confine(append(&split, &events->at[i]), PERF_COUNTER_CORE_EFFICIENCY);
	}
	free(events->at);
	*events = split;
}
