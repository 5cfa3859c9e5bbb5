// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "gate/totals.h"
#include "util/util.h"

struct cursor {
	char *at, *end;
};

bool totals_is_row(const char *text)
{
	return isxdigit((unsigned char)*text) || *text == '+';
}

void *totals_next(const struct buffer *list, const void *at, size_t size)
{
	size_t offset = at ? (const char *)at - list->data + size : 0;

	return offset < list->size ? list->data + offset : NULL;
}

static bool take_word(struct cursor *text, const char *word)
{
	if (strncmp(text->at, word, strlen(word)))
		return false;
	text->at += strlen(word);
	return true;
}

static int64_t take_number(struct cursor *text)
{
	char *start = text->at;
	int64_t number = strtoll(start, &text->at, 10);

	if (text->at == start)
		die(TOTALS_DAMAGED);
	return number;
}

static void end_line(struct cursor *text)
{
	if (!take_word(text, "\n"))
		die(TOTALS_DAMAGED);
}

static const char *take_rows(struct cursor *text)
{
	const char *rows;

	end_line(text);
	for (rows = text->at; totals_is_row(text->at); end_line(text))
		text->at = strchrnul(text->at, '\n');
	return rows;
}

/* Their number ends one line, and they are the next. They get a NUL. */
static const char *take_bytes(struct cursor *text, size_t *size)
{
	*size = take_number(text);
	end_line(text);
	if (*size >= (size_t)(text->end - text->at))
		die(TOTALS_DAMAGED);
	text->at[*size] = '\0';
	text->at += *size + 1;
	return text->at - *size - 1;
}

static void take_region(struct totals *totals, struct cursor *text)
{
	struct marked_region *region = buffer_grow(&totals->regions, sizeof(*region));
	size_t size;

	region->calls = take_number(text);
	region->elapsed_ns = take_number(text);
	region->is_unbalanced = take_number(text);
	region->name = take_bytes(text, &size);
}

static void take_share(struct totals *totals, struct cursor *text)
{
	struct share share = {};

	while (*text->at == ' ') {
		size_t region = take_number(text);

		if (region >= buffer_count(&totals->regions, struct marked_region))
			die(TOTALS_DAMAGED);
		buffer_add(&share.regions, &region, sizeof(region));
	}
	share.rows = take_rows(text);
	buffer_add(&totals->shares, &share, sizeof(share));
}

static void take_slice(struct totals *totals, struct cursor *text)
{
	struct slice *slice = buffer_grow(&totals->slices, sizeof(*slice));

	slice->start_ns = take_number(text);
	slice->end_ns = take_number(text);
	slice->rows = take_rows(text);
}

static void take_printed(struct totals *totals, struct cursor *text)
{
	struct printed *printed = buffer_grow(&totals->printed, sizeof(*printed));

	printed->time_ns = take_number(text);
	printed->process = take_number(text);
	printed->fd = take_number(text);
	printed->bytes = take_bytes(text, &printed->size);
}

void totals_parse(struct totals *totals, struct buffer *buffer)
{
	struct cursor text = { buffer->data, buffer->data + buffer->size };

	if (!buffer->size)
		die("the emulator gave no totals");
	*totals = (struct totals){ .elapsed_ns = take_number(&text) };
	totals->peak_bytes = take_number(&text);
	totals->cycles_per_ns = take_number(&text);
	end_line(&text);
	while (!take_word(&text, "timeline")) {
		if (take_word(&text, "region"))
			take_region(totals, &text);
		else if (take_word(&text, "in"))
			take_share(totals, &text);
		else if (take_word(&text, "slice"))
			take_slice(totals, &text);
		else if (take_word(&text, "output"))
			take_printed(totals, &text);
		else
			die(TOTALS_DAMAGED);
	}
	totals->most_slices = take_number(&text);
	totals->lacks_output = take_number(&text);
}

void totals_free(struct totals *totals)
{
	struct share *share;

	totals_for_each(share, &totals->shares)
		buffer_free(&share->regions);
	buffer_free(&totals->regions);
	buffer_free(&totals->shares);
	buffer_free(&totals->slices);
	buffer_free(&totals->printed);
}
