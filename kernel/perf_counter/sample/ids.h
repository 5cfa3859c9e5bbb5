/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How records name a thread.
 */
#ifndef _PERF_COUNTER_SAMPLE_IDS_H
#define _PERF_COUNTER_SAMPLE_IDS_H

#include <linux/pid.h>
#include <linux/pid_namespace.h>

#include "core/counter.h"

/* The ids of @task as the opener of @counter sees them; 0 if it does not. */
static inline void perf_counter_task_ids(const struct perf_counter *counter,
					 struct task_struct *task, u32 *pid, u32 *tid)
{
	if (likely(counter->opener.pid_ns == &init_pid_ns)) {
		*pid = task_tgid_nr(task);
		*tid = task_pid_nr(task);
	} else {
		*pid = task_tgid_nr_ns(task, counter->opener.pid_ns);
		*tid = task_pid_nr_ns(task, counter->opener.pid_ns);
	}
}

#endif /* _PERF_COUNTER_SAMPLE_IDS_H */
