// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gate/benchmark_json.h"
#include "util/json.h"
#include "util/json_file.h"
#include "util/util.h"

#define INITIAL		"initial_totals"

/* Add what the lines of @functions add to @sum, so many @times. */
static void add_amendments(struct amendment *sum, const struct items *functions, int times)
{
	for (size_t i = 0; i < functions->nr; i++) {
		const struct amendment *adds = functions->at[i].adds;

		if (!adds)
			continue;
		costs_add(&sum->totals, &adds->totals, times);
		costs_add(&sum->outside, &adds->outside, times);
	}
}

/* Set the member @key to @value, which is taken, unless that is an empty object. */
static void set_unless_empty(json_t *object, const char *key, json_t *value)
{
	if (json_object_size(value))
		json_object_set(object, key, value);
	json_decref(value);
}

static bool differ(const struct costs *a, const struct costs *b)
{
	return memcmp(a->of, b->of, sizeof(a->of));
}

static json_t *amendment_to_json(const struct amendment *adds)
{
	json_t *json = costs_to_json(&adds->totals);

	set_unless_empty(json, "outside", costs_to_json(&adds->outside));
	return json;
}

static json_t *functions_to_json(const struct items *functions)
{
	json_t *files = json_object();

	for (size_t i = 0; i < functions->nr; i++) {
		const struct item *function = &functions->at[i];
		json_t *json = costs_to_json(&function->costs);

		set_unless_empty(json, "callers", functions_to_json(&function->callers));
		if (function->adds)
			set_unless_empty(json, "adds", amendment_to_json(function->adds));
		if (!json_object_get(files, function->file))
			json_object_set_new(files, function->file, json_object());
		json_object_set_new(json_object_get(files, function->file), function->name, json);
	}
	return files;
}

static json_t *region_to_json(const struct item *region)
{
	struct amendment initial = { .totals = region->costs };
	json_t *json;

	add_amendments(&initial, &region->functions, -1);
	json = costs_to_json(&initial.totals);
	if (differ(&initial.totals, &region->costs))
		json = json_pack("{s:o}", INITIAL, json);
	if (region->calls)
		json_object_set_new(json, "entries", json_integer(region->calls));
	set_unless_empty(json, "functions", functions_to_json(&region->functions));
	return json;
}

static json_t *texts_to_json(const struct setting *texts, size_t nr)
{
	json_t *json = json_object();

	for (size_t i = 0; i < nr; i++)
		json_object_set_new(json, texts[i].name, json_string(texts[i].value));
	return json;
}

json_t *benchmark_to_json(const struct benchmark *benchmark)
{
	struct amendment initial = { benchmark->totals, benchmark->outside };
	json_t *regions = json_object(), *json;

	add_amendments(&initial, &benchmark->functions, -1);
	for (size_t i = 0; i < benchmark->regions.nr; i++)
		json_object_set_new(regions, benchmark->regions.at[i].name,
				    region_to_json(&benchmark->regions.at[i]));
	json = json_pack("{s:o, s:o*, s:o, s:o, s:o*, s:o}",
			 "command", json_loads(benchmark->command, 0, NULL),
			 "list", json_text(benchmark->list),
			 "settings", texts_to_json(benchmark->settings, benchmark->nr_settings),
			 "libraries", texts_to_json(benchmark->libraries, benchmark->nr_libraries),
			 "unjudged", json_text(benchmark->unjudged),
			 differ(&initial.totals, &benchmark->totals) ? INITIAL : "totals",
			 costs_to_json(&initial.totals));
	set_unless_empty(json, "outside", costs_to_json(&initial.outside));
	set_unless_empty(json, "regions", regions);
	json_object_set_new(json, "functions", functions_to_json(&benchmark->functions));
	return json;
}

static bool is_object_or_absent(const json_t *json)
{
	return !json || json_is_object(json);
}

/* Unlike costs, these may be negative. */
static bool differences_from_json(struct costs *costs, const json_t *json)
{
	for (int i = 0; i < NR_COSTS; i++) {
		const json_t *value = json_object_get(json, cost_kinds[i].key);

		if (value && !json_is_integer(value))
			return false;
		costs->of[i] = json_integer_value(value);
	}
	return is_object_or_absent(json);
}

static bool functions_from_json(struct items *functions, json_t *json);

static bool function_from_json(struct items *functions, const char *file, const char *name,
			       const json_t *json)
{
	const json_t *adds = json_object_get(json, "adds");
	struct item *function;

	if (!costs_from_json(items_add(functions, file, name), json))
		return false;
	function = &functions->at[functions->nr - 1];
	if (adds) {
		function->adds = xcalloc(1, sizeof(*function->adds));
		if (!differences_from_json(&function->adds->totals, adds) ||
		    !differences_from_json(&function->adds->outside,
					   json_object_get(adds, "outside")))
			return false;
	}
	return functions_from_json(&function->callers, json_object_get(json, "callers"));
}

static bool functions_from_json(struct items *functions, json_t *json)
{
	const char *file, *name;
	json_t *names, *costs;

	json_object_foreach(json, file, names) {
		if (!json_is_object(names))
			return false;
		json_object_foreach(names, name, costs)
			if (!function_from_json(functions, file, name, costs))
				return false;
	}
	items_sort(functions);
	return is_object_or_absent(json);
}

/* Two branches that have both taken away the same cost can merge into less than nothing. */
static void apply_amendments(struct costs *totals, struct costs *outside,
			     const struct items *functions)
{
	struct amendment sum = {};

	add_amendments(&sum, functions, 1);
	for (int i = 0; i < NR_COSTS; i++) {
		totals->of[i] = MAX(totals->of[i] + sum.totals.of[i], 0);
		if (outside)
			outside->of[i] = MAX(outside->of[i] + sum.outside.of[i], 0);
	}
}

static bool region_from_json(struct items *regions, const char *name, const json_t *json)
{
	const json_t *initial = json_object_get(json, INITIAL);
	const json_t *entries = json_object_get(json, "entries");
	struct item *region;
	uint64_t calls = 0;

	if (!costs_from_json(items_add(regions, "", name), initial ?: json))
		return false;
	region = &regions->at[regions->nr - 1];
	if ((entries && !json_get_count(entries, &calls)) ||
	    !functions_from_json(&region->functions, json_object_get(json, "functions")))
		return false;
	region->calls = calls;
	apply_amendments(&region->costs, NULL, &region->functions);
	return true;
}

static bool regions_from_json(struct items *regions, json_t *json)
{
	const char *name;
	json_t *region;

	json_object_foreach(json, name, region)
		if (!region_from_json(regions, name, region))
			return false;
	items_sort(regions);
	return is_object_or_absent(json);
}

/* Format 1 had one CPU, and the figures of its model among the settings. */
static bool settings_from_json(struct benchmark *benchmark, json_t *json)
{
	const char *name;
	json_t *value;

	json_object_foreach(json, name, value) {
		if (!json_is_string(value))
			return false;
		if (strcmp(name, "l1") && strcmp(name, "ll") && strcmp(name, "weights"))
			benchmark_set(benchmark, name, json_string_value(value));
	}
	benchmark_set(benchmark, "smp", benchmark_setting(benchmark, "smp") ?: "1");
	benchmark_set(benchmark, "model", benchmark_setting(benchmark, "model") ?: "0");
	return json_object_size(json);
}

static bool libraries_from_json(struct benchmark *benchmark, json_t *json)
{
	const char *name;
	json_t *value;

	benchmark->libraries = xcalloc(json_object_size(json), sizeof(*benchmark->libraries));
	json_object_foreach(json, name, value) {
		if (!json_is_string(value))
			return false;
		benchmark->libraries[benchmark->nr_libraries++] =
			(struct setting){ xstrdup(name), xstrdup(json_string_value(value)) };
	}
	return is_object_or_absent(json);
}

static bool totals_from_json(struct benchmark *benchmark, const json_t *json)
{
	const int64_t *of = benchmark->totals.of;

	if (!costs_from_json(&benchmark->totals, json) || !of[COST_INSTRUCTIONS] ||
	    !of[COST_CYCLES])
		return false;
	return !strcmp(benchmark_setting(benchmark, "model"), "0") ||
	       (of[COST_CPU_TIME] && of[COST_ELAPSED_TIME]);
}

static char *text_or_null(const json_t *json, const char *key)
{
	const char *text = json_string_value(json_object_get(json, key));

	return text ? xstrdup(text) : NULL;
}

const char *benchmark_from_json(struct benchmark *benchmark, const json_t *json)
{
	const json_t *initial = json_object_get(json, INITIAL);
	const json_t *outside = json_object_get(json, "outside");

	if (!json_array_size(json_object_get(json, "command")))
		return "command";
	benchmark->command = json_dumps(json_object_get(json, "command"), 0);
	if (!settings_from_json(benchmark, json_object_get(json, "settings")))
		return "settings";
	if (!libraries_from_json(benchmark, json_object_get(json, "libraries")))
		return "libraries";
	if (!totals_from_json(benchmark, initial ?: json_object_get(json, "totals")))
		return "totals";
	if (outside && !costs_from_json(&benchmark->outside, outside))
		return "outside";
	if (!regions_from_json(&benchmark->regions, json_object_get(json, "regions")))
		return "regions";
	if (!functions_from_json(&benchmark->functions, json_object_get(json, "functions")))
		return "functions";
	benchmark->list = text_or_null(json, "list");
	benchmark->unjudged = text_or_null(json, "unjudged");
	apply_amendments(&benchmark->totals, &benchmark->outside, &benchmark->functions);
	return NULL;
}
