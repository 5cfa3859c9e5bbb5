// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <perf_counter/backend.h>
#include <stdlib.h>

#include "record/sources.h"
#include "util/util.h"

static bool kernel_has_core(void)
{
	struct perf_counter_error error;
	int backend = perf_counter_backend(&error);

	if (backend < 0)
		die("%s", error.message);
	return backend == PERF_COUNTER_BACKEND_NATIVE;
}

static void share_out(struct sources *sources, const char *names)
{
	struct perf_counter_event *events;
	struct perf_counter_error error;
	int nr = perf_counter_parse(names, &events, &error);

	if (nr < 0)
		die("%s", error.message);
	event_set_free(&sources->core.events);
	event_set_free(&sources->perf.events);
	for (int i = 0; i < nr; i++)
		event_set_add(kernel_has_core() ? &sources->core.events : &sources->perf.events,
			      &events[i], i);
	free(events);
	sources->core.events.tracks = sources->core.events.nr;
	sources->perf.events.tracks = !sources->core.events.nr;
}

static bool open_events(struct sources *sources, const char *names,
			struct sampling_options *options, struct perf_counter_error *error)
{
	share_out(sources, names);
	sampling_options_settle(options, sources->perf.events.nr ? sources->perf.events.list->name :
								   NULL);
	return (!sources->perf.events.nr || perf_source_open(&sources->perf, options, error)) &&
	       (!sources->core.events.nr || core_source_open(&sources->core, options, error));
}

static bool is_stand_in(const char *name)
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
	if (open_events(sources, is_stand_in("cycles") ? "instructions" : "cycles", options, error))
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
		if (event->flags & PERF_COUNTER_MODELLED)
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

/* A record that changes a process must come after the other source's earlier samples. */
static int add_after_perf_source(const struct perf_counter_event_header *record, void *arg)
{
	const struct perf_counter_task_event *timed = (const void *)record;
	struct sources *sources = arg;

	/* These have their time in the same place. */
	if (record->type == PERF_COUNTER_EVENT_COMM || record->type == PERF_COUNTER_EVENT_MMAP ||
	    record->type == PERF_COUNTER_EVENT_FORK || record->type == PERF_COUNTER_EVENT_EXIT)
		perf_source_deliver(&sources->perf, timed->time);
	return pipeline_add(record, sources->pipeline);
}

static void drain_core(struct sources *sources)
{
	struct perf_counter_ring *ring = sources->core.ring;

	if (sources->perf.nr ? perf_counter_ring_drain(ring, add_after_perf_source, sources) :
			       perf_counter_ring_drain(ring, pipeline_add, sources->pipeline))
		die("the ring holds something that the kernel did not write");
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

void sources_close(struct sources *sources, struct target *target)
{
	if (sources->core.nr)
		core_source_close(&sources->core, target);
	if (sources->perf.nr)
		perf_source_close(&sources->perf, target);
	event_set_free(&sources->core.events);
	event_set_free(&sources->perf.events);
}
