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

static struct sheet new_sheet(const struct results *results, const char *region)
{
	return (struct sheet){
		.cpu = -1,
		.was_online = true,
		.region = region ? xstrdup(region) : NULL,
		.results = xcalloc(results->events->nr, sizeof(struct result)),
	};
}

void results_init(struct results *results, const struct event_list *events, size_t nr_sheets)
{
	results->events = events;
	results->unsupported = xcalloc(events->nr, sizeof(*results->unsupported));
	results->sheets = xcalloc(nr_sheets, sizeof(*results->sheets));
	while (results->nr_sheets < nr_sheets)
		results->sheets[results->nr_sheets++] = new_sheet(results, NULL);
}

static void add_tally(const struct results *results, size_t event, struct result *result,
		      const struct tally *tally)
{
	/* Its time on the other kind of core is no wait for a turn. */
	bool one_kind = events_on_one_kind(results->events, event);

	series_add(&result->count, results->unscaled || one_kind ? tally->unscaled : tally->count);
	result->enabled += tally->enabled;
	result->running += tally->running;

	/* A thread that slept all the while, and so has no time, has truly counted nothing. */
	if (tally->error_state)
		result->outcome = MAX(result->outcome, ERROR_STATE);
	else if (tally->enabled && !tally->running && !tally->count && !one_kind)
		result->outcome = MAX(result->outcome, NOT_COUNTED);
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
		sheet->was_online |= !!tallies->enabled;
		add_tally(results, event, result, tallies++);
	}
}

void results_add_regions(struct results *results, const struct regions *regions,
			 enum outcome at_best)
{
	struct sheet *old = results->regions, *merged;
	size_t nr = 0, next = 0;

	merged = xcalloc(results->nr_regions + regions->nr, sizeof(*merged));
	for (size_t i = 0; i < regions->nr; i++) {
		const struct region *region = &regions->list[i];

		while (next < results->nr_regions && strcmp(old[next].region, region->name) <= 0)
			merged[nr++] = old[next++];
		if (!nr || strcmp(merged[nr - 1].region, region->name))
			merged[nr++] = new_sheet(results, region->name);
		series_add(&merged[nr - 1].calls, region->calls);
		results_add(results, &merged[nr - 1], region->tallies,
			    region->unbalanced ? NOT_COUNTED : at_best);
	}
	while (next < results->nr_regions)
		merged[nr++] = old[next++];
	free(old);
	results->regions = merged;
	results->nr_regions = nr;
}

void results_clear(struct results *results)
{
	for (size_t i = 0; i < results->nr_sheets; i++)
		memset(results->sheets[i].results, 0, results->events->nr * sizeof(struct result));
}
