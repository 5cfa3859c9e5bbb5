// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "count/baseline.h"
#include "util/json.h"
#include "util/json_file.h"
#include "util/util.h"

#define FORMAT_VERSION	1
#define MAX_BYTES	(64 << 20)

/* The event's length keeps it apart from the region, whatever the two hold. */
static char *key_of(const char *region, const char *event)
{
	char *key = xasprintf("%s%s%s %zu", event, region ? " " : "", region ?: "", strlen(event));

	for (size_t i = 0; event[i]; i++)
		key[i] = tolower((unsigned char)key[i]);
	return key;
}

struct baseline_entry *baseline_find(const struct baseline *baseline, const char *region,
				     const char *event)
{
	char *key = key_of(region, event);
	const json_t *place = json_object_get(baseline->index, key);

	free(key);
	return place ? &baseline->entries[json_integer_value(place)] : NULL;
}

struct baseline_entry *baseline_add(struct baseline *baseline, const char *region,
				    const char *event, uint64_t count)
{
	char *key;

	if (baseline_find(baseline, region, event))
		return NULL;
	if (!baseline->index)
		baseline->index = allocated(json_object());
	key = key_of(region, event);
	if (json_object_set_new_nocheck(baseline->index, key, json_integer(baseline->nr)))
		allocated(NULL);
	free(key);

	baseline->entries = grow_array(baseline->entries, baseline->nr, sizeof(*baseline->entries));
	baseline->entries[baseline->nr] = (struct baseline_entry){
		.region = region ? xstrdup(region) : NULL,
		.event = xstrdup(event),
		.count = count,
	};
	return &baseline->entries[baseline->nr++];
}

void baseline_free(struct baseline *baseline)
{
	for (size_t i = 0; i < baseline->nr; i++) {
		free(baseline->entries[i].region);
		free(baseline->entries[i].event);
	}
	free(baseline->entries);
	json_decref(baseline->index);
	*baseline = (struct baseline){};
}

static char *take_counts(struct baseline *baseline, const char *region, json_t *counts)
{
	const char *event;
	uint64_t count;
	json_t *value;

	if (!json_object_size(counts))
		return xasprintf("the region '%s' has no counts", region);
	json_object_foreach(counts, event, value) {
		if (!json_get_count(value, &count))
			return xasprintf("the count of '%s' is not a whole number", event);
		if (!baseline_add(baseline, region, event, count))
			return xasprintf("'%s' stands in it twice; keep one", event);
	}
	return NULL;
}

static char *take_all(struct baseline *baseline, const json_t *root)
{
	json_t *counts = json_object_get(root, "counts"), *value;
	const char *region;
	uint64_t version;
	char *wrong;
	size_t i;

	if (!counts && json_object_get(root, "benchmarks"))
		return xstrdup("it was saved by 'perf-counter gate'; check it with that");
	if (!json_get_count(json_object_get(root, "version"), &version) ||
	    !json_object_size(counts))
		return xstrdup("it lacks \"version\" or \"counts\"; make a baseline with --save");
	if (version != FORMAT_VERSION)
		return xasprintf("it has version %" PRIu64 ", which needs a newer perf-counter",
				 version);

	wrong = take_counts(baseline, NULL, counts);
	json_object_foreach(json_object_get(root, "regions"), region, value)
		wrong = wrong ?: take_counts(baseline, region, value);
	json_array_foreach(json_object_get(root, "modelled"), i, value) {
		struct baseline_entry *entry;

		entry = baseline_find(baseline, NULL, json_string_value(value) ?: "");
		if (entry)
			entry->modelled = true;
	}
	return wrong;
}

char *baseline_from_json(struct baseline *baseline, const json_t *root)
{
	char *wrong;

	*baseline = (struct baseline){};
	wrong = take_all(baseline, root);
	if (wrong)
		baseline_free(baseline);
	return wrong;
}

void baseline_load(struct baseline *baseline, const char *path)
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

void baseline_write(const struct baseline *baseline, FILE *out)
{
	json_t *root = allocated(json_pack("{s:i}", "version", FORMAT_VERSION));

	for (size_t i = 0; i < baseline->nr; i++) {
		const struct baseline_entry *entry = &baseline->entries[i];
		json_t *counts = member(root, entry->region ? "regions" : "counts", json_object);
		json_t *event = json_text(entry->event);

		if (entry->region)
			counts = member(counts, entry->region, json_object);
		json_object_set_new(counts, json_string_value(event), json_integer(entry->count));
		if (entry->modelled && !entry->region)
			json_array_append(member(root, "modelled", json_array), event);
		json_decref(event);
	}
	/* A count on each line, so that version control shows what changed. */
	json_dumpf(root, out, JSON_INDENT(2));
	fputc('\n', out);
	json_decref(root);
}
