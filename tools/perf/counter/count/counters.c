// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "count/counters.h"
#include "util/util.h"

static void check_switch(int result)
{
	if (result)
		die("cannot switch a counter: %s", strerror(-result));
}

/*
 * A fork at the moment when perf_events switches an event leaves the child, and all
 * that come of it, in the old state. So such a group runs on, and its pauses are taken off.
 */
static bool runs_on(const struct instance *instance)
{
	return !is_native(instance) && perf_counter_group_event(instance->group, 0)->hw.inherit;
}

static struct perf_counter_values read_without_pauses(struct instance *instance)
{
	struct perf_counter_values now;
	int result = perf_counter_group_read(instance->group, &now);

	if (result && result != -ENOSPC)
		die("cannot read a counter: %s", perf_counter_strerror(result));
	instance->error_state = result;
	if (result)
		return instance->last;
	perf_counter_values_subtract(&now, &instance->in_pauses);
	return now;
}

static void pause_instance(struct instance *instance)
{
	if (!instance->paused)
		instance->at_pause = read_without_pauses(instance);
	instance->paused = true;
}

static void resume_instance(struct instance *instance)
{
	struct perf_counter_values all;

	if (instance->paused && !perf_counter_group_read(instance->group, &all)) {
		perf_counter_values_subtract(&all, &instance->at_pause);
		instance->in_pauses = all;
	}
	instance->paused = false;
}

void counters_start(struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_instances; i++) {
		struct instance *instance = &counters->instances[i];

		if (counters->start_disabled && !runs_on(instance))
			continue;
		if (counters->start_disabled)
			pause_instance(instance);
		if (!perf_counter_group_event(instance->group, 0)->hw.enable_on_exec)
			check_switch(perf_counter_group_enable(instance->group));
	}
	counters->were_enabled = !counters->start_disabled;
}

void counters_enable(struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_instances; i++) {
		struct instance *instance = &counters->instances[i];

		if (runs_on(instance))
			resume_instance(instance);
		else
			check_switch(perf_counter_group_enable(instance->group));
	}
	counters->were_enabled = true;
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
	for (size_t i = 0; i < counters->nr_instances; i++) {
		struct instance *instance = &counters->instances[i];

		if (runs_on(instance))
			pause_instance(instance);
		else
			check_switch(disable_unless_failed(instance->group));
	}
}

void counters_close(struct counters *counters)
{
	while (counters->nr_instances)
		perf_counter_group_close(counters->instances[--counters->nr_instances].group);
	free(counters->instances);
	counters->instances = NULL;
	free(counters->members);
	counters->members = NULL;
	parts_free(&counters->parts);
	counters->were_enabled = false;
}

bool counters_are_whole(const struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_instances; i++)
		target_check_counter(counters->target,
				     perf_counter_group_fd(counters->instances[i].group, 0));
	return target_is_whole(counters->target);
}

static void read_change(struct instance *instance, struct perf_counter_values *change)
{
	struct perf_counter_values now = instance->paused ? instance->at_pause :
							    read_without_pauses(instance);

	*change = now;
	perf_counter_values_subtract(change, &instance->last);
	instance->last = now;
}

void counters_read(struct counters *counters, struct tally *tallies, enum span span)
{
	bool by_prctl = false;

	for (size_t i = 0; i < counters->nr_instances; i++) {
		struct instance *instance = &counters->instances[i];
		struct perf_counter_values values = instance->last;

		if (span == SINCE_LAST_READ)
			read_change(instance, &values);
		by_prctl |= instance->last.time_enabled;
		if (counters->target->sites[instance->site].offline && !instance->last.time_enabled)
			continue;
		for (unsigned int j = 0; j < perf_counter_group_size(instance->group); j++) {
			struct tally *tally = tally_of(counters, tallies, instance->site,
						       instance->events[j]);

			tally_add(tally, values.count[j], values.time_enabled, values.time_running);
			tally->error_state |= instance->error_state;
		}
	}

	/* A prctl switches only perf_counter's. A thread that sleeps has no time even then. */
	for (size_t i = 0; !counters->were_enabled && i < counters->nr_instances; i++) {
		const struct instance *instance = &counters->instances[i];

		for (unsigned int j = 0; j < perf_counter_group_size(instance->group); j++)
			tally_of(counters, tallies, instance->site, instance->events[j])
				->never_enabled = !by_prctl || !is_native(instance);
	}
}
