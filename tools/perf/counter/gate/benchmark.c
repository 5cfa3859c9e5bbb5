// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "count/regions.h"
#include "gate/benchmark.h"
#include "gate/functions.h"
#include "util/json.h"
#include "util/util.h"

/* No event counts the bytes of rep by themselves. */
#define NR_REGION_EVENTS	COST_REP_BYTES

json_t *benchmark_new(char **command)
{
	json_t *words = json_array();

	while (*command)
		json_array_append_new(words, json_text(*command++));
	return json_pack("{so s{}}", "command", words, "settings");
}

void benchmark_add_setting(json_t *benchmark, const char *kind, const char *text, char separator)
{
	const char *end = strchrnul(text, separator);
	char *bytes = xasprintf("%s%.*s", kind, (int)(end - text), text);
	json_t *name = json_text(bytes);

	json_object_set_new(json_object_get(benchmark, "settings"), json_string_value(name),
			    json_text(*end ? end + 1 : end));
	json_decref(name);
	free(bytes);
}

static json_t *region_costs(const struct region *region)
{
	struct costs costs = {};

	if (region->unbalanced)
		die("the region '%s' has a begin with no end, or an end with no begin",
		    region->name);
	for (int i = 0; i < NR_REGION_EVENTS; i++) {
		const struct tally *tally = &region->tallies[i];

		if (tally->error_state || tally->running < tally->enabled)
			die("the region '%s' had to share the PMU, so its counts are not exact",
			    region->name);
		costs.of[i] = tally->count;
	}
	return costs_to_json(&costs);
}

static void add_regions(json_t *benchmark, const struct buffer *table)
{
	struct regions regions;
	char *wrong = regions_parse(&regions, table->data, table->size, NR_REGION_EVENTS);
	json_t *json = json_object();

	if (wrong)
		die("cannot count the named regions: %s", wrong);
	for (size_t i = 0; i < regions.nr; i++)
		json_object_set_new(json, regions.list[i].name, region_costs(&regions.list[i]));
	if (regions.nr)
		json_object_set(benchmark, "regions", json);
	json_decref(json);
	regions_free(&regions);
}

void benchmark_add_report(json_t *benchmark, const struct guest_report *report)
{
	struct costs totals;
	json_t *functions = functions_total(report, &totals);

	for (char *line = strtok(report->settings.data, "\n"); line; line = strtok(NULL, "\n"))
		benchmark_add_setting(benchmark, "", line, ' ');
	json_object_set_new(benchmark, "totals", costs_to_json(&totals));
	add_regions(benchmark, &report->regions);
	json_object_set_new(benchmark, "functions", functions);
}

/* Whether @json has costs under @depth levels of objects. */
static bool holds_costs(json_t *json, int depth)
{
	struct costs costs;
	const char *key;
	json_t *inner;

	if (!depth)
		return costs_from_json(&costs, json);
	json_object_foreach(json, key, inner)
		if (!holds_costs(inner, depth - 1))
			return false;
	return !json || json_is_object(json);
}

const char *benchmark_check(const json_t *benchmark)
{
	struct costs totals;

	if (!json_array_size(json_object_get(benchmark, "command")))
		return "command";
	if (!json_object_size(json_object_get(benchmark, "settings")))
		return "settings";
	if (!costs_from_json(&totals, json_object_get(benchmark, "totals")) ||
	    !totals.of[COST_INSTRUCTIONS] || !totals.of[COST_CYCLES])
		return "totals";
	if (!holds_costs(json_object_get(benchmark, "regions"), 1))
		return "regions";
	return holds_costs(json_object_get(benchmark, "functions"), 2) ? NULL : "functions";
}
