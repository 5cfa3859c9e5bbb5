// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "count/baseline.h"
#include "util/json_file.h"
#include "util/util.h"

#define FORMAT_VERSION	1
#define MAX_BYTES	(64 << 20)

/* Add @event to @set, an object, whatever its letter case. Return false if it was there. */
static bool add_to_set(json_t *set, const char *event)
{
	size_t size = json_object_size(set);
	char *key = xstrdup(event);

	for (char *at = key; *at; at++)
		*at = tolower((unsigned char)*at);
	json_object_set_new_nocheck(set, key, json_true());
	free(key);
	return json_object_size(set) > size;
}

static char *take_counts(struct event_counts *events, json_t *counts)
{
	json_t *seen = allocated(json_object()), *value;
	const char *event;
	char *wrong = NULL;
	uint64_t count;

	json_object_foreach(counts, event, value) {
		if (!json_get_count(value, &count))
			wrong = xasprintf("the count of '%s' is not a whole number", event);
		else if (!add_to_set(seen, event))
			wrong = xasprintf("'%s' stands in it twice; keep one", event);
		if (wrong)
			break;
		event_counts_add(events, event, count, false);
	}
	json_decref(seen);
	return wrong;
}

static char *take_item(struct items *items, const char *kind, const char *name, json_t *counts,
		       const json_t *calls)
{
	struct item *item;
	uint64_t count = 0;

	if (!json_object_size(counts))
		return xasprintf("the %s '%s' has no counts", kind, name);
	if (calls && !json_get_count(calls, &count))
		return xasprintf("the calls of '%s' are not a whole number", name);
	items_add(items, "", name);
	item = &items->at[items->nr - 1];
	item->calls = count;
	return take_counts(&item->events, counts);
}

static void take_modelled(struct event_counts *events, const json_t *names)
{
	json_t *set = allocated(json_object()), *name;
	size_t i;

	json_array_foreach(names, i, name)
		add_to_set(set, json_string_value(name) ?: "");
	for (i = 0; i < events->nr; i++)
		events->at[i].modelled = !add_to_set(set, events->at[i].name);
	json_decref(set);
}

static char *take_all(struct benchmark *baseline, const json_t *root)
{
	json_t *counts = json_object_get(root, "counts"), *value;
	json_t *cgroups = json_object_get(root, "cgroups");
	const json_t *calls = json_object_get(root, "calls");
	const char *name;
	uint64_t version;
	char *wrong;

	if (!counts && json_object_get(root, "benchmarks"))
		return xstrdup("it was saved by 'perf-counter gate'; check it with that");
	if (!json_get_count(json_object_get(root, "version"), &version) ||
	    !(json_object_size(counts) || json_object_size(cgroups)))
		return xstrdup("it lacks \"version\" or \"counts\"; make a baseline with --save");
	if (version != FORMAT_VERSION)
		return xasprintf("it has version %" PRIu64 ", which needs a newer perf-counter",
				 version);

	wrong = take_counts(&baseline->events, counts);
	json_object_foreach(json_object_get(root, "regions"), name, value)
		wrong = wrong ?: take_item(&baseline->regions, "region", name, value,
					   json_object_get(calls, name));
	json_object_foreach(cgroups, name, value)
		wrong = wrong ?: take_item(&baseline->cgroups, "cgroup", name, value, NULL);
	items_sort(&baseline->regions);
	items_sort(&baseline->cgroups);
	take_modelled(&baseline->events, json_object_get(root, "modelled"));
	for (size_t i = 0; i < baseline->cgroups.nr; i++)
		take_modelled(&baseline->cgroups.at[i].events, json_object_get(root, "modelled"));
	return wrong;
}

char *baseline_from_json(struct benchmark *baseline, const json_t *root)
{
	char *wrong;

	*baseline = (struct benchmark){};
	wrong = take_all(baseline, root);
	if (wrong)
		benchmark_free(baseline);
	return wrong;
}

void baseline_load(struct benchmark *baseline, const char *path)
{
	json_t *root = json_file_load(path, "baseline", MAX_BYTES);
	char *wrong = baseline_from_json(baseline, root);

	if (wrong)
		die("cannot use the baseline %s: %s", path, wrong);
	json_decref(root);
}

/* The member @key of @object, which @make supplies the first time. */
static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, make());
	return allocated(json_object_get(object, key));
}

static json_t *counts_to_json(const struct event_counts *events)
{
	json_t *json = allocated(json_object());

	for (size_t i = 0; i < events->nr; i++)
		json_object_set_new(json, events->at[i].name, json_integer(events->at[i].count));
	return json;
}

static void add_modelled(json_t *root, json_t *seen, const struct event_counts *events)
{
	for (size_t i = 0; i < events->nr; i++)
		if (events->at[i].modelled && add_to_set(seen, events->at[i].name))
			json_array_append_new(member(root, "modelled", json_array),
					      json_string(events->at[i].name));
}

void baseline_write(const struct benchmark *baseline, FILE *out)
{
	const struct event_counts *events = &baseline->events;
	json_t *root = allocated(json_pack("{s:i, s:o}", "version", FORMAT_VERSION,
					   "counts", counts_to_json(events)));
	json_t *seen = allocated(json_object());

	add_modelled(root, seen, events);
	for (size_t i = 0; i < baseline->cgroups.nr; i++) {
		const struct item *cgroup = &baseline->cgroups.at[i];

		add_modelled(root, seen, &cgroup->events);
		json_object_set_new(member(root, "cgroups", json_object), cgroup->name,
				    counts_to_json(&cgroup->events));
	}
	json_decref(seen);
	for (size_t i = 0; i < baseline->regions.nr; i++) {
		const struct item *region = &baseline->regions.at[i];

		json_object_set_new(member(root, "regions", json_object), region->name,
				    counts_to_json(&region->events));
		json_object_set_new(member(root, "calls", json_object), region->name,
				    json_integer(region->calls));
	}
	/* A count on each line, so that version control shows what changed. */
	json_dumpf(root, out, JSON_INDENT(2));
	fputc('\n', out);
	json_decref(root);
}
