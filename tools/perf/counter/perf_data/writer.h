/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf.data in constant memory. The file is valid after every flush. */
#ifndef PROFILE_WRITER_H
#define PROFILE_WRITER_H

#include "perf_data/events.h"

struct writer {
	int fd;
	int error;		/* the first errno; nothing is written after it */
	uint64_t samples;	/* in the file */
	struct sample_times times;	/* of those */
	struct file_header header;
	struct buffer features;	/* the sections that follow the data */
	struct buffer pending;	/* the user adds whole records */
	struct buffer build_ids;	/* for FEATURE_BUILD_ID */
	struct hash listed;		/* what is in those */
	uint64_t rewritten;		/* bytes, by writer_rewrite() */
	uint64_t ending_size;		/* of what follows @features */
};

void writer_start(struct writer *writer, int fd, const struct events *events,
		  char *const argv[]);
void writer_add(struct writer *writer, const void *records, size_t size);
void writer_flush(void *writer);
void writer_rewrite(struct writer *writer, const struct perf_event_header *record);
int writer_end_rewrite(struct writer *writer, int from_fd, bool is_whole);
void writer_add_ending(struct writer *writer, const struct events *events,
		       const struct buffer *names);
void writer_close(struct writer *writer);

static inline uint64_t writer_size(const struct writer *writer)
{
	return writer->header.data.offset + writer->header.data.size + writer->features.size +
	       writer->ending_size;
}

#endif /* PROFILE_WRITER_H */
