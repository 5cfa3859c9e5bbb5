// SPDX-License-Identifier: GPL-2.0
#include <math.h>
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

void costs_scale(struct costs *costs, double factor)
{
	for (int i = 0; i < NR_COSTS; i++)
		costs->of[i] = llround(costs->of[i] * factor);
	for (size_t i = 0; i < costs->nr_calls; i++)
		costs->calls[i].count = llround(costs->calls[i].count * factor);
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

struct item *items_lookup(const struct items *items, const struct item *other)
{
	if (!items->nr)
		return NULL;
	return bsearch(other, items->at, items->nr, sizeof(*other), compare_items);
}

const struct costs *items_find(const struct items *items, const struct item *other)
{
	const struct item *found = items_lookup(items, other);

	return found ? &found->costs : NULL;
}

struct event_count *event_counts_find(const struct event_counts *events, const char *name)
{
	for (size_t i = 0; i < events->nr; i++)
		if (!strcasecmp(events->at[i].name, name))
			return &events->at[i];
	return NULL;
}

void event_counts_add(struct event_counts *events, const char *name, uint64_t count, bool modelled)
{
	events->at = grow_array(events->at, events->nr, sizeof(*events->at));
	events->at[events->nr++] = (struct event_count){ to_utf8(name), count, modelled };
}

struct item benchmark_whole(const struct benchmark *benchmark)
{
	return (struct item){
		.costs = benchmark->totals, .functions = benchmark->functions,
		.events = benchmark->events,
	};
}

static void free_events(struct event_counts *events)
{
	for (size_t i = 0; i < events->nr; i++)
		free(events->at[i].name);
	free(events->at);
}

static void free_items(struct items *items)
{
	for (size_t i = 0; i < items->nr; i++) {
		struct item *item = &items->at[i];

		free(item->file);
		free(item->name);
		costs_free(&item->costs);
		free_items(&item->functions);
		free_items(&item->callers);
		free_events(&item->events);
		free(item->adds);
	}
	free(items->at);
}

static void free_settings(struct setting *settings, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		free(settings[i].name);
		free(settings[i].value);
	}
	free(settings);
}

void benchmark_free(struct benchmark *benchmark)
{
	free(benchmark->command);
	free_settings(benchmark->settings, benchmark->nr_settings);
	costs_free(&benchmark->totals);
	free_items(&benchmark->regions);
	free_items(&benchmark->cgroups);
	free_items(&benchmark->functions);
	costs_free(&benchmark->outside);
	free(benchmark->unjudged);
	free_events(&benchmark->events);
	free_settings(benchmark->libraries, benchmark->nr_libraries);
	buffer_free(&benchmark->opened);
	free(benchmark->list);
	*benchmark = (struct benchmark){};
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

void benchmark_set(struct benchmark *benchmark, const char *name, const char *value)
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

	benchmark_set(benchmark, name, *end ? end + 1 : end);
	free(name);
}
