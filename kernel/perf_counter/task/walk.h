/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Visiting the groups of a context from process context.
 *
 * The copies of a counter, however distant, are on one list under the mutex of its
 * root. One context can hold copies from many roots. We visit them a root at a
 * time, and so never hold two mutexes.
 */
#ifndef _PERF_COUNTER_TASK_WALK_H
#define _PERF_COUNTER_TASK_WALK_H

#include "core/context.h"

struct perf_counter_visitor {
	/* Called as the owner of the context */
	bool (*wants)(const struct perf_counter_instance *leader, void *arg);
	/* Called with the mutex of the group's root held; may free the group */
	int (*visit)(struct perf_counter_instance *leader, void *arg);
};

int perf_counter_walk(struct perf_counter_context *ctx, const struct perf_counter_visitor *visitor,
		      void *arg);

#endif /* _PERF_COUNTER_TASK_WALK_H */
