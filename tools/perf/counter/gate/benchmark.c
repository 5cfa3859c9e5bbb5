// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/benchmark.h"
#include "util/json.h"
#include "util/util.h"

static char *to_utf8(const char *bytes)
{
	json_t *json = json_text(bytes);
	char *text = xstrdup(json_string_value(json));

	json_decref(json);
	return text;
}

struct costs *items_add(struct items *items, const char *file, const char *name)
{
	items->at = grow_array(items->at, items->nr, sizeof(*items->at));
	items->at[items->nr] = (struct item){ .file = to_utf8(file), .name = to_utf8(name) };
	return &items->at[items->nr++].costs;
}

static int compare_items(const void *first, const void *second)
{
	const struct item *a = first, *b = second;

	return strcmp(a->file, b->file) ?: strcmp(a->name, b->name);
}

void items_sort(struct items *items)
{
	struct item *kept = items->at;

	if (!items->nr)
		return;
	qsort(items->at, items->nr, sizeof(*items->at), compare_items);
	for (struct item *item = kept + 1; item < items->at + items->nr; item++) {
		if (compare_items(kept, item)) {
			*++kept = *item;
			continue;
		}
		costs_add(&kept->costs, &item->costs, 1);
		costs_free(&item->costs);
		free(item->file);
		free(item->name);
	}
	items->nr = kept + 1 - items->at;
}

const struct costs *items_find(const struct items *items, const struct item *other)
{
	const struct item *found = NULL;

	if (items->nr)
		found = bsearch(other, items->at, items->nr, sizeof(*other), compare_items);
	return found ? &found->costs : NULL;
}

void benchmark_set_command(struct benchmark *benchmark, char **command)
{
	json_t *words = json_array();

	while (*command)
		json_array_append_new(words, json_text(*command++));
	benchmark->command = json_dumps(words, 0);
	json_decref(words);
}

static struct setting *find_setting(const struct benchmark *benchmark, const char *name)
{
	for (size_t i = 0; i < benchmark->nr_settings; i++)
		if (!strcmp(benchmark->settings[i].name, name))
			return &benchmark->settings[i];
	return NULL;
}

const char *benchmark_setting(const struct benchmark *benchmark, const char *name)
{
	const struct setting *setting = find_setting(benchmark, name);

	return setting ? setting->value : NULL;
}

static void set(struct benchmark *benchmark, const char *name, const char *value)
{
	struct setting new = { to_utf8(name), to_utf8(value) };
	struct setting *setting = find_setting(benchmark, new.name);

	if (setting) {
		free(setting->name);
		free(setting->value);
	} else {
		benchmark->settings = grow_array(benchmark->settings, benchmark->nr_settings,
						 sizeof(new));
		setting = &benchmark->settings[benchmark->nr_settings++];
	}
	*setting = new;
}

void benchmark_add_setting(struct benchmark *benchmark, const char *kind, const char *text,
			   char separator)
{
	const char *end = strchrnul(text, separator);
	char *name = xasprintf("%s%.*s", kind, (int)(end - text), text);

	set(benchmark, name, *end ? end + 1 : end);
	free(name);
}

/* Return { FILE: { NAME: costs } }. */
static json_t *items_to_json(const struct items *items)
{
	json_t *files = json_object();

	for (const struct item *item = items->at; item < items->at + items->nr; item++) {
		if (!json_object_get(files, item->file))
			json_object_set_new(files, item->file, json_object());
		json_object_set_new(json_object_get(files, item->file), item->name,
				    costs_to_json(&item->costs));
	}
	return files;
}

json_t *benchmark_to_json(const struct benchmark *benchmark)
{
	json_t *settings = json_object(), *regions = items_to_json(&benchmark->regions), *json;

	for (size_t i = 0; i < benchmark->nr_settings; i++)
		json_object_set_new(settings, benchmark->settings[i].name,
				    json_string(benchmark->settings[i].value));
	json = json_pack("{s:o, s:o, s:o, s:O*, s:o}",
			 "command", json_loads(benchmark->command, 0, NULL),
			 "settings", settings, "totals", costs_to_json(&benchmark->totals),
			 "regions", json_object_get(regions, ""),
			 "functions", items_to_json(&benchmark->functions));
	json_decref(regions);
	return json;
}

/* @json is { NAME: costs }, or NULL. */
static bool items_from_json(struct items *items, const char *file, json_t *json)
{
	const char *name;
	json_t *costs;

	json_object_foreach(json, name, costs)
		if (!costs_from_json(items_add(items, file, name), costs))
			return false;
	return !json || json_is_object(json);
}

static bool functions_from_json(struct items *functions, json_t *json)
{
	const char *file;
	json_t *names;

	json_object_foreach(json, file, names)
		if (!items_from_json(functions, file, names))
			return false;
	return !json || json_is_object(json);
}

/* Format 1 had one CPU, and the figures of its model among the settings. */
static bool settings_from_json(struct benchmark *benchmark, json_t *json)
{
	const char *name;
	json_t *value;

	set(benchmark, "smp", "1");
	set(benchmark, "model", "0");
	json_object_foreach(json, name, value) {
		if (!json_is_string(value))
			return false;
		if (strcmp(name, "l1") && strcmp(name, "ll") && strcmp(name, "weights"))
			set(benchmark, name, json_string_value(value));
	}
	return json_object_size(json);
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

const char *benchmark_from_json(struct benchmark *benchmark, const json_t *json)
{
	if (!json_array_size(json_object_get(json, "command")))
		return "command";
	benchmark->command = json_dumps(json_object_get(json, "command"), 0);
	if (!settings_from_json(benchmark, json_object_get(json, "settings")))
		return "settings";
	if (!totals_from_json(benchmark, json_object_get(json, "totals")))
		return "totals";
	if (!items_from_json(&benchmark->regions, "", json_object_get(json, "regions")))
		return "regions";
	if (!functions_from_json(&benchmark->functions, json_object_get(json, "functions")))
		return "functions";
	items_sort(&benchmark->regions);
	items_sort(&benchmark->functions);
	return NULL;
}
