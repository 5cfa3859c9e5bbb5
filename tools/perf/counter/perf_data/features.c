// SPDX-License-Identifier: GPL-2.0
/* Any byte of them may be wrong. What cannot be read is as if it were not there. */
#include <stdlib.h>
#include <string.h>
#include <internal/stand_in.h>

#include "perf_data/features.h"
#include "util/util.h"

#define EMULATOR_BRAND		"QEMU CPU with emulated PMU"

struct cursor {
	const char *next;
	size_t left;
};

/* Return: the next @size bytes, or NULL if there are fewer, now and from now on. */
static const char *take(struct cursor *cursor, uint64_t size)
{
	const char *start = cursor->next;

	if (!start || size > cursor->left) {
		*cursor = (struct cursor){};
		return NULL;
	}
	cursor->next += size;
	cursor->left -= size;
	return start;
}

static uint32_t take_u32(struct cursor *cursor)
{
	const char *bytes = take(cursor, sizeof(uint32_t));
	uint32_t value = 0;

	if (bytes)
		memcpy(&value, bytes, sizeof(value));
	return value;
}

static void take_string(struct cursor *cursor, char **to)
{
	uint32_t len = take_u32(cursor);
	const char *string = take(cursor, len);

	if (string && memchr(string, 0, len)) {
		free(*to);
		*to = xstrdup(string);
	}
}

static void take_event_names(struct cursor *cursor, struct events *events)
{
	uint32_t nr = take_u32(cursor), attr_size = take_u32(cursor);

	for (size_t i = 0; nr == events->nr && i < nr; i++) {
		uint64_t nr_ids;

		take(cursor, attr_size);
		nr_ids = take_u32(cursor);
		take_string(cursor, &events->list[i].name);
		take(cursor, nr_ids * sizeof(uint64_t));
	}
}

/* @data is perf's list of build IDs, or one record of it. */
void features_add_files(struct features *features, const void *data, size_t size)
{
	struct cursor cursor = { data, size };
	struct build_id_entry record;
	const char *bytes;

	while ((bytes = take(&cursor, sizeof(record)))) {
		struct listed_file file = { .build_id.size = BUILD_ID_MAX };
		const char *path;
		size_t len;

		memcpy(&record, bytes, sizeof(record));
		len = record.header.size - sizeof(record);
		path = take(&cursor, len);
		if (!path || !memchr(path, 0, len))
			return;
		if (record.header.misc & ENTRY_HAS_SIZE && record.size < BUILD_ID_MAX)
			file.build_id.size = record.size;
		memcpy(file.build_id.bytes, record.bytes, file.build_id.size);
		file.path = xstrdup(path);
		buffer_add(&features->files, &file, sizeof(file));
	}
}

bool features_wants(uint64_t feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_OSRELEASE ||
	       feature == FEATURE_ARCH || feature == FEATURE_CPU_BRAND ||
	       feature == FEATURE_EVENT_DESC || feature == FEATURE_EVENT_FLAGS ||
	       feature == FEATURE_NAMES;
}

void features_add(struct features *features, struct events *events, uint64_t feature,
		  const void *data, size_t size)
{
	struct cursor cursor = { data, size };

	switch (feature) {
	case FEATURE_BUILD_ID:
		features_add_files(features, data, size);
		break;
	case FEATURE_OSRELEASE:
		take_string(&cursor, &features->release);
		break;
	case FEATURE_ARCH:
		take_string(&cursor, &features->arch);
		break;
	case FEATURE_CPU_BRAND:
		take_string(&cursor, &features->cpu);
		break;
	case FEATURE_EVENT_DESC:
		take_event_names(&cursor, events);
		break;
	case FEATURE_EVENT_FLAGS:
		for (size_t i = 0; i < events->nr; i++)
			events->list[i].flags = take_u32(&cursor);
		break;
	case FEATURE_NAMES:
		buffer_add(&features->names, data, size);
		break;
	}
}

static bool is_stand_in(const struct perf_event_attr *attr, bool is_intel)
{
	uint32_t code = attr->config;

	/* The events that are counted for real have the same numbers there as here. */
	if (attr->type == PERF_TYPE_HARDWARE)
		return libpc_is_stand_in(PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, code),
					 is_intel);
	if (attr->type == PERF_TYPE_RAW)
		return libpc_is_stand_in(PERF_COUNTER_RAW(code), is_intel);
	return attr->type == PERF_TYPE_HW_CACHE;
}

/* Fills in what the recording has left unsaid. perf does not know of stand-ins. */
void features_finish(const struct features *features, struct events *events)
{
	bool emulated = features->cpu && strstr(features->cpu, EMULATOR_BRAND);

	for (size_t i = 0; i < events->nr; i++) {
		struct event *event = &events->list[i];

		if (!event->name)
			event->name = xasprintf("event-%zu", i + 1);
		if (has_stack_copies(event))
			event->flags |= EVENT_UNWOUND;
		if (emulated && is_stand_in(&event->attr, strstr(features->cpu, "intel")))
			event->flags |= EVENT_MODELLED;
	}
}

void features_free(struct features *features)
{
	struct listed_file *files = (void *)features->files.data;

	for (size_t i = 0; i < buffer_count(&features->files, struct listed_file); i++)
		free(files[i].path);
	buffer_free(&features->files);
	buffer_free(&features->names);
	free(features->release);
	free(features->arch);
	free(features->cpu);
}
