/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Reading a group of either back end with read(). */
#ifndef LIBPC_GROUP_CALL_H
#define LIBPC_GROUP_CALL_H

#include <perf_counter/group.h>

#include "kernel/cores.h"

/* On a hybrid CPU, a group may have to be opened once for each kind of core. */
#define MAX_PARTS	NR_KINDS

/*
 * Add up the groups of @nr members that @leaders lead. That has MAX_PARTS entries, of which
 * the last may be negative. Returns as perf_counter_group_read(), and keeps errno.
 */
int libpc_read_leaders(const int *leaders, unsigned int nr, struct perf_counter_values *values);

#endif /* LIBPC_GROUP_CALL_H */
