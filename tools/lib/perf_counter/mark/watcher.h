/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The tool that watches this process's marks: finding it, and writing to its table. */
#ifndef LIBPC_MARK_WATCHER_H
#define LIBPC_MARK_WATCHER_H

#include <stdbool.h>
#include <sys/stat.h>
#include <internal/mark_protocol.h>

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
	int			file;		/* unless the program has closed it */
	struct stat		identity;	/* of that file */
	struct mark_table	*table;
};

/* False if no tool watches, or it cannot be served. */
bool libpc_watcher_find(struct watcher *watcher);

/* A new record in the table, or NULL after telling the tool. */
struct mark_record *libpc_watcher_add_record(struct watcher *watcher, const char *name,
					     struct mark_owner owner);

/* The record that is so many bytes after the first, or NULL if it is not whole yet. */
const struct mark_record *libpc_watcher_record_at(struct watcher *watcher, __u64 offset);

/* Give @fd an owner, by which mark/source.h knows it again. */
void libpc_own_descriptor(int fd, pid_t tid);

/* Tell the tool that its regions are not whole. */
void libpc_watcher_fail(const struct watcher *watcher, const struct perf_counter_error *error);
void libpc_watcher_no_memory(const struct watcher *watcher);

#endif /* LIBPC_MARK_WATCHER_H */
