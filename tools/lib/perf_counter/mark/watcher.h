/* SPDX-License-Identifier: GPL-2.0 */
/* The tool that watches this process's marks: finding it, and writing to its table. */
#ifndef LIBPC_MARK_WATCHER_H
#define LIBPC_MARK_WATCHER_H

#include <stdbool.h>

#include "mark/protocol.h"

struct watched_group {
	struct perf_counter_event	*events;
	unsigned int			nr;
	int				lent[2];	/* the tool's own leaders, or -1 */
};

struct watcher {
	struct watched_group	*groups;
	size_t			nr_groups;
	size_t			nr_events;
	pid_t			borrower;	/* the thread that may read what was lent */
	int			file;
	struct mark_table	*table;
};

/* False if no tool watches, or it cannot be served. */
bool libpc_watcher_find(struct watcher *watcher);

/* A new record in the table, or NULL after telling the tool. */
struct mark_record *libpc_watcher_add_record(const struct watcher *watcher, const char *name);

/* Tell the tool that its regions are not whole. */
void libpc_watcher_fail(const struct watcher *watcher, const struct perf_counter_error *error);
void libpc_watcher_no_memory(const struct watcher *watcher);

#endif /* LIBPC_MARK_WATCHER_H */
