/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shared groups. A cgroup's group that only counts needs no registers of its own: its
 * copies follow those of a CPU-wide group that has the same events, and that no file
 * leads to. All cgroups with those events follow the same one.
 *
 * The caller keeps any two of these calls apart, and the cgroup's group from changing.
 */
#ifndef _PERF_COUNTER_TASK_SHARED_H
#define _PERF_COUNTER_TASK_SHARED_H

#include "core/counter.h"

struct perf_counter_shared;

struct perf_counter_shared *perf_counter_get_shared(struct perf_counter *counter,
						    struct perf_counter *leader,
						    enum perf_counter_reason *why);
bool perf_counter_can_replace(const struct perf_counter_shared *group,
			      const struct perf_counter *shared);
bool perf_counter_can_replace_any(const struct perf_counter_shared *group);
void perf_counter_follow(struct perf_counter *counter, struct perf_counter_shared *group);
void perf_counter_unfollow(struct perf_counter *shared);
void perf_counter_close_unfollowed(void);

#endif /* _PERF_COUNTER_TASK_SHARED_H */
