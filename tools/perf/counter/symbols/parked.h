/* SPDX-License-Identifier: GPL-2.0 */
/* Holds on to a file with no descriptor, by mapping it. It may be deleted or replaced meanwhile. */
#ifndef SYMBOLS_PARKED_H
#define SYMBOLS_PARKED_H

#include <stdbool.h>
#include <sys/stat.h>

/* Zeroed, it holds nothing. */
struct parked_file {
	void *bytes;
	size_t size;
};

/* @fd stays the caller's. This may fail, and then only the path leads back to the file. */
void park_file(struct parked_file *parked, int fd, const struct stat *st);

/* Return: a descriptor of the file that @st describes or else of a copy, or -1. */
int unpark_file(const struct parked_file *parked, const char *path, const struct stat *st,
		bool *is_copy);
void parked_file_free(struct parked_file *parked);

#endif /* SYMBOLS_PARKED_H */
