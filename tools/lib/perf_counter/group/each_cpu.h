/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * A cgroup's group through perf_events, which needs it once for each CPU. The group's own
 * state has no counters then, and heads a list of states that have.
 *
 * If a CPU's last event of any cgroup is closed while some cgroup runs there, perf_events
 * takes that one to run on until it has next come and gone. Its events gain time enabled
 * meanwhile, and would be scaled up by any factor. A witness is a software event beside the
 * group. It never waits for a turn, so what it seems to have waited is that false time.
 */
#ifndef LIBPC_GROUP_EACH_CPU_H
#define LIBPC_GROUP_EACH_CPU_H

#include "group/state.h"

static inline bool is_on_each_cpu(const struct group_state *head)
{
	return head->cgroup >= 0;
}

/* After a failure, it is still to be closed. */
int libpc_each_cpu_open(struct group_state *head, struct scope scope,
			struct perf_counter_error *error);
void libpc_each_cpu_close(struct group_state *head);

/* Whether a CPU has come online that has no counters. */
bool libpc_each_cpu_lacks_one(const struct group_state *head);

/* Give those theirs, disabled, and mark those that have ended. Reads may go on meanwhile. */
int libpc_each_cpu_catch_up(struct group_state *head);

/* Enable them before the counters, and disable them after. */
void libpc_each_cpu_switch_witnesses(const struct group_state *head, bool on);

/* As libpc_read_leaders(), summed over the CPUs. */
int libpc_each_cpu_read(const struct group_state *head, struct perf_counter_values *values);

#endif /* LIBPC_GROUP_EACH_CPU_H */
