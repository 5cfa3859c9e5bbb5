/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts bytes into records, whether they come from a file, a pipe or a decompressor. */
#ifndef PERF_DATA_STREAM_H
#define PERF_DATA_STREAM_H

#include <stdbool.h>
#include <stddef.h>

#include "perf_data/format.h"

/* More of the records that perf itself writes. */
enum {
	RECORD_ATTR		= 64,
	RECORD_TRACING_DATA	= 66,
	RECORD_BUILD_ID		= 67,
	RECORD_FEATURE		= 80,
	RECORD_COMPRESSED	= 81,
	RECORD_COMPRESSED2	= 83,
};

/* Zeroed, it is empty. */
struct stream {
	uint64_t position;	/* how many bytes have been taken or skipped */
	bool damaged;		/* what is at @position is no record */

	char *data;
	size_t start, end;	/* of what has not been taken */
	uint64_t to_skip;
	void *aligned;
};

void *stream_room(struct stream *stream, size_t *size);
void stream_filled(struct stream *stream, size_t size);
const struct perf_event_header *stream_peek(struct stream *stream);
void stream_take(struct stream *stream, const struct perf_event_header *record);
void stream_free(struct stream *stream);

/* Whether it ends between two records. */
static inline bool stream_is_empty(const struct stream *stream)
{
	return stream->start == stream->end && !stream->to_skip;
}

#endif /* PERF_DATA_STREAM_H */
