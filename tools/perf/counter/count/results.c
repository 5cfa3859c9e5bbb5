// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/results.h"
#include "util/util.h"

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

static struct sheet new_sheet(const struct results *results, const char *label, const char *region)
{
	return (struct sheet){
		.label = label ? xstrdup(label) : NULL,
		.was_online = region,
		.region = region ? xstrdup(region) : NULL,
		.results = xcalloc(results->events->nr, sizeof(struct result)),
	};
}

static bool has_parts(const struct results *results, const struct parts *parts)
{
	bool same = results->nr_sheets == parts->nr;

	for (size_t i = 0; same && i < parts->nr; i++)
		same = !strcmp(results->sheets[i].label ?: "", parts->labels[i] ?: "");
	return same;
}

void results_prepare(struct results *results, const struct event_list *events,
		     const struct parts *parts)
{
	if (has_parts(results, parts))
		return;
	if (results->sheets && results->sheets->results->count.nr)
		die("a CPU or a thread came or went between runs; name them with -C or -t");

	while (results->nr_sheets) {
		free(results->sheets[--results->nr_sheets].label);
		free(results->sheets[results->nr_sheets].results);
	}
	results->events = events;
	results->unsupported = results->unsupported ?: xcalloc(events->nr, sizeof(bool));
	results->sheets = xreallocarray(results->sheets, parts->nr, sizeof(*results->sheets));
	for (; results->nr_sheets < parts->nr; results->nr_sheets++)
		results->sheets[results->nr_sheets] =
			new_sheet(results, parts->labels[results->nr_sheets], NULL);
}

static void add_tally(const struct results *results, size_t event, struct result *result,
		      const struct tally *tally)
{
	/* Its time on the other kind of core is no wait for a turn. */
	bool one_kind = events_on_one_kind(results->events, event);

	series_add(&result->count, results->unscaled || one_kind ? tally->unscaled : tally->count);
	result->enabled += tally->enabled;
	result->running += tally->running;
	result->counters = MAX(result->counters, tally->counters);

	/* A thread that slept all the while, and so has no time, has truly counted nothing. */
	if (tally->error_state)
		result->outcome = MAX(result->outcome, ERROR_STATE);
	else if (tally->enabled && !tally->running && !tally->count && !one_kind)
		result->outcome = MAX(result->outcome, NO_TURN);
	else if (tally->never_enabled)
		result->outcome = MAX(result->outcome, NEVER_ENABLED);
	else if (tally->gone)
		result->outcome = MAX(result->outcome, GONE);
}

void results_add(const struct results *results, struct sheet *sheet, const struct tally *tallies,
		 enum outcome at_best)
{
	for (size_t event = 0; event < results->events->nr; event++) {
		struct result *result = &sheet->results[event];

		if (results->unsupported[event]) {
			result->outcome = NOT_SUPPORTED;
			series_add(&result->count, 0);
			continue;
		}
		result->outcome = MAX(result->outcome, at_best);
		sheet->was_online |= !!tallies[event].enabled;
		add_tally(results, event, result, &tallies[event]);
	}
}

void results_add_regions(struct results *results, const struct regions *regions,
			 const size_t *marked, size_t nr_marked, enum outcome at_best)
{
	struct tally *tallies = xcalloc(results->events->nr, sizeof(*tallies));
	struct sheet *old = results->regions, *merged;
	size_t nr = 0, next = 0;

	merged = xcalloc(results->nr_regions + regions->nr, sizeof(*merged));
	for (size_t i = 0; i < regions->nr; i++) {
		const struct region *region = &regions->list[i];

		while (next < results->nr_regions && strcmp(old[next].region, region->name) <= 0)
			merged[nr++] = old[next++];
		if (!nr || strcmp(merged[nr - 1].region, region->name))
			merged[nr++] = new_sheet(results, NULL, region->name);
		series_add(&merged[nr - 1].calls, region->calls);
		for (size_t j = 0; j < nr_marked; j++)
			tallies[marked[j]] = region->tallies[j];
		results_add(results, &merged[nr - 1], tallies,
			    region->unbalanced ? UNBALANCED : at_best);
	}
	while (next < results->nr_regions)
		merged[nr++] = old[next++];
	free(old);
	free(tallies);
	results->regions = merged;
	results->nr_regions = nr;
}

void results_clear(struct results *results)
{
	for (size_t i = 0; i < results->nr_sheets; i++)
		memset(results->sheets[i].results, 0, results->events->nr * sizeof(struct result));
}
