// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "count/counters.h"
#include "util/util.h"

/* The supported events of one group, as they are to be opened. */
struct request {
	size_t				first, end;
	unsigned int			nr;
	size_t				index[PERF_COUNTER_MAX_MEMBERS];
	struct perf_counter_event	members[PERF_COUNTER_MAX_MEMBERS];
	struct perf_counter_error	error;
};

static void compose(const struct counters *counters, struct request *request)
{
	request->nr = 0;
	for (size_t i = request->first; i < request->end; i++) {
		struct perf_counter_event *member = &request->members[request->nr];

		if (counters->results->unsupported[i])
			continue;
		*member = counters->events->at[i];
		target_configure(counters->target, &member->hw, !request->nr);
		if (counters->start_disabled)
			member->hw.enable_on_exec = 0;
		request->index[request->nr++] = i;
	}
}

static bool means_unsupported(int code)
{
	return code == ENOENT || code == ENODEV || code == EOPNOTSUPP;
}

/* Leave an event out from now on. A cause that many events share is said once. */
static void drop(struct counters *counters, size_t index, const struct perf_counter_error *error)
{
	static char said[sizeof(error->message)];
	const char *cause = strstr(error->message, ": ") ?: error->message;

	if (error->code == ENOENT || strcmp(cause, said))
		note("%s", error->message);
	strcpy(said, cause);
	counters->results->unsupported[index] = true;
}

/* Try each member alone. False if the machine has them all. */
static bool drop_unsupported(struct counters *counters, struct request *request,
			     const struct site *site)
{
	unsigned int before = request->nr;

	for (unsigned int i = 0; i < request->nr; i++) {
		struct perf_counter_event *member = &request->members[i];
		struct perf_counter_group *alone;
		struct perf_counter_error error;

		member->hw.disabled = 1;
		alone = perf_counter_group_attach(member, 1, site->pid, site->cpu, &error);
		if (!alone && means_unsupported(error.code))
			drop(counters, request->index[i], &error);
		perf_counter_group_close(alone);
	}
	compose(counters, request);
	return request->nr < before;
}

/* NULL if the site is to be left out, or the machine has none of the events. */
static struct perf_counter_group *open_on_site(struct counters *counters, struct request *request,
					       const struct site *site, bool first_to_open)
{
	bool one_kind = events_on_one_kind(counters->events, request->first);

	while (request->nr) {
		struct perf_counter_group *group;

		group = perf_counter_group_attach(request->members, request->nr, site->pid,
						  site->cpu, &request->error);
		if (group)
			return group;
		if (request->error.code == ESRCH && target_is_tasks(counters->target))
			break;
		if (request->error.code == ENOENT && one_kind && site->cpu >= 0)
			break;
		/* What one site could count, and another cannot, is a failure. */
		if (!means_unsupported(request->error.code) || !first_to_open ||
		    !drop_unsupported(counters, request, site))
			die("%s", request->error.message);
	}
	return NULL;
}

/* The events stay as the first site took them, which may be narrowed to user mode. */
static void keep_names(struct counters *counters, struct request *request,
		       const struct perf_counter_group *group)
{
	for (unsigned int i = 0; i < request->nr; i++) {
		struct perf_counter_event *event = &counters->events->at[request->index[i]];

		*event = *perf_counter_group_event(group, i);
		note_if_narrowed(event);
	}
	compose(counters, request);
}

static void open_group(struct counters *counters, struct request *request)
{
	struct target *target = counters->target;
	size_t opened = 0;

	compose(counters, request);
	for (size_t site = 0; site < target->nr_sites;) {
		struct perf_counter_group *group;

		group = open_on_site(counters, request, &target->sites[site], !opened);
		if (!group) {
			site++;
			continue;
		}
		if (!opened++)
			keep_names(counters, request, group);
		counters->instances = grow_array(counters->instances, counters->nr_instances,
						 sizeof(*counters->instances));
		counters->instances[counters->nr_instances++] = (struct instance){
			.group = group,
			.sheet = counters->per_cpu ? site : 0,
			.first = counters->nr_supported,
		};
		site = target_spread(target, site, perf_counter_group_fd(group, 0));
	}

	if (opened)
		counters->nr_supported += request->nr;
	else if (request->nr && request->error.code == ESRCH)
		die("the threads exited before they could be counted");
	for (unsigned int i = 0; !opened && i < request->nr; i++)
		drop(counters, request->index[i], &request->error);
}

static void prepare_results(struct counters *counters)
{
	const struct target *target = counters->target;
	size_t nr_sheets = counters->per_cpu ? target->nr_sites : 1;
	struct results *results = counters->results;

	if (results->sheets) {
		if (nr_sheets != results->nr_sheets)
			die("a CPU came or went between runs; name the CPUs with -C");
		return;
	}
	results_init(results, counters->events, nr_sheets);
	for (size_t i = 0; counters->per_cpu && i < nr_sheets; i++) {
		results->sheets[i].cpu = target->sites[i].cpu;
		results->sheets[i].was_online = !target->sites[i].offline;
	}
}

void counters_open(struct counters *counters)
{
	struct request request;

	prepare_results(counters);
	for (request.first = 0; request.first < counters->events->nr; request.first = request.end) {
		request.end = events_group_end(counters->events, request.first);
		open_group(counters, &request);
	}
	/* Each event has had its sentence. */
	if (!counters->nr_instances)
		exit(EXIT_TROUBLE);
	target_opened(counters->target);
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
	counters->nr_supported = 0;
}

bool counters_are_whole(const struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_instances; i++)
		target_check_counter(counters->target,
				     perf_counter_group_fd(counters->instances[i].group, 0));
	return target_is_whole(counters->target);
}

static void read_instance(struct instance *instance, struct tally *tallies)
{
	struct perf_counter_values now, change = {};
	int result = perf_counter_group_read(instance->group, &now);

	if (result && result != -ENOSPC)
		die("cannot read a counter: %s", perf_counter_strerror(result));
	if (!result) {
		change = now;
		perf_counter_values_subtract(&change, &instance->last);
		instance->last = now;
	}
	for (unsigned int i = 0; i < perf_counter_group_size(instance->group); i++) {
		tally_add(&tallies[i], change.count[i], change.time_enabled, change.time_running);
		tallies[i].error_state |= !!result;
	}
}

void counters_collect(struct counters *counters, enum outcome at_best)
{
	struct results *results = counters->results;
	size_t width = counters->nr_supported;
	struct tally *tallies = xcalloc(results->nr_sheets * width, sizeof(*tallies));
	bool was_enabled = !counters->start_disabled;

	for (size_t i = 0; i < counters->nr_instances; i++) {
		struct instance *instance = &counters->instances[i];

		read_instance(instance, &tallies[instance->sheet * width + instance->first]);
		was_enabled |= !!instance->last.time_enabled;
	}
	for (size_t i = 0; i < results->nr_sheets; i++)
		results_add(results, &results->sheets[i], &tallies[i * width],
			    was_enabled ? at_best : NOT_COUNTED);
	free(tallies);
}
