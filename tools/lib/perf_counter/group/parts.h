/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* A group's descriptors: one set of them, or one for each kind of core. */
#ifndef LIBPC_GROUP_PARTS_H
#define LIBPC_GROUP_PARTS_H

#include "group/state.h"

/* On the back end of @state. */
int libpc_open_parts(struct group_state *state, struct scope scope,
		     struct perf_counter_error *error);
void libpc_close_parts(struct group_state *state);

#endif /* LIBPC_GROUP_PARTS_H */
