// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/functions.h"
#include "gate/pages.h"
#include "symbols/objects.h"
#include "util/util.h"

/* A compiler's output at run time, the vDSO, and programs that lived only in /tmp. */
#define NO_FILE		"[no file]"
#define NO_FUNCTION	"[unknown]"
#define DAMAGED		"the emulator's totals are damaged"

/* The kernel's work for no code in particular, such as switching to a new thread */
#define KERNEL		"[kernel]"

struct row {
	uint64_t address;
	uint32_t checksum;
	struct costs costs;
};

/* @text is at " NAME=COUNT" or " CALL()=COUNT". Return what follows. */
static char *parse_cost(struct costs *costs, char *text)
{
	char *name = text + 1, *equals = strchr(name, '='), *end;
	int64_t count;

	if (!equals)
		die(DAMAGED);
	*equals = '\0';
	count = strtoull(equals + 1, &end, 10);
	if (equals[-1] == ')')
		costs_add_calls(costs, strtok(name, "("), count);
	else if (cost_by_key(name) != NR_COSTS)
		costs->of[cost_by_key(name)] = count;
	else
		die(DAMAGED);
	return end;
}

static struct buffer parse_rows(char *text)
{
	struct buffer rows = {};

	while (*text) {
		struct row row = { .address = strtoull(text, &text, 16) };

		row.checksum = strtoul(text, &text, 16);
		while (*text == ' ')
			text = parse_cost(&row.costs, text);
		if (*text++ != '\n')
			die(DAMAGED);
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

static void add_function(struct items *functions, const struct frame *frame, bool is_kernel)
{
	char *key = frame && frame != &frame->object->rest ? frame_key(frame) : NULL;

	if (is_kernel)
		items_add(functions, NO_FILE, KERNEL);
	else
		items_add(functions, frame ? frame->object->name : NO_FILE, key ?: NO_FUNCTION);
	free(key);
}

static void total_frames(struct items *functions, const struct buffer *rows,
			 const struct pages *pages)
{
	struct row *row = (void *)rows->data;
	struct objects objects = {};
	struct hash positions = {};	/* from 1 */

	for (size_t left = buffer_count(rows, *row); left--; row++) {
		const struct frame *frame = find_frame(&objects, pages, row);
		size_t position = (size_t)hash_find(&positions, (uintptr_t)frame, !row->address);

		if (!position) {
			add_function(functions, frame, !row->address);
			position = functions->nr;
			hash_insert(&positions, (uintptr_t)frame, !row->address, (void *)position);
		}
		costs_add(&functions->at[position - 1].costs, &row->costs, 1);
		costs_free(&row->costs);
	}
	hash_free(&positions, NULL);
	objects_free(&objects);
}

void functions_total(struct items *functions, char *text, const struct buffer *files)
{
	struct buffer rows = parse_rows(text);
	const struct row *row = (void *)rows.data;
	struct pages pages = {};

	for (size_t at = 0; at < files->size; at += strlen(files->data + at) + 1)
		pages_add_file(&pages, files->data + at);
	for (size_t i = 0; i < buffer_count(&rows, *row); i++)
		pages_place(&pages, row[i].address, row[i].checksum);
	total_frames(functions, &rows, &pages);
	items_sort(functions);
	pages_free(&pages);
	buffer_free(&rows);
}
