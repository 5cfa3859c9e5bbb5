/* SPDX-License-Identifier: GPL-2.0 */
/* Give a file new contents, or leave it as it was. The caller must be its only writer. */
#ifndef UTIL_REPLACE_H
#define UTIL_REPLACE_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether a rename can put another file in the place of @path. */
bool can_rename_over(const char *path);

/*
 * Creates a hidden file beside @path, in the place of any that a killed writer left.
 * Return: its descriptor, with its name in @name to be freed; or -1 with errno.
 */
int create_draft(const char *path, mode_t mode, char **name);

/*
 * @fd is @path, open to read and write, or -1 if there is no such file. It keeps its
 * owner, mode and other names. Signals wait until this is over.
 * Return: false, with errno, if nothing was changed.
 */
bool replace_contents(const char *path, int fd, const void *data, size_t size);

#endif /* UTIL_REPLACE_H */
