// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "perf_data/stream.h"
#include "util/util.h"

#define STREAM_SIZE	(256 << 10)	/* more than any record */

/* Call it when there is no whole record. Return: where up to *@size more bytes may go. */
void *stream_room(struct stream *stream, size_t *size)
{
	if (!stream->data) {
		stream->data = xcalloc(1, STREAM_SIZE);
		stream->aligned = xcalloc(1, UINT16_MAX);
	}
	stream->end -= stream->start;
	memmove(stream->data, stream->data + stream->start, stream->end);
	stream->start = 0;
	*size = STREAM_SIZE - stream->end;
	return stream->data + stream->end;
}

static void advance(struct stream *stream)
{
	size_t size = MIN(stream->to_skip, stream->end - stream->start);

	stream->start += size;
	stream->position += size;
	stream->to_skip -= size;
}

void stream_filled(struct stream *stream, size_t size)
{
	stream->end += size;
	advance(stream);
}

/* Return: the next record, aligned; or NULL if it is not all there, or is damaged. */
const struct perf_event_header *stream_peek(struct stream *stream)
{
	struct perf_event_header header;
	const void *at;

	if (stream->end - stream->start < sizeof(header))
		return NULL;
	at = stream->data + stream->start;
	memcpy(&header, at, sizeof(header));
	/* Only perf's own records may lack padding. */
	stream->damaged = !header.type || header.size < sizeof(header) ||
			  (header.size % 8 && header.type < RECORD_FIRST_USER_TYPE);
	if (stream->damaged || header.size > stream->end - stream->start)
		return NULL;
	return stream->start % 8 ? memcpy(stream->aligned, at, header.size) : at;
}

/* Goes past the @record that stream_peek() gave. It stays valid until the next call. */
void stream_take(struct stream *stream, const struct perf_event_header *record)
{
	const void *body = record + 1;

	/* Two kinds are followed by data that their size leaves out. */
	stream->to_skip = record->size;
	if (record->type == RECORD_AUXTRACE && record->size >= sizeof(*record) + 8)
		stream->to_skip += MIN(*(const uint64_t *)body, INT64_MAX);
	if (record->type == RECORD_TRACING_DATA && record->size >= sizeof(*record) + 4)
		stream->to_skip += *(const uint32_t *)body;
	advance(stream);
}

void stream_free(struct stream *stream)
{
	free(stream->data);
	free(stream->aligned);
}
