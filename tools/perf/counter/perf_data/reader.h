/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf.data, ours or perf's, in constant memory. Any byte of it may be wrong. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "perf_data/events.h"

struct reader {
	int fd;
	uint64_t file_size;
	struct file_header header;
	bool ours;
	char *release;		/* of the kernel that it was made on, or NULL */
	struct events events;
	char problem[160];	/* after a failure: what follows the file's name in a sentence */
};

bool reader_open(struct reader *reader, int fd);
bool reader_read(struct reader *reader, record_fn *fn, void *arg, bool show_progress);
void reader_free(struct reader *reader);

#endif /* PROFILE_READER_H */
