/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf.data, ours or perf's, in constant memory. Any byte of it may be wrong. */
#ifndef PERF_DATA_READER_H
#define PERF_DATA_READER_H

#include <stdio.h>

#include "perf_data/features.h"
#include "perf_data/stream.h"

struct reader {
	bool ours;
	struct events events;
	struct features features;
	char problem[160];	/* after a failure: what follows the file's name in a sentence */

	int fd;
	FILE *copy;		/* of a file that came through a pipe */
	uint64_t file_size;	/* 0 for a pipe */
	struct file_header header;
	bool is_streamed;	/* as perf writes to a pipe: all is in records, up to the end */
	bool lacks_features;	/* they are cut off */
	uint64_t unread;	/* of the data */
	struct stream stream;

	struct ZSTD_DCtx_s *zstd;
	struct stream unpacked;
};

bool reader_open(struct reader *reader, int fd);
bool reader_read(struct reader *reader, record_fn *fn, void *arg, bool show_progress);
void reader_free(struct reader *reader);

#endif /* PERF_DATA_READER_H */
