/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about the host's files. */
#ifndef GATE_PATHS_H
#define GATE_PATHS_H

#include <stdbool.h>
#include <stdint.h>

/* Return what follows @directory in @path, as "/a/b" or "", or NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *directory);

/* Whether @path is where packages are installed, and not below @project, which may be NULL. */
bool path_is_of_system(const char *path, const char *project);

/* Make the directories that lead to @path. Whoever then writes there reports a failure. */
void path_make_parents(const char *path);

/* Whether it is an ELF file or an archive of such. */
bool path_is_compiled(const char *path);

/* Return the CRC-32 of its contents, or -1 if it is no regular file that can be read. */
int64_t path_checksum(const char *path);

#endif /* GATE_PATHS_H */
