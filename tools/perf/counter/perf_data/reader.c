// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf_data/reader.h"
#include "util/util.h"

#define CHUNK_SIZE	(256 << 10)	/* more than any record */
#define PROGRESS_SIZE	(16 << 20)	/* less than this is read in no time */
#define MAX_EVENTS	4096
#define MAX_IDS		(1 << 20)
#define MAX_STRING	4096

static __printf(2, 3) bool fail(struct reader *reader, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(reader->problem, sizeof(reader->problem), format, args);
	va_end(args);
	return false;
}

/* Reads all of @size bytes at *@offset, and moves that on. */
static bool read_at(const struct reader *reader, uint64_t *offset, void *data, size_t size)
{
	if (*offset > reader->file_size || pread(reader->fd, data, size, *offset) != (ssize_t)size)
		return false;
	*offset += size;
	return true;
}

static char *read_string(const struct reader *reader, uint64_t *offset)
{
	char string[MAX_STRING];
	uint32_t len;

	if (!read_at(reader, offset, &len, sizeof(len)) || len > sizeof(string) ||
	    !read_at(reader, offset, string, len) || !memchr(string, 0, len))
		return NULL;
	return xstrdup(string);
}

static bool has_feature(const struct reader *reader, enum file_feature feature)
{
	return reader->header.features[0] >> feature & 1;
}

static bool read_header(struct reader *reader)
{
	struct file_header *header = &reader->header;
	struct file_stamp stamp;
	uint64_t offset = 0;

	if (!reader->file_size)
		return fail(reader, "is empty");
	if (pread(reader->fd, header, sizeof(*header), 0) < 0)
		return fail(reader, "cannot be read: %s", strerror(errno));
	if (!memcmp(header->magic, "2ELIFREP", sizeof(header->magic)))
		return fail(reader, "comes from a big-endian machine; use perf report");
	if (memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)))
		return fail(reader, "is not a recording: it does not start as perf.data does");
	if (header->size == offsetof(struct file_header, attr_size))
		return fail(reader, "was written to a pipe by perf; use perf report");
	if (!read_at(reader, &offset, header, sizeof(*header)))
		return fail(reader, "is cut off in its header");
	if (header->size != sizeof(*header))
		return fail(reader, "has a damaged header");
	if (has_feature(reader, FEATURE_COMPRESSED) || has_feature(reader, FEATURE_DIRECTORY))
		return fail(reader, "was made by perf record -z or --threads; use perf report");

	reader->ours = read_at(reader, &offset, &stamp, sizeof(stamp)) &&
		       !memcmp(stamp.magic, STAMP_MAGIC, sizeof(stamp.magic));
	if (reader->ours && stamp.version > FORMAT_VERSION)
		return fail(reader, "has format version %u, which needs a newer perf-counter",
			    stamp.version);
	return true;
}

static bool read_event(struct reader *reader, uint64_t offset, struct event *event,
		       uint64_t *ids_left)
{
	uint64_t attr_size = reader->header.attr_size - sizeof(struct file_section);
	uint64_t ids_offset = offset + attr_size, id;
	struct file_section ids;

	if (!read_at(reader, &offset, &event->attr, MIN(attr_size, sizeof(event->attr))) ||
	    !read_at(reader, &ids_offset, &ids, sizeof(ids)))
		return false;

	for (; ids.size >= sizeof(id); ids.size -= sizeof(id)) {
		if (!(*ids_left)-- || !read_at(reader, &ids.offset, &id, sizeof(id)))
			return false;
		hash_insert(&reader->events.by_id, id, 0, event);
	}
	return true;
}

static bool read_events(struct reader *reader)
{
	const struct file_header *header = &reader->header;
	uint64_t nr, ids_left = MAX_IDS;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct file_section))
		return fail(reader, "has a damaged header");
	nr = header->attrs.size / header->attr_size;
	if (!nr || nr > MAX_EVENTS)
		return fail(reader, "has a damaged header");

	events_init(&reader->events, nr);
	for (size_t i = 0; i < nr; i++) {
		if (!read_event(reader, header->attrs.offset + i * header->attr_size,
				&reader->events.list[i], &ids_left))
			return fail(reader, "is cut off or damaged in its list of events");
	}
	return true;
}

static bool find_feature(const struct reader *reader, enum file_feature feature,
			 uint64_t *offset)
{
	const struct file_header *header = &reader->header;
	uint64_t earlier = header->features[0] & ((1ULL << feature) - 1);
	struct file_section section;

	if (reader->ours)
		*offset = sizeof(*header) + sizeof(struct file_stamp);
	else
		*offset = header->data.offset + header->data.size;
	*offset += __builtin_popcountll(earlier) * sizeof(section);

	if (!has_feature(reader, feature) || !read_at(reader, offset, &section, sizeof(section)))
		return false;
	*offset = section.offset;
	return true;
}

static void read_event_names(struct reader *reader)
{
	uint32_t nr, attr_size, nr_ids;
	uint64_t offset;

	if (!find_feature(reader, FEATURE_EVENT_DESC, &offset) ||
	    !read_at(reader, &offset, &nr, sizeof(nr)) || nr != reader->events.nr ||
	    !read_at(reader, &offset, &attr_size, sizeof(attr_size)))
		return;

	for (size_t i = 0; i < nr; i++) {
		offset += attr_size;
		if (!read_at(reader, &offset, &nr_ids, sizeof(nr_ids)))
			return;
		reader->events.list[i].name = read_string(reader, &offset);
		offset += (uint64_t)nr_ids * sizeof(uint64_t);
	}
}

/* Call reader_free() afterwards, whatever the result. @fd stays the caller's. */
bool reader_open(struct reader *reader, int fd)
{
	uint64_t offset;
	struct stat st;

	*reader = (struct reader){ .fd = fd };
	if (fstat(fd, &st) || !S_ISREG(st.st_mode))
		return fail(reader, "is not a regular file");
	reader->file_size = st.st_size;
	if (!read_header(reader) || !read_events(reader))
		return false;

	/* The rest is a luxury: perf's files lose it with their end. */
	if (find_feature(reader, FEATURE_OSRELEASE, &offset))
		reader->release = read_string(reader, &offset);
	read_event_names(reader);
	for (size_t i = 0; i < reader->events.nr; i++) {
		struct event *event = &reader->events.list[i];

		if (!event->name)
			event->name = xasprintf("event-%zu", i + 1);
	}
	return true;
}

/* Passes on the whole records in @chunk, which came from *@offset, and moves that on. */
static bool read_chunk(struct reader *reader, const char *chunk, size_t size, uint64_t *offset,
		       record_fn *fn, void *arg)
{
	const struct perf_event_header *record;

	for (; size >= sizeof(*record); chunk += record->size, size -= record->size) {
		record = (const void *)chunk;
		if (!record->type || !record->size)
			return fail(reader, "is damaged at byte %" PRIu64, *offset);
		if (record->size > size)
			break;
		*offset += record->size;

		/* A hardware trace follows its record, and is not counted in its size. */
		if (record->type == RECORD_AUXTRACE && record->size > 2 * sizeof(*record)) {
			*offset += MIN(*(const uint64_t *)(record + 1), reader->file_size);
			break;
		}
		/* Some of perf's own records are not padded: read on from an aligned copy. */
		if (record->size % 8) {
			if (record->type >= RECORD_FIRST_USER_TYPE && record->size > 8)
				break;
			return fail(reader, "is damaged at byte %" PRIu64, *offset - record->size);
		}
		fn(arg, record);
	}
	return true;
}

static bool read_data(struct reader *reader, char *chunk, record_fn *fn, void *arg,
		      bool show_progress)
{
	const struct file_section *data = &reader->header.data;
	uint64_t offset = MIN(data->offset, reader->file_size), start = offset;
	uint64_t size = MIN(data->size ?: UINT64_MAX, reader->file_size - start);
	unsigned int shown = -1;

	while (offset < start + size) {
		uint64_t before = offset, left = start + size - offset;
		ssize_t n = pread(reader->fd, chunk, MIN(CHUNK_SIZE, left), offset);
		unsigned int percent = 100 * (offset - start) / size;

		if (n < 0)
			return fail(reader, "cannot be read: %s", strerror(errno));
		if (show_progress && percent != shown)
			dprintf(STDERR_FILENO, "\rReading the recording: %u%%", percent);
		shown = percent;
		if (!read_chunk(reader, chunk, n, &offset, fn, arg))
			return false;
		if (offset == before)
			break;
	}

	if (!data->size)
		return fail(reader, "was not finished by its recorder");
	if (size < data->size)
		return fail(reader, "is cut off after %" PRIu64 " of %" PRIu64 " bytes of data",
			    size, data->size);
	if (offset != start + size)
		return fail(reader, "is damaged at byte %" PRIu64, offset);
	return true;
}

/* Return: false if there was more than could be read. @fn has had all before that. */
bool reader_read(struct reader *reader, record_fn *fn, void *arg, bool show_progress)
{
	char *chunk = xcalloc(1, CHUNK_SIZE);
	bool whole;

	show_progress &= reader->file_size >= PROGRESS_SIZE;
	whole = read_data(reader, chunk, fn, arg, show_progress);
	if (show_progress)
		dprintf(STDERR_FILENO, "\r\033[K");
	free(chunk);
	return whole;
}

void reader_free(struct reader *reader)
{
	events_free(&reader->events);
	free(reader->release);
}
