/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * The records of other processes whose counters take in this one. The caller holds the
 * family's lock.
 */
#ifndef LIBPC_MARK_ELDERS_H
#define LIBPC_MARK_ELDERS_H

#include "mark/watcher.h"

#define MAX_NAMESAKES	4

/* Those of one name. Zeroed, none is known. */
struct elders {
	size_t				nr_seen, nr;
	const struct mark_record	*records[MAX_NAMESAKES];
};

bool libpc_elders_have_open(struct elders *elders, struct watcher *watcher, const char *name);

/* The child of a fork has other elders. */
void libpc_elders_forget(void);

#endif /* LIBPC_MARK_ELDERS_H */
