/* SPDX-License-Identifier: GPL-2.0 */
/* Fetches files by their build IDs, if DEBUGINFOD_URLS names a server. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include <stddef.h>

enum fetch_kind {
	FETCH_DEBUG_FILE,
	FETCH_PROGRAM,
	NR_FETCH_KINDS,
};

/* Return: a descriptor, or -1. Says once if no server can be asked. */
int debuginfod_fetch(enum fetch_kind kind, const void *build_id, size_t size);

#endif /* SYMBOLS_DEBUGINFOD_H */
