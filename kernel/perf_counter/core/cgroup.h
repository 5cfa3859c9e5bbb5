/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a cgroup has while counters are limited to it. sched/cgroup.h says how they count.
 *
 * core/context.h explains how the fields are marked.
 */
#ifndef _PERF_COUNTER_CORE_CGROUP_H
#define _PERF_COUNTER_CORE_CGROUP_H

#include <linux/rcupdate.h>

#include "core/context.h"

struct cgroup;

enum perf_counter_cgroup_kind {
	CGROUP_FOLLOWERS,	/* take their counts from a shared group */
	CGROUP_OWNERS,		/* have slots, timers and periods of their own */
	NR_CGROUP_KINDS
};

/* [both] The copies of one kind that one cgroup has on one CPU */
struct perf_counter_cgroup_copies {
	struct list_head list;
	unsigned int nr;
	u32 seq;			/* [owner] odd while the CPU is in the cgroup */
};

struct perf_counter_cgroup {
	/* [const] */
	struct perf_counter_cgroup_copies __percpu *copies[NR_CGROUP_KINDS];
	struct cgroup *cgroup;		/* holds a reference */

	/* Under cgroups_mutex */
	struct list_head node;
	unsigned int users;		/* counters */

	struct perf_counter_context root;
	struct rcu_head rcu;
};

#endif /* _PERF_COUNTER_CORE_CGROUP_H */
