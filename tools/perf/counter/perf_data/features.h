/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording says about itself, apart from its records. */
#ifndef PERF_DATA_FEATURES_H
#define PERF_DATA_FEATURES_H

#include "perf_data/events.h"

struct listed_file {
	char *path;
	struct build_id build_id;
};

/* Zeroed, it is empty. A string is NULL if the recording does not say. */
struct features {
	char *release;		/* of the kernel */
	char *arch;
	char *cpu;		/* its brand */
	struct buffer files;	/* of struct listed_file */
	struct buffer names;	/* for symbols/kept.h */
};

bool features_wants(uint64_t feature);
void features_add(struct features *features, struct events *events, uint64_t feature,
		  const void *data, size_t size);
void features_add_files(struct features *features, const void *data, size_t size);
void features_finish(const struct features *features, struct events *events);
void features_free(struct features *features);

#endif /* PERF_DATA_FEATURES_H */
