/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A group's counters as a whole, and the choice of their back end. */
#ifndef LIBPC_GROUP_COUNTERS_H
#define LIBPC_GROUP_COUNTERS_H

#include "group/each_cpu.h"

/* @backend may be EITHER_BACKEND. Sets that of @state, and its descriptors. */
int libpc_open_counters(struct group_state *state, int backend, struct scope scope,
			struct perf_counter_error *error);
void libpc_close_counters(struct group_state *state);

/* As libpc_read_leaders(). */
static inline int read_counters(const struct group_state *state, struct perf_counter_values *values)
{
	return is_on_each_cpu(state) ? libpc_each_cpu_read(state, values) :
				       libpc_read_leaders(state->leaders, state->nr, values);
}

#endif /* LIBPC_GROUP_COUNTERS_H */
