// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "perf_data/reader.h"
#include "util/util.h"

#define PROGRESS_SIZE	(16 << 20)	/* less than this is read in no time */
#define MAX_EVENTS	4096
#define MAX_IDS		(1 << 20)
#define NR_FEATURE_BITS	256

/* What perf writes to a pipe has only the magic and this size for a header. */
#define STREAM_HEADER_SIZE	offsetof(struct file_header, attr_size)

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

/* Return: how many more bytes of the data are in the stream: 0 at the end, -1 after a failure. */
static ssize_t read_more(struct reader *reader)
{
	size_t room;
	void *to = stream_room(&reader->stream, &room);
	ssize_t size = read(reader->fd, to, MIN(room, reader->unread));

	if (size < 0) {
		fail(reader, "cannot be read: %s", strerror(errno));
		return -1;
	}
	stream_filled(&reader->stream, size);
	reader->unread -= size;
	return size;
}

static bool has_feature(const struct reader *reader, unsigned int feature)
{
	return reader->header.features[feature / 64] >> feature % 64 & 1;
}

static bool read_magic(struct reader *reader)
{
	struct file_header *header = &reader->header;
	size_t done = 0;
	ssize_t size;

	while ((size = read(reader->fd, (char *)header + done, STREAM_HEADER_SIZE - done)) > 0)
		done += size;
	if (size < 0)
		return fail(reader, "cannot be read: %s", strerror(errno));
	if (!done)
		return fail(reader, "is empty");
	if (!memcmp(header->magic, "2ELIFREP", sizeof(header->magic)))
		return fail(reader, "comes from a big-endian machine; use perf report");
	if (memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)))
		return fail(reader, "is not a recording: it does not start as perf.data does");
	return done == STREAM_HEADER_SIZE || fail(reader, "is cut off in its header");
}

/* A file has its build IDs and names last, and they are needed first. */
static bool copy_pipe(struct reader *reader)
{
	char chunk[1 << 16];
	ssize_t size = 0;

	reader->copy = tmpfile();
	if (reader->copy && fwrite(&reader->header, STREAM_HEADER_SIZE, 1, reader->copy)) {
		do
			size = read(reader->fd, chunk, sizeof(chunk));
		while (size > 0 && fwrite(chunk, size, 1, reader->copy));
	}
	if (!reader->copy || size || fflush(reader->copy))
		return fail(reader, "cannot be copied to a temporary file: %s", strerror(errno));
	reader->fd = fileno(reader->copy);
	reader->file_size = ftello(reader->copy);
	return true;
}

static bool read_header(struct reader *reader)
{
	struct file_header *header = &reader->header;
	struct file_stamp stamp;
	uint64_t offset = 0;

	if (!read_at(reader, &offset, header, sizeof(*header)))
		return fail(reader, "is cut off in its header");
	if (header->size != sizeof(*header))
		return fail(reader, "has a damaged header");
	if (has_feature(reader, FEATURE_DIRECTORY))
		return fail(reader, "was made by perf record --threads; use perf report");

	reader->ours = read_at(reader, &offset, &stamp, sizeof(stamp)) &&
		       !memcmp(stamp.magic, STAMP_MAGIC, sizeof(stamp.magic));
	if (reader->ours && stamp.version > FORMAT_VERSION)
		return fail(reader, "has format version %u, which needs a newer perf-counter",
			    stamp.version);
	if (reader->ours && stamp.version > 1) {
		set_feature(header, FEATURE_EVENT_FLAGS);
		set_feature(header, FEATURE_NAMES);
	}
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

static bool read_feature(struct reader *reader, unsigned int feature, struct file_section section)
{
	void *data;
	bool whole;

	if (section.size > reader->file_size)
		return false;
	data = xcalloc(1, section.size);
	whole = !section.size || read_at(reader, &section.offset, data, section.size);
	if (whole)
		features_add(&reader->features, &reader->events, feature, data, section.size);
	free(data);
	return whole;
}

/*
 * They are a luxury: perf's files lose them with their end. Ours have a copy of
 * the table at their start, and only the build IDs and names follow the table.
 */
static void read_features(struct reader *reader)
{
	const struct file_header *header = &reader->header;
	const uint64_t table = header->data.offset + header->data.size;
	uint64_t offset = reader->ours ? sizeof(*header) + sizeof(struct file_stamp) : table;
	struct file_section section;
	uint64_t late = table;

	if (!reader->ours && !header->data.size)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(header->features); i++)
		late += __builtin_popcountll(header->features[i]) * sizeof(section);
	for (unsigned int feature = 0; feature < NR_FEATURE_BITS; feature++) {
		if (!has_feature(reader, feature))
			continue;
		if (!read_at(reader, &offset, &section, sizeof(section))) {
			reader->lacks_features = true;
			return;
		}
		if (reader->ours && (feature == FEATURE_BUILD_ID || feature == FEATURE_NAMES)) {
			section.offset = late;
			late += section.size;
		}
		/* Ours say which events are stand-ins, so that need not be guessed from this. */
		if (reader->ours && feature == FEATURE_CPU_BRAND)
			continue;
		if (features_wants(feature) && !read_feature(reader, feature, section))
			reader->lacks_features = true;
	}
}

static bool open_file(struct reader *reader)
{
	const struct file_section *data = &reader->header.data;

	if ((!reader->file_size && !copy_pipe(reader)) || !read_header(reader) ||
	    !read_events(reader))
		return false;
	read_features(reader);
	reader->stream.position = MIN(data->offset, reader->file_size);
	reader->unread = data->size ?: UINT64_MAX;
	return lseek(reader->fd, reader->stream.position, SEEK_SET) >= 0 ||
	       fail(reader, "cannot be read: %s", strerror(errno));
}

/* Return: the next record of a stream, if it is one of those that come before the data. */
static const struct perf_event_header *peek_at_preamble(struct reader *reader)
{
	const struct perf_event_header *record;

	while (!(record = stream_peek(&reader->stream))) {
		if (reader->stream.damaged || read_more(reader) <= 0)
			return NULL;
	}
	if (record->type < RECORD_FIRST_USER_TYPE || record->type == RECORD_FINISHED_ROUND ||
	    record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2)
		return NULL;
	return record;
}

/* Each of the @nr records in @attrs has an event's attributes, and then its ids. */
static bool take_events(struct reader *reader, const char *attrs, size_t nr)
{
	events_init(&reader->events, nr);
	for (size_t i = 0; i < nr; i++) {
		const struct perf_event_header *record = (const void *)attrs;
		const struct perf_event_attr *attr = (const void *)(record + 1);
		struct event *event = &reader->events.list[i];
		size_t size = record->size - sizeof(*record);

		if (size < PERF_ATTR_SIZE_VER0 || attr->size > size || attr->size % 8)
			return false;
		memcpy(&event->attr, attr, MIN(attr->size, sizeof(*attr)));
		attrs += record->size;
		for (const char *id = (const char *)attr + attr->size; id < attrs; id += 8)
			hash_insert(&reader->events.by_id, *(const uint64_t *)id, 0, event);
	}
	return nr;
}

static bool open_stream(struct reader *reader)
{
	const struct perf_event_header *record;
	struct buffer attrs = {};
	size_t nr = 0;
	bool ok;

	reader->is_streamed = true;
	reader->stream.position = STREAM_HEADER_SIZE;
	reader->unread = UINT64_MAX;
	while ((record = peek_at_preamble(reader)) && record->type == RECORD_ATTR &&
	       !(record->size % 8) && nr++ < MAX_EVENTS) {
		buffer_add(&attrs, record, record->size);
		stream_take(&reader->stream, record);
	}
	ok = nr <= MAX_EVENTS && take_events(reader, attrs.data, nr);
	buffer_free(&attrs);
	if (!ok)
		return fail(reader, "is cut off or damaged in its list of events");

	for (; (record = peek_at_preamble(reader)); stream_take(&reader->stream, record)) {
		const uint64_t *feature = (const void *)(record + 1);

		if (record->type == RECORD_BUILD_ID)
			features_add_files(&reader->features, record, record->size);
		if (record->type == RECORD_FEATURE && record->size > 2 * sizeof(*record))
			features_add(&reader->features, &reader->events, *feature, feature + 1,
				     record->size - 2 * sizeof(*record));
	}
	return true;
}

/* Call reader_free() afterwards, whatever the result. @fd stays the caller's. */
bool reader_open(struct reader *reader, int fd)
{
	struct stat st;

	*reader = (struct reader){ .fd = fd };
	if (fstat(fd, &st) || S_ISDIR(st.st_mode) || isatty(fd))
		return fail(reader, "is not a regular file or a pipe");
	reader->file_size = S_ISREG(st.st_mode) ? st.st_size : 0;
	if (reader->file_size)
		lseek(fd, 0, SEEK_SET);
	if (!read_magic(reader) ||
	    !(reader->header.size == STREAM_HEADER_SIZE ? open_stream(reader) : open_file(reader)))
		return false;
	features_finish(&reader->features, &reader->events);
	return true;
}

/* All compressed records are one stream, and a record in that may span two of them. */
static bool unpack(struct reader *reader, const struct perf_event_header *packed, record_fn *fn,
		   void *arg)
{
	ZSTD_inBuffer in = { packed + 1, packed->size - sizeof(*packed), 0 };
	struct stream *stream = &reader->unpacked;
	const struct perf_event_header *record;
	ZSTD_outBuffer out;

	/* The newer kind is padded, and says how much of it is data. */
	if (packed->type == RECORD_COMPRESSED2) {
		const uint64_t *size = in.src;

		if (in.size < sizeof(*size) || *size > in.size - sizeof(*size))
			return false;
		in = (ZSTD_inBuffer){ size + 1, *size, 0 };
	}
	reader->zstd = reader->zstd ?: ZSTD_createDCtx();
	if (!reader->zstd)
		die("out of memory");
	do {
		out = (ZSTD_outBuffer){};
		out.dst = stream_room(stream, &out.size);
		if (ZSTD_isError(ZSTD_decompressStream(reader->zstd, &out, &in)))
			return false;
		stream_filled(stream, out.pos);
		for (; (record = stream_peek(stream)); stream_take(stream, record))
			fn(arg, record);
	} while (!stream->damaged && (in.pos < in.size || out.pos == out.size));
	return !stream->damaged;
}

static bool pass_on(struct reader *reader, record_fn *fn, void *arg)
{
	struct stream *stream = &reader->stream;
	const struct perf_event_header *record;

	for (; (record = stream_peek(stream)); stream_take(stream, record)) {
		if (record->type != RECORD_COMPRESSED && record->type != RECORD_COMPRESSED2)
			fn(arg, record);
		else if (!unpack(reader, record, fn, arg))
			return false;
	}
	return !stream->damaged;
}

static bool check_end(struct reader *reader)
{
	uint64_t size = reader->header.data.size, position = reader->stream.position;
	bool tidy = stream_is_empty(&reader->stream) && stream_is_empty(&reader->unpacked);

	if (reader->is_streamed)
		return tidy || fail(reader, "is cut off after %" PRIu64 " bytes", position);
	if (!size)
		return fail(reader, "was not finished by its recorder");
	if (reader->unread)
		return fail(reader, "is cut off after %" PRIu64 " of %" PRIu64 " bytes of data",
			    size - reader->unread, size);
	if (!tidy)
		return fail(reader, "is damaged at byte %" PRIu64, position);
	return !reader->lacks_features ||
	       fail(reader, "is cut off or damaged after its data, where names are kept");
}

static bool read_data(struct reader *reader, record_fn *fn, void *arg, bool show_progress)
{
	unsigned int shown = -1;
	ssize_t size;

	do {
		unsigned int percent = 100 * reader->stream.position / (reader->file_size ?: 1);

		if (show_progress && percent != shown)
			dprintf(STDERR_FILENO, "\rReading the recording: %u%%", percent);
		shown = percent;
		if (!pass_on(reader, fn, arg))
			return fail(reader, "is damaged at byte %" PRIu64, reader->stream.position);
	} while ((size = read_more(reader)) > 0);
	return !size && check_end(reader);
}

/* Return: false if there was more than could be read. @fn has had all before that. */
bool reader_read(struct reader *reader, record_fn *fn, void *arg, bool show_progress)
{
	bool whole;

	show_progress &= reader->file_size >= PROGRESS_SIZE;
	whole = read_data(reader, fn, arg, show_progress);
	if (show_progress)
		dprintf(STDERR_FILENO, "\r\033[K");
	return whole;
}

void reader_free(struct reader *reader)
{
	events_free(&reader->events);
	features_free(&reader->features);
	stream_free(&reader->stream);
	stream_free(&reader->unpacked);
	ZSTD_freeDCtx(reader->zstd);
	if (reader->copy)
		fclose(reader->copy);
}
