// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <perf_counter/backend.h>

#include "count/reasons.h"
#include "util/util.h"

#define WATCHDOG	"/proc/sys/kernel/nmi_watchdog"
#define BEHIND_WATCHDOG	\
	"its group never had a turn on the PMU, where the NMI watchdog holds a counter; split the group, measure for longer, or set kernel.nmi_watchdog to 0"

void say_who_counts(const struct results *results)
{
	for (size_t i = 0; i < events_block_size(results->events); i++) {
		const struct perf_counter_event *event = &results->events->at[i];

		if (is_tool_event(event))
			note("%s: taken by stat itself", event->name);
		else if (!results->unsupported[i])
			note("%s: counted by %s", event->name,
			     perf_counter_backend_name(perf_counter_event_backend(event, NULL)));
	}
}

bool watchdog_is_on(void)
{
	char *text = read_line(WATCHDOG);
	bool on = text && atoi(text);

	free(text);
	return on;
}

static const char *why_never_enabled(const struct perf_counter_event *event)
{
	if (is_tool_event(event) ||
	    perf_counter_event_backend(event, NULL) == PERF_COUNTER_BACKEND_PERF_EVENTS)
		return "it was never enabled, and no prctl can do that; try --control";
	return "it was never enabled; shorten -D or, after -D -1, use a prctl or --control";
}

static const char *why_no_turn(void)
{
	if (watchdog_is_on())
		return BEHIND_WATCHDOG;
	return perf_counter_strerror(-ENODATA);
}

/* Whether it was enabled, and was on the PMU of none of the threads or CPUs. */
static bool never_ran(const struct results *results, size_t event)
{
	bool enabled = false;

	for (size_t i = 0; i < results->nr_sheets; i++) {
		if (results->sheets[i].results[event].running)
			return false;
		enabled |= results->sheets[i].results[event].enabled;
	}
	return enabled;
}

static const char *reason_for(const struct results *results, size_t index)
{
	const struct perf_counter_event *event = &results->events->at[index];
	enum outcome worst = COUNTED;

	for (size_t i = 0; i < results->nr_sheets; i++)
		if (results->sheets[i].results[index].outcome > worst)
			worst = results->sheets[i].results[index].outcome;

	switch (worst) {
	case NEVER_ENABLED:
		return why_never_enabled(event);
	case NO_TURN:
		return why_no_turn();
	case GONE:
		return "its thread or process ended, and /proc forgot its times; use task-clock";
	case ERROR_STATE:
		return perf_counter_strerror(-ENOSPC);
	default:
		break;
	}
	if (events_on_one_kind(results->events, index) && never_ran(results, index))
		return "nothing ran on its kind of core, or its group had no turn there";
	return NULL;
}

void say_why_not_counted(const struct results *results)
{
	static const char *said[8];

	for (size_t i = 0; i < results->events->nr; i++) {
		const char *reason = reason_for(results, i);
		size_t slot = 0;

		while (slot < ARRAY_SIZE(said) - 1 && said[slot] && said[slot] != reason)
			slot++;
		if (reason && said[slot] != reason) {
			said[slot] = reason;
			note("%s: %s", results->events->at[i].name, reason);
		}
	}
}
