/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Giving a copy of a group to every thread of a running process.
 *
 * New threads join the end of the process's list, so one pass over it meets all
 * that can be found by the time that it ends. That leaves a thread whose parent
 * got its copy in the middle of the fork. The copy sets ctx->lifetime.attached, and the
 * parent, which tests that once its child can be found, makes up for it.
 */
#ifndef _PERF_COUNTER_TASK_ATTACH_H
#define _PERF_COUNTER_TASK_ATTACH_H

#include "core/counter.h"

typedef bool (*perf_counter_allowed_fn)(const struct perf_counter *counter,
					struct task_struct *task);

int perf_counter_attach(struct perf_counter *counter, struct task_struct *process,
			perf_counter_allowed_fn allowed);

#endif /* _PERF_COUNTER_TASK_ATTACH_H */
