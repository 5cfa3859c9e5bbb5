// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "count/counters.h"
#include "util/util.h"

/* One group on one site. */
struct instance {
	struct perf_counter_group	*group;
	size_t				column;
	size_t				event[PERF_COUNTER_MAX_MEMBERS];
	struct perf_counter_values	last;
};

/* What one event counted in one column, in one run. */
struct tally {
	uint64_t	count, enabled, running;
	bool		error_state;
};

void series_add(struct series *series, long double value)
{
	long double distance = value - series->mean;

	series->mean += distance / ++series->nr;
	series->squares += distance * (value - series->mean);
}

double series_spread(const struct series *series)
{
	if (series->nr < 2 || !series->mean)
		return 0;
	return 100 * sqrtl(series->squares / (series->nr - 1) / series->nr) / series->mean;
}

void counters_add(struct counters *counters, const char *names)
{
	struct perf_counter_event *events;
	struct perf_counter_error error;
	int nr = perf_counter_parse(names, &events, &error);

	if (nr < 0)
		die("%s", error.message);
	counters->events = xreallocarray(counters->events, counters->nr_events + nr,
					 sizeof(*events));
	memcpy(counters->events + counters->nr_events, events, nr * sizeof(*events));
	counters->nr_events += nr;
	free(events);
}

static bool means_unsupported(int code)
{
	return code == ENOENT || code == ENODEV;
}

/* Try an event alone, and leave it out from now on if the machine lacks it. */
static bool drop_if_unsupported(struct counters *counters, size_t index, const struct site *site)
{
	static bool said_no_pmu;
	struct perf_counter_event *event = &counters->events[index];
	struct perf_counter_error error;
	int fd;

	target_configure(counters->target, &event->hw, true);
	fd = perf_counter_event_open(event, site->pid, site->cpu, -1, &error);
	if (fd >= 0)
		close(fd);
	if (!means_unsupported(-fd))
		return false;

	if (fd != -ENODEV || !said_no_pmu)
		note("%s", error.message);
	said_no_pmu |= fd == -ENODEV;
	counters->unsupported[index] = true;
	return true;
}

/* Pick the supported events from @first up to @end for a group; return how many. */
static unsigned int compose(const struct counters *counters, size_t first, size_t end,
			    struct instance *instance, struct perf_counter_event *members)
{
	unsigned int nr = 0;

	for (size_t i = first; i < end; i++) {
		if (counters->unsupported[i])
			continue;
		instance->event[nr] = i;
		members[nr] = counters->events[i];
		target_configure(counters->target, &members[nr].hw, !nr);
		if (counters->start_disabled)
			members[nr].hw.enable_on_exec = 0;
		nr++;
	}
	return nr;
}

static void open_group(struct counters *counters, size_t first, size_t end, size_t site_index)
{
	struct instance *instance = &counters->instances[counters->nr_instances];
	const struct site *site = &counters->target->sites[site_index];
	struct perf_counter_event members[PERF_COUNTER_MAX_MEMBERS];
	struct perf_counter_error error;
	unsigned int nr;

	for (;;) {
		bool dropped = false;

		nr = compose(counters, first, end, instance, members);
		if (!nr)
			return;
		instance->group = perf_counter_group_attach(members, nr, site->pid, site->cpu,
							    &error);
		if (instance->group)
			break;
		if (error.code == ESRCH && target_is_tasks(counters->target))
			return;
		/* What the first site could count, and another cannot, is a failure. */
		if (means_unsupported(error.code) && !site_index)
			for (unsigned int i = 0; i < nr; i++)
				dropped |= drop_if_unsupported(counters, instance->event[i], site);
		if (!dropped)
			die("%s", error.message);
	}

	for (unsigned int i = 0; i < nr; i++) {
		struct perf_counter_event *event = &counters->events[instance->event[i]];

		*event = *perf_counter_group_event(instance->group, i);
		note_if_narrowed(event);
	}
	instance->column = counters->per_cpu ? site_index : 0;
	counters->nr_instances++;
}

static size_t end_of_group(const struct counters *counters, size_t first)
{
	size_t end = first + 1;

	while (end < counters->nr_events && counters->events[end].flags & PERF_COUNTER_MEMBER)
		end++;
	if (end - first > PERF_COUNTER_MAX_MEMBERS)
		die("the group of %s has %zu events; split it into groups of at most %d",
		    counters->events[first].name, end - first, PERF_COUNTER_MAX_MEMBERS);
	return end;
}

void counters_open(struct counters *counters, const struct target *target)
{
	size_t nr_columns = counters->per_cpu ? target->nr_sites : 1;

	if (!counters->results) {
		counters->nr_columns = nr_columns;
		counters->results = xcalloc(counters->nr_events * nr_columns,
					    sizeof(*counters->results));
		counters->unsupported = xcalloc(counters->nr_events, sizeof(bool));
	} else if (nr_columns != counters->nr_columns) {
		die("a CPU came or went between runs; name the CPUs with -C");
	}
	counters->target = target;
	counters->instances = xcalloc(counters->nr_events * target->nr_sites,
				      sizeof(*counters->instances));

	for (size_t site = 0; site < target->nr_sites; site++) {
		for (size_t first = 0, end; first < counters->nr_events; first = end) {
			end = end_of_group(counters, first);
			open_group(counters, first, end, site);
		}
	}
	if (counters->nr_instances)
		return;
	/* An event that is unsupported has had its sentence. */
	if (memchr(counters->unsupported, false, counters->nr_events))
		die("the threads exited before they could be counted");
	exit(EXIT_TROUBLE);
}

static void control(struct counters *counters, int (*operation)(struct perf_counter_group *))
{
	for (size_t i = 0; i < counters->nr_instances; i++) {
		int result = operation(counters->instances[i].group);

		if (result)
			die("cannot switch a counter: %s", strerror(-result));
	}
}

void counters_enable(struct counters *counters)
{
	control(counters, perf_counter_group_enable);
}

/* Disabling would hide the error state, so a group in it is left alone. */
static int disable_unless_failed(struct perf_counter_group *group)
{
	__u64 count;

	if (perf_counter_group_event(group, 0)->hw.pinned && perf_counter_read(group, &count))
		return 0;
	return perf_counter_group_disable(group);
}

void counters_disable(struct counters *counters)
{
	control(counters, disable_unless_failed);
}

void counters_close(struct counters *counters)
{
	while (counters->nr_instances)
		perf_counter_group_close(counters->instances[--counters->nr_instances].group);
	free(counters->instances);
	counters->instances = NULL;
}

/* Each site takes its own turns, so each is scaled before they are summed. */
static void read_instance(const struct counters *counters, struct instance *instance,
			  struct tally *tallies)
{
	struct perf_counter_values now, change = {};
	int result = perf_counter_group_read(instance->group, &now);

	if (result && result != -ENOSPC)
		die("cannot read a counter: %s", perf_counter_strerror(result));
	if (!result) {
		change = now;
		perf_counter_values_subtract(&change, &instance->last);
		instance->last = now;
		if (!counters->unscaled)
			perf_counter_values_scale(&change);
	}

	for (unsigned int i = 0; i < perf_counter_group_size(instance->group); i++) {
		struct tally *tally = &tallies[instance->event[i] * counters->nr_columns +
					       instance->column];

		tally->count += change.count[i];
		tally->enabled += change.time_enabled;
		tally->running += change.time_running;
		tally->error_state |= !!result;
	}
}

static enum outcome outcome_of(const struct counters *counters, const struct tally *tally)
{
	bool was_enabled = !counters->start_disabled || counters->instances->last.time_enabled;

	if (tally->error_state)
		return ERROR_STATE;
	if (tally->running || tally->count)
		return COUNTED;
	/* A thread that slept all the while has truly counted nothing. */
	return was_enabled && !tally->enabled ? COUNTED : NOT_COUNTED;
}

void counters_collect(struct counters *counters)
{
	size_t nr = counters->nr_events * counters->nr_columns;
	struct tally *tallies = xcalloc(nr, sizeof(*tallies));

	for (size_t i = 0; i < counters->nr_instances; i++)
		read_instance(counters, &counters->instances[i], tallies);

	for (size_t i = 0; i < nr; i++) {
		struct result *result = &counters->results[i];
		enum outcome outcome = outcome_of(counters, &tallies[i]);

		if (counters->unsupported[i / counters->nr_columns])
			outcome = NOT_SUPPORTED;
		if (outcome > result->outcome)
			result->outcome = outcome;
		series_add(&result->count, tallies[i].count);
		result->enabled += tallies[i].enabled;
		result->running += tallies[i].running;
	}
	free(tallies);
}

void counters_clear_results(struct counters *counters)
{
	memset(counters->results, 0,
	       counters->nr_events * counters->nr_columns * sizeof(*counters->results));
}
