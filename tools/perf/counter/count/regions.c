// SPDX-License-Identifier: GPL-2.0
/* The measured program can write anywhere in the table, so nothing in it is trusted. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "count/regions.h"
#include "util/quote.h"
#include "util/util.h"

static const char *name_of(const struct mark_record *record)
{
	return (const char *)&record->tallies[record->nr_events];
}

static int compare_records(const void *a, const void *b)
{
	return strcmp(name_of(*(const struct mark_record *const *)a),
		      name_of(*(const struct mark_record *const *)b));
}

static int compare_regions(const void *a, const void *b)
{
	return strcmp(((const struct region *)a)->name, ((const struct region *)b)->name);
}

/* Replacing bad bytes with U+FFFD would make two names one in a baseline. */
char *region_name_in_utf8(const char *name)
{
	json_t *valid = json_string(name);
	char *escaped;
	FILE *stream;
	size_t size;

	if (valid) {
		json_decref(valid);
		return xstrdup(name);
	}
	stream = allocated(open_memstream(&escaped, &size));
	put_text(stream, name);
	xfclose(stream, "a name");
	return escaped;
}

static void add_record(struct region *region, const struct mark_record *record)
{
	region->calls += record->calls;
	region->unbalanced |= record->depth || record->stray_ends;
	for (size_t i = 0; i < record->nr_events; i++) {
		const struct mark_tally *from = &record->tallies[i];

		tally_add(&region->tallies[i], from->count, from->enabled, from->running);
		region->tallies[i].error_state |= !!from->error_state;
	}
}

static void add_up(struct regions *regions, const struct mark_record **records, size_t nr)
{
	qsort(records, nr, sizeof(*records), compare_records);
	regions->list = xcalloc(nr, sizeof(*regions->list));
	for (size_t i = 0; i < nr; i++) {
		if (!i || compare_records(&records[i - 1], &records[i]))
			regions->list[regions->nr++] = (struct region){
				.name = region_name_in_utf8(name_of(records[i])),
				.tallies = xcalloc(records[i]->nr_events, sizeof(struct tally)),
			};
		add_record(&regions->list[regions->nr - 1], records[i]);
	}
	qsort(regions->list, regions->nr, sizeof(*regions->list), compare_regions);
}

static bool is_record(const char *at, size_t room, size_t nr_events)
{
	const struct mark_record *record = (const struct mark_record *)at;
	size_t head = sizeof(*record) + nr_events * sizeof(*record->tallies);

	return room > head && record->nr_events == nr_events && record->size > head &&
	       record->size <= room && !(record->size % sizeof(__u64)) && !at[record->size - 1];
}

char *regions_parse(struct regions *regions, const void *bytes, size_t size, size_t nr_events)
{
	const struct mark_record **records = NULL;
	const struct mark_table *table = bytes;
	size_t offset = sizeof(*table), nr = 0;

	*regions = (struct regions){};
	if (!size)
		return NULL;
	if (size >= sizeof(*table) && table->failure.code)
		return xasprintf("%.*s", (int)sizeof(table->failure.message),
				 table->failure.message);

	while (offset < size && is_record((const char *)bytes + offset, size - offset, nr_events)) {
		records = grow_array(records, nr, sizeof(*records));
		records[nr] = (const struct mark_record *)((const char *)bytes + offset);
		offset += records[nr++]->size;
	}
	if (offset == size && nr)
		add_up(regions, records, nr);
	free(records);
	if (offset == size)
		return NULL;
	return xstrdup("their table is damaged; did the program die within a mark?");
}

void regions_free(struct regions *regions)
{
	for (size_t i = 0; i < regions->nr; i++) {
		free(regions->list[i].name);
		free(regions->list[i].tallies);
	}
	free(regions->list);
	*regions = (struct regions){};
}
