/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The emulator's totals, whose format is in Documentation/perf_counter/model.rst. All text
 * stays where it is. Lines of costs are many, so they are read only when they are needed.
 */
#ifndef GATE_TOTALS_H
#define GATE_TOTALS_H

#include <stdbool.h>

#include "util/containers.h"

#define TOTALS_DAMAGED	"the emulator's totals are damaged"

struct marked_region {
	const char *name;
	int64_t calls, elapsed_ns;
	bool is_unbalanced;
};

/* What ran in just these regions */
struct share {
	struct buffer regions;		/* of size_t */
	const char *rows;
};

/* What ran between two readings of the clock */
struct slice {
	int64_t start_ns, end_ns;
	const char *rows;
};

/* One write to standard output or error */
struct printed {
	int64_t time_ns;
	uint32_t process, fd;
	const char *bytes;
	size_t size;
};

struct totals {
	int64_t elapsed_ns, peak_bytes, cycles_per_ns;
	struct buffer regions, shares, slices, printed;	/* of the above */
	int64_t most_slices;	/* that one thread has ended */
	bool lacks_output;	/* there was too much of it */
};

void totals_parse(struct totals *totals, struct buffer *text);
void totals_free(struct totals *totals);

/* Whether a line of costs, or of callers, starts at @text */
bool totals_is_row(const char *text);

/* Go through the structures that @list, a buffer, holds. */
#define totals_for_each(each, list)							\
	for (typeof(each) *__each = &(each), __at = NULL;			\
	     (*__each = __at = totals_next(list, __at, sizeof(*__at)));)

/* Return the one after @at, or with NULL the first; or NULL at the end. */
void *totals_next(const struct buffer *list, const void *at, size_t size);

#endif /* GATE_TOTALS_H */
