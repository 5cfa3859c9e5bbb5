// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf_counter/backend.h>
#include <perf_counter/pmu.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/perf_event.h"
#include "record/sources.h"
#include "util/util.h"

static bool needs_perf_events(const struct perf_counter_event *event)
{
	struct perf_counter_event tried = *event;
	struct perf_counter_error error;
	int backend = perf_counter_event_backend(event, &error), fd;

	if (backend < 0)
		die("%s", error.message);
	if (backend == PERF_COUNTER_BACKEND_PERF_EVENTS || !perf_counter_core_kind(0))
		return backend == PERF_COUNTER_BACKEND_PERF_EVENTS;

	/* Our counter has one code, and a vendor's event may have one for each kind of core. */
	tried.hw.disabled = 1;
	fd = perf_counter_event_open(&tried, 0, -1, -1, NULL);
	if (fd >= 0)
		close(fd);
	return fd == -EOPNOTSUPP && !(event->flags & PERF_COUNTER_VIA_PERF_EVENTS);
}

/* A group goes to one source whole. Return: the place in @events that follows it. */
static size_t add_group(struct sources *sources, struct perf_counter_event *events, size_t first,
			size_t nr)
{
	bool to_perf = needs_perf_events(&events[first]);
	size_t end;

	for (end = first + 1; end < nr && !leads_group(&events[end]); end++)
		to_perf |= needs_perf_events(&events[end]);
	for (size_t i = first; i < end; i++) {
		events[i].flags |= to_perf ? PERF_COUNTER_VIA_PERF_EVENTS : 0;
		event_set_add(to_perf ? &sources->perf.events : &sources->core.events, &events[i],
			      i);
	}
	return end;
}

static void check_wall_clocks(const struct perf_counter_event *events, size_t nr)
{
	size_t nr_clocks = 0;

	for (size_t i = 0; i < nr; i++)
		nr_clocks += counts_wall_time(&events[i]);
	if (nr_clocks > 1)
		die("wall-clock can be sampled only once, and --wall is a way to name it");
}

static void share_out(struct sources *sources, const char *names, const struct target *target)
{
	struct perf_counter_event *events;
	struct perf_counter_error error;
	int nr = perf_counter_parse(names, &events, &error);

	if (nr < 0)
		die("%s", error.message);
	check_wall_clocks(events, nr);
	cgroup_choice_check(&target->cgroups, events, nr);
	event_set_free(&sources->core.events);
	event_set_free(&sources->perf.events);
	for (int i = 0; i < nr;)
		i = add_group(sources, events, i, nr);
	free(events);
	sources->core.events.tracks = sources->core.events.nr;
	sources->perf.events.tracks = !sources->core.events.nr;
}

/* A wall clock belongs to threads. Only perf_events, with privilege, has them all by CPU. */
static void suit_wall_clock(const struct sources *sources, struct sampling_options *options)
{
	const struct perf_counter_event *of_perf = event_set_wall_clock(&sources->perf.events);
	struct target *target = &options->target;
	struct perf_counter_error error;

	options->wall = of_perf || event_set_wall_clock(&sources->core.events);
	if (of_perf && !sources->perf.events.tracks)
		die("%s goes through perf_events here, and so must all events beside it; %s",
		    of_perf->name, "set PERF_COUNTER_BACKEND=perf_events");
	if (!options->wall || !target_is_cpus(target))
		return;
	if (target->cgroups.named.nr)
		die("--wall cannot go with -G; use -a, and report -s cgroup");
	if (target->cpus)
		die("a thread that waits is on no CPU, so --wall cannot go with -C; use -a or -p");
	if (of_perf) {
		struct perf_counter_event tried = *of_perf;

		if (perf_event_try(&tried, target, &error))
			return;
	}
	target_choose_all_processes(target);
}

/* Return: why the samples cannot say which cgroup they are of, or NULL. */
static const char *why_no_cgroups(const struct sources *sources)
{
	if (event_set_wall_clock(&sources->perf.events))
		return "perf_events does not tell that of a thread that waits; leave out --wall";
	if (sources->perf.events.nr && !perf_event_has_cgroups())
		return "perf_events needs Linux 5.7, CONFIG_CGROUP_PERF and a controller turned on";
	return NULL;
}

static void suit_cgroups(struct sources *sources, const struct sampling_options *options)
{
	const struct target *target = &options->target;
	const char *why;

	if (!options->all_cgroups && !target_is_cpus(target) && !target->all_processes)
		return;
	why = why_no_cgroups(sources);
	if (why && options->all_cgroups)
		die("cannot sample cgroups: %s", why);
	sources->core.events.has_cgroups = !why;
	sources->perf.events.has_cgroups = !why;
}

static bool open_events(struct sources *sources, const char *names,
			struct sampling_options *options, struct perf_counter_error *error)
{
	const struct event_set *of_perf = &sources->perf.events;

	share_out(sources, names, &options->target);
	suit_wall_clock(sources, options);
	suit_cgroups(sources, options);
	sampling_options_settle(options, of_perf->nr ? of_perf->list->name : NULL);
	return (!of_perf->nr || perf_source_open(&sources->perf, options, error)) &&
	       (!sources->core.events.nr || core_source_open(&sources->core, options, error));
}

static bool is_modelled(const char *name)
{
	struct perf_counter_event *event;
	bool modelled;

	if (perf_counter_parse(name, &event, NULL) < 0)
		return false;
	modelled = event->flags & PERF_COUNTER_MODELLED;
	free(event);
	return modelled;
}

static bool open_default_event(struct sources *sources, struct sampling_options *options,
			       struct perf_counter_error *error)
{
	if (options->frequency)
		return open_events(sources, "cpu-clock", options, error);
	if (open_events(sources, is_modelled("cycles") ? "instructions" : "cycles", options, error))
		return true;
	if ((error->code != ENODEV && error->code != ENOENT && error->code != EOPNOTSUPP) ||
	    !open_events(sources, "cpu-clock", options, error))
		return false;
	note("this machine does not count cycles, so sampling cpu-clock");
	return true;
}

/* Fills in the places in @all that are those of the events of @set. */
static void gather(struct perf_counter_event *all, const struct event_set *set)
{
	for (size_t i = 0; i < set->nr; i++) {
		const struct perf_counter_event *event = &set->list[i];

		all[event_index(event)] = *event;
		note_if_narrowed(event);
		if (event->flags & PERF_COUNTER_SIMULATED)
			note("%s is simulated; instructions is exact", event->name);
		else if (event->flags & PERF_COUNTER_MODELLED)
			note("the emulator has only a stand-in for %s; instructions is exact",
			     event->name);
	}
}

void sources_open(struct sources *sources, struct sampling_options *options, struct events *events,
		  struct pipeline *pipeline)
{
	struct perf_counter_error error;
	struct perf_counter_event *all;
	size_t nr;

	sources->pipeline = pipeline;
	sources->perf.records.pipeline = pipeline;
	if (options->events ? !open_events(sources, options->events, options, &error) :
			      !open_default_event(sources, options, &error))
		die("%s", error.message);

	nr = sources->core.events.nr + sources->perf.events.nr;
	all = xcalloc(nr, sizeof(*all));
	gather(all, &sources->core.events);
	gather(all, &sources->perf.events);
	translate_events(events, all, nr);
	free(all);
}

void sources_switch(struct sources *sources, bool on)
{
	core_source_switch(&sources->core, on);
	perf_source_switch(&sources->perf, on);
}

static int add_from_core(const struct perf_counter_event_header *record, void *arg)
{
	const struct perf_counter_task_event *timed = (const void *)record;
	const struct raw_sample *sample = (const void *)record;
	struct sources *sources = arg;
	struct pipeline *pipeline = sources->pipeline;

	if (record->type == PERF_COUNTER_EVENT_SAMPLE) {
		if (sample->id == pipeline->wall_id)
			sample = wakers_take(&pipeline->wakers, record);
		if (sources->core.events.has_cgroups)
			sample = known_cgroups_take(&pipeline->cgroups, &sample->header);
		return pipeline_add(&sample->header, pipeline);
	}
	/* It must come after the other source's earlier samples. */
	if (changes_process(record))
		perf_source_deliver(&sources->perf, timed->time);
	return pipeline_add(record, pipeline);
}

static size_t add_run(void *arg, void *records, size_t size, uint64_t until)
{
	struct sources *sources = arg;

	return pipeline_add_run(sources->pipeline, records, size, until);
}

static void drain_core(struct sources *sources)
{
	const struct pipeline *pipeline = sources->pipeline;

	core_rings_drain(&sources->core.rings, &(struct ring_visitor){
		add_from_core, pipeline->spool && !pipeline->wall_id ? add_run : NULL, sources,
	});
	core_source_count_losses(&sources->core, sources->pipeline);
}

void sources_drain(struct sources *sources)
{
	uint64_t settled = perf_source_settled(&sources->perf);

	if (sources->core.nr)
		drain_core(sources);
	if (sources->perf.nr) {
		perf_source_deliver(&sources->perf, settled);
		perf_source_end_round(&sources->perf);
	}
}

void sources_flush(struct sources *sources)
{
	perf_source_flush(&sources->perf);
	if (!event_set_wall_clock(&sources->core.events))
		return;
	for (bool is_over = false; !is_over; sources_drain(sources))
		is_over = core_source_flush(&sources->core);
}

void sources_close(struct sources *sources, struct target *target)
{
	if (sources->core.nr)
		core_source_close(&sources->core, target);
	if (sources->perf.nr)
		perf_source_close(&sources->perf, target);
	event_set_free(&sources->core.events);
	event_set_free(&sources->perf.events);
}
