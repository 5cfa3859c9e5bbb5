/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * One group, as one thread counts it. A program may close any descriptor and get its number
 * again for a file. So ours are given that thread as their owner, which fcntl() can check.
 */
#ifndef LIBPC_MARK_SOURCE_H
#define LIBPC_MARK_SOURCE_H

#include "group/call.h"
#include "internal.h"
#include "mark/watcher.h"

struct source {
	struct perf_counter_group	*own;		/* NULL if it is lent */
	int				leaders[MAX_PARTS];
	bool				counts_all;	/* that its process has started */
	__u64				overhead[PERF_COUNTER_MAX_MEMBERS];
};

/* For the calling thread. False after telling the tool. */
bool libpc_source_open(struct source *source, const struct watcher *watcher,
		       const struct watched_group *group);

/* Whether the descriptors that thread @tid has opened are still the counters' */
bool libpc_source_is_open(const struct source *source, pid_t tid);
void libpc_source_close(struct source *source, pid_t tid);

#endif /* LIBPC_MARK_SOURCE_H */
