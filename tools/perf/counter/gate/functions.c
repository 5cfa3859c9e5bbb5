// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/functions.h"
#include "gate/pages.h"
#include "symbols/objects.h"
#include "util/json.h"
#include "util/util.h"

/* A compiler's output at run time, the vDSO, and programs that lived only in /tmp. */
#define NO_FILE		"[no file]"
#define NO_FUNCTION	"[unknown]"

struct row {
	uint64_t address;
	uint32_t checksum;
	struct costs costs;
};

/* The names are JSON strings, since two that are not UTF-8 may become one. */
struct named_costs {
	json_t *file, *function;
	struct costs costs;
};

static struct buffer parse_rows(char *text)
{
	struct buffer rows = {};

	while (*text) {
		struct row row = { .address = strtoull(text, &text, 16) };

		row.checksum = strtoul(text, &text, 16);
		for (int i = FIRST_CAUSE; i < NR_COSTS; i++)
			row.costs.of[i] = strtoull(text, &text, 10);
		if (*text++ != '\n')
			die("the emulator's totals are damaged");
		buffer_add(&rows, &row, sizeof(row));
	}
	return rows;
}

static const struct frame *find_frame(struct objects *objects, const struct pages *pages,
				      const struct row *row)
{
	uint64_t offset;
	const char *path = pages_find(pages, row->address, row->checksum, &offset);

	return path ? objects_frame_at(objects, objects_get(objects, path, NULL), offset) : NULL;
}

static struct named_costs name_frame(const struct frame *frame)
{
	char *key = frame && frame != &frame->object->rest ? frame_key(frame) : NULL;
	struct named_costs named = {
		.file = json_text(frame ? frame->object->name : NO_FILE),
		.function = json_text(key ?: NO_FUNCTION),
	};

	free(key);
	return named;
}

/* Return an array of struct named_costs, with one for each frame. */
static struct buffer total_frames(const struct buffer *rows, const struct pages *pages)
{
	const struct row *row = (void *)rows->data;
	struct objects objects = {};
	struct hash positions = {};	/* from 1 */
	struct buffer totals = {};

	for (size_t left = buffer_count(rows, *row); left--; row++) {
		const struct frame *frame = find_frame(&objects, pages, row);
		size_t position = (size_t)hash_find(&positions, (uintptr_t)frame, 0);

		if (!position) {
			struct named_costs named = name_frame(frame);

			buffer_add(&totals, &named, sizeof(named));
			position = buffer_count(&totals, named);
			hash_insert(&positions, (uintptr_t)frame, 0, (void *)position);
		}
		costs_add(&((struct named_costs *)totals.data)[position - 1].costs, &row->costs);
	}
	hash_free(&positions, NULL);
	objects_free(&objects);
	return totals;
}

static int compare_names(const void *first, const void *second)
{
	const struct named_costs *a = first, *b = second;

	return strcmp(json_string_value(a->file), json_string_value(b->file)) ?:
	       strcmp(json_string_value(a->function), json_string_value(b->function));
}

/* Functions of one name in files of one name are added up. */
static void add_function(json_t *files, struct named_costs *named, const struct weights *weights)
{
	const char *file = json_string_value(named->file);
	const char *name = json_string_value(named->function);
	struct costs costs;

	if (!json_object_get(files, file))
		json_object_set_new(files, file, json_object());
	costs_from_json(&costs, json_object_get(json_object_get(files, file), name));
	costs_add(&costs, &named->costs);
	costs_estimate_cycles(&costs, weights);
	json_object_set_new(json_object_get(files, file), name, costs_to_json(&costs));
	json_decref(named->file);
	json_decref(named->function);
}

json_t *functions_total(const struct guest_report *report, struct costs *sum)
{
	struct buffer rows = parse_rows(report->code.data), totals;
	const struct row *row = (void *)rows.data;
	json_t *files = json_object();
	struct named_costs *named;
	struct pages pages = {};

	for (size_t at = 0; at < report->files.size; at += strlen(report->files.data + at) + 1)
		pages_add_file(&pages, report->files.data + at);
	*sum = (struct costs){};
	for (size_t i = 0; i < buffer_count(&rows, *row); i++) {
		pages_place(&pages, row[i].address, row[i].checksum);
		costs_add(sum, &row[i].costs);
	}
	if (!sum->of[COST_INSTRUCTIONS])
		die("the emulator counted no instruction of the command");
	costs_estimate_cycles(sum, &report->weights);

	totals = total_frames(&rows, &pages);
	named = (void *)totals.data;
	qsort(named, buffer_count(&totals, *named), sizeof(*named), compare_names);
	for (size_t i = 0; i < buffer_count(&totals, *named); i++)
		add_function(files, &named[i], &report->weights);

	buffer_free(&totals);
	pages_free(&pages);
	buffer_free(&rows);
	return files;
}
