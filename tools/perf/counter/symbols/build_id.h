/* SPDX-License-Identifier: GPL-2.0 */
/* Build IDs, which tell one build of a file from another. */
#ifndef SYMBOLS_BUILD_ID_H
#define SYMBOLS_BUILD_ID_H

#include <stdbool.h>
#include <string.h>

#include "perf_data/format.h"

#define KERNEL_NOTES		"/sys/kernel/notes"

/* Each leaves @id as it is if there is none. */
void build_id_of_file(int fd, struct build_id *id);
void build_id_of_notes(const char *path, struct build_id *id);

/* Return: a string to free, such as "ab/cdef", as below a directory ".build-id". */
char *build_id_path(const void *bytes, size_t size);

/* Older releases of perf keep no size, and fill up with zeros. */
static inline bool same_build_id(const struct build_id *a, const struct build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

#endif /* SYMBOLS_BUILD_ID_H */
