/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Tracepoints, by the names and ids in tracefs. */
#ifndef LIBPC_NAMES_TRACEFS_H
#define LIBPC_NAMES_TRACEFS_H

#include <stdbool.h>
#include <perf_counter/event.h>

/* Fail if @name cannot be looked up at all. */
int libpc_tracefs_check(const char *name, struct perf_counter_error *error);

/* False if no tracepoint can match @pattern, which saves going through the list. */
bool libpc_tracepoint_may_match(const char *pattern);

/* Set the config of @hw, or give -ENOENT. @name is from the list, and so safe in a path. */
int libpc_tracepoint_find(const char *name, struct perf_counter_hw_event *hw);

/* Those of single system calls are no tracepoints to the kernel, and perf_counter lacks them. */
unsigned int libpc_tracepoint_flags(const char *name);

int libpc_tracepoint_list(perf_counter_list_fn *visit, void *arg);

#endif /* LIBPC_NAMES_TRACEFS_H */
