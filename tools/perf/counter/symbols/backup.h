/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of what callers and names are read from in a program. Neither a descriptor nor a
 * mapping keeps cp from writing over the file, and it is read only when the recording ends.
 */
#ifndef SYMBOLS_BACKUP_H
#define SYMBOLS_BACKUP_H

#include <sys/stat.h>

#include "util/containers.h"

/* Zeroed, it holds nothing. */
struct backup {
	struct buffer parts;	/* the struct file_section of each */
	char *bytes;		/* of them all */
	size_t size;
};

/* @st describes @fd. Only unwinding needs it @with_code. This may fail, and copy nothing. */
void backup_make(struct backup *backup, int fd, const struct stat *st, bool with_code);

/* Return: a descriptor of a file of @size bytes, with the parts in their places; or -1. */
int backup_open(const struct backup *backup, off_t size);
void backup_free(struct backup *backup);

#endif /* SYMBOLS_BACKUP_H */
