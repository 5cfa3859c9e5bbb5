/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting a counter on a cgroup, and closing it.
 */
#ifndef _PERF_COUNTER_TASK_CGROUP_H
#define _PERF_COUNTER_TASK_CGROUP_H

#include "core/counter.h"
#include "core/refuse.h"

#ifdef CONFIG_CGROUPS

int perf_counter_install_in_cgroup(struct perf_counter *counter, int fd,
				   struct perf_counter *leader, enum perf_counter_reason *why);
void perf_counter_close_in_cgroup(struct perf_counter *counter);

#else

static inline int
perf_counter_install_in_cgroup(struct perf_counter *counter, int fd, struct perf_counter *leader,
			       enum perf_counter_reason *why)
{
	return perf_counter_refuse(why, PERF_COUNTER_REASON_NOT_A_CGROUP);
}

static inline void perf_counter_close_in_cgroup(struct perf_counter *counter) { }

#endif

#endif /* _PERF_COUNTER_TASK_CGROUP_H */
