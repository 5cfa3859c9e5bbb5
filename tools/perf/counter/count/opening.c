// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <perf_counter/cgroup.h>

#include "count/opening.h"
#include "util/util.h"

/* The supported events of one group, as they are to be opened. */
struct request {
	size_t				first, end;
	unsigned int			nr;
	size_t				*index;
	struct perf_counter_event	members[PERF_COUNTER_MAX_MEMBERS];
	struct perf_counter_error	error;

	/* The directory stays open for as long as the groups are of one cgroup. */
	const struct cgroup		*cgroup;
	int				directory;
};

/* One group serves all CPUs, unless they are chosen or shown singly. */
static bool spans_cpus(const struct counters *counters, const struct request *request)
{
	return request->cgroup && !counters->target->cpus && counters->results->split == SPLIT_NONE;
}

static struct perf_counter_group *attach(const struct request *request,
					 const struct perf_counter_event *events, unsigned int nr,
					 const struct site *site, struct perf_counter_error *error)
{
	if (request->cgroup)
		return perf_counter_group_attach_cgroup(events, nr, request->directory, site->cpu,
							error);
	return perf_counter_group_attach(events, nr, site->pid, site->cpu, error);
}

static void enter_cgroup(struct request *request, const struct cgroup *cgroup)
{
	if (cgroup == request->cgroup)
		return;
	if (request->cgroup && request->directory >= 0)
		close(request->directory);
	request->cgroup = cgroup;
	request->directory = cgroup ? perf_counter_cgroup_open(cgroup->path, &request->error) : 0;
	if (request->directory < 0 && request->directory != -ENOENT)
		die("%s", request->error.message);
}

/* It was there when the options were read, and has nothing left to count. */
static bool cgroup_is_gone(const struct request *request)
{
	return request->cgroup &&
	       (request->directory < 0 || faccessat(request->directory, "cgroup.procs", F_OK, 0));
}

static void compose(const struct counters *counters, struct request *request)
{
	request->nr = 0;
	for (size_t i = request->first; i < request->end; i++) {
		struct perf_counter_event *member = &request->members[request->nr];

		if (counters->results->unsupported[i] || is_tool_event(&counters->events->at[i]))
			continue;
		*member = counters->events->at[i];
		if (member->flags & PERF_COUNTER_UNCORE)
			member->hw.disabled = !request->nr;
		else
			target_configure(counters->target, &member->hw, !request->nr);
		if (counters->start_disabled)
			member->hw.enable_on_exec = 0;
		if (spans_cpus(counters, request))
			member->hw.await_cpu = 0;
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

static void drop_all(struct counters *counters, const struct request *request)
{
	for (unsigned int i = 0; i < request->nr; i++)
		drop(counters, request->index[i], &request->error);
}

static bool opens_alone(struct perf_counter_event event, const struct request *request,
			const struct site *site, struct perf_counter_error *error)
{
	struct perf_counter_group *group;

	event.hw.disabled = 1;
	group = attach(request, &event, 1, site, error);
	perf_counter_group_close(group);
	return group;
}

/* A generic event that not all kinds of core have is counted on the first that has it. */
static bool confine_to_some_core(struct perf_counter_event *event)
{
	static const struct site own_thread = { .cpu = -1 };
	static const struct request plain;

	if (event->flags & PERF_COUNTER_SOME_CORES)
		return false;
	for (unsigned int kind = 0; perf_counter_core_kind(kind); kind++) {
		struct perf_counter_event confined = *event;

		if (!perf_counter_event_confine(&confined, kind) &&
		    opens_alone(confined, &plain, &own_thread, NULL)) {
			*event = confined;
			note_if_on_some_cores(event);
			return true;
		}
	}
	return false;
}

/* Try each member alone. False if the machine has them all. */
static bool drop_unsupported(struct counters *counters, struct request *request,
			     const struct site *site)
{
	bool changed = false;

	for (unsigned int i = 0; i < request->nr; i++) {
		struct perf_counter_error error;

		if (opens_alone(request->members[i], request, site, &error) ||
		    !means_unsupported(error.code))
			continue;
		if (error.code != ENOENT ||
		    !confine_to_some_core(&counters->events->at[request->index[i]]))
			drop(counters, request->index[i], &error);
		changed = true;
	}
	compose(counters, request);
	return changed;
}

static bool may_be_left_out(const struct counters *counters, const struct request *request,
			    const struct site *site)
{
	if (cgroup_is_gone(request))
		return true;
	if (request->error.code == ESRCH)
		return target_is_tasks(counters->target);
	/* perf_events cannot await a CPU. */
	if (request->error.code == ENODEV)
		return site->offline;
	return request->error.code == ENOENT && site->cpu >= 0 &&
	       events_on_one_kind(counters->events, request->first);
}

/* NULL if the site is to be left out, or the machine has none of the events. */
static struct perf_counter_group *open_on_site(struct counters *counters, struct request *request,
					       const struct site *site, bool first_to_open)
{
	while (request->nr) {
		struct perf_counter_group *group;

		group = attach(request, request->members, request->nr, site, &request->error);
		if (group || may_be_left_out(counters, request, site))
			return group;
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

static struct instance *add_instance(struct counters *counters, const struct request *request,
				     struct perf_counter_group *group, size_t site)
{
	counters->instances = grow_array(counters->instances, counters->nr_instances,
					 sizeof(*counters->instances));
	counters->instances[counters->nr_instances] = (struct instance){
		.group = group, .site = site, .events = request->index,
	};
	return &counters->instances[counters->nr_instances++];
}

/* Return the next site that needs a group of its own. */
static size_t spread(struct target *target, size_t site, const struct perf_counter_group *group)
{
	size_t next = site + 1;

	for (unsigned int part = 0; perf_counter_group_part_fd(group, part) >= 0; part++)
		next = target_spread(target, site, perf_counter_group_part_fd(group, part));
	return next;
}

static void open_on_sites(struct counters *counters, struct request *request)
{
	static const struct site all_cpus = { .pid = -1, .cpu = -1 };
	struct target *target = counters->target;
	bool spans = spans_cpus(counters, request);
	size_t opened = 0;

	for (size_t site = 0; site < target->nr_sites && !(spans && opened);) {
		const struct site *where = spans ? &all_cpus : &target->sites[site];
		struct perf_counter_group *group = NULL;

		if (!spans || !target->sites[site].offline)
			group = open_on_site(counters, request, where, !opened);
		if (!group) {
			site++;
			continue;
		}
		if (!opened++)
			keep_names(counters, request, group);
		if (!is_native(add_instance(counters, request, group, site)) &&
		    target_is_cpus(target))
			target_watch_hotplug(target);
		site = spread(target, site, group);
	}

	if (!opened && request->nr && request->error.code == ESRCH)
		die("the threads exited before they could be counted");
	if (!opened && !cgroup_is_gone(request))
		drop_all(counters, request);
}

/* Beside a command or threads, a place goes with the first site. With -C it may go with none. */
static void open_on_place(struct counters *counters, struct request *request, int cpu)
{
	const struct target *target = counters->target;
	const struct site *site = target_is_cpus(target) ? target_find_cpu(target, cpu) :
							   target->sites;
	struct perf_counter_group *group;

	if (!site)
		die("%s is counted through CPU %d; add that to -C, or use -a",
		    request->members->name, cpu);
	group = perf_counter_group_attach(request->members, request->nr, -1, cpu, &request->error);
	if (group)
		add_instance(counters, request, group, site - target->sites);
	else if (!means_unsupported(request->error.code))
		die("%s", request->error.message);
}

/* With -C, only the sockets of which it has the CPU that counts. */
static bool is_wanted(const struct target *target, const struct perf_counter_place *places,
		      int nr, int index)
{
	bool any = false;

	for (int i = 0; target->cpus && !any && i < nr; i++)
		any = target_find_cpu(target, places[i].cpu);
	return !any || target_find_cpu(target, places[index].cpu);
}

static void open_outside_core(struct counters *counters, struct request *request)
{
	struct perf_counter_place *places[PERF_COUNTER_MAX_MEMBERS] = {};
	size_t before = counters->nr_instances, wanted = 0;
	int nr = 0;

	if (counters->results->split == SPLIT_THREAD)
		die("%s counts no thread; leave out --per-thread", request->members->name);
	for (unsigned int i = 0; i < request->nr; i++) {
		int own = perf_counter_event_places(&request->members[i], &places[i],
						    &request->error);

		if (own < 0)
			die("%s", request->error.message);
		if (i && own != nr)
			die("%s and %s are on different numbers of PMUs; split their group",
			    request->members->name, request->members[i].name);
		nr = own;
	}

	for (int place = 0; place < nr; place++) {
		if (!is_wanted(counters->target, places[0], nr, place))
			continue;
		for (unsigned int i = 0; i < request->nr; i++)
			request->members[i] = places[i][place].event;
		open_on_place(counters, request, places[0][place].cpu);
		wanted++;
	}
	for (unsigned int i = 0; i < request->nr; i++)
		free(places[i]);

	if (counters->nr_instances == before)
		drop_all(counters, request);
	else if (counters->nr_instances - before < wanted)
		die("%s", request->error.message);
}

/* Opened on each CPU, as a part of another PMU's group, it would count many times over. */
static bool is_outside_core(const struct request *request)
{
	bool outside = false, mixed = false;

	for (unsigned int i = 0; i < request->nr; i++) {
		outside |= request->members[i].flags & PERF_COUNTER_UNCORE;
		mixed |= request->members[i].hw.config != request->members->hw.config;
	}
	if (outside && mixed)
		die("the group of %s has events of different PMUs; split it",
		    request->members->name);
	return outside;
}

static bool has_tool_event(const struct event_list *events)
{
	for (size_t i = 0; i < events->nr; i++)
		if (is_tool_event(&events->at[i]))
			return true;
	return false;
}

/* What the machine made of a group in one cgroup holds in the next, and is not said again. */
static void learn_from_last_block(struct counters *counters, const struct request *request)
{
	size_t size = events_block_size(counters->events);

	for (size_t i = request->first; i < request->end && i >= size; i++) {
		counters->events->at[i] = counters->events->at[i - size];
		counters->results->unsupported[i] = counters->results->unsupported[i - size];
	}
}

void counters_open(struct counters *counters)
{
	const struct event_list *events = counters->events;
	struct request request = {};
	bool any_gone = false;

	parts_find(&counters->parts, counters->results->split, counters->target);
	results_prepare(counters->results, events, &counters->parts);
	counters->members = xcalloc(events->nr, sizeof(*counters->members));
	for (request.first = 0; request.first < events->nr; request.first = request.end) {
		request.end = events_group_end(events, request.first);
		request.index = &counters->members[request.first];
		enter_cgroup(&request, events->cgroups[request.first]);
		learn_from_last_block(counters, &request);
		compose(counters, &request);
		if (is_outside_core(&request))
			open_outside_core(counters, &request);
		else
			open_on_sites(counters, &request);
		any_gone |= !counters->nr_instances && cgroup_is_gone(&request);
	}
	enter_cgroup(&request, NULL);
	/* Each event has had its sentence. */
	if (!counters->nr_instances && !has_tool_event(events) && !any_gone)
		exit(EXIT_TROUBLE);

	for (size_t i = 0; i < counters->target->nr_sites; i++)
		counters->results->sheets[counters->parts.of_site[i]].was_online |=
			!counters->target->sites[i].offline;
	target_opened(counters->target);
}
