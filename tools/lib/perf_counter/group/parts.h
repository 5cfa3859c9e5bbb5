/* SPDX-License-Identifier: GPL-2.0 */
/* A group's descriptors: on which back end they are opened, and for which kinds of core. */
#ifndef LIBPC_GROUP_PARTS_H
#define LIBPC_GROUP_PARTS_H

#include "group/state.h"

/* @backend may be EITHER_BACKEND. Sets that of @state, and its descriptors. */
int libpc_open_parts(struct group_state *state, int backend, pid_t pid, int cpu,
		     struct perf_counter_error *error);
void libpc_close_parts(struct group_state *state);

#endif /* LIBPC_GROUP_PARTS_H */
