/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Reading a group of perf_events with rdpmc, through the page that each member has. */
#ifndef LIBPC_GROUP_PERF_PAGES_H
#define LIBPC_GROUP_PERF_PAGES_H

#include "group/state.h"

/* Map all of the pages, or none if they would be of no use. */
void libpc_perf_pages_map(struct group_state *state);
void libpc_perf_pages_unmap(struct group_state *state);

/* For the counted thread, once the pages are mapped. False if read() must serve. */
bool libpc_perf_pages_read(const struct group_state *state, struct perf_counter_values *values);
bool libpc_perf_pages_read_leader(const struct group_state *state, __u64 *count);

#endif /* LIBPC_GROUP_PERF_PAGES_H */
