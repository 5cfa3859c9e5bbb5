/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The inherited copies of a counter. All of this needs the mutex of its root.
 */
#ifndef _PERF_COUNTER_TASK_COPY_H
#define _PERF_COUNTER_TASK_COPY_H

#include "core/context.h"

void perf_counter_init_copy(struct perf_counter_instance *copy, struct perf_counter_instance *from,
			    struct perf_counter_context *ctx, struct perf_counter_instance *before);
int perf_counter_copy_group(struct perf_counter_instance *leader, struct perf_counter_context *ctx,
			    bool hidden);
int perf_counter_give_copy(struct perf_counter_instance *leader, struct perf_counter_context *ctx);
void perf_counter_free_copy(struct perf_counter_instance *copy);
void perf_counter_init_copies(void);

#endif /* _PERF_COUNTER_TASK_COPY_H */
