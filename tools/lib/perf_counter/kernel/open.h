/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Opening one counter, on either back end. */
#ifndef LIBPC_KERNEL_OPEN_H
#define LIBPC_KERNEL_OPEN_H

#include <stdbool.h>
#include <perf_counter/event.h>

#include "kernel/scope.h"

/* As perf_counter_event_open(), for one kind of core or for ANY_KIND. */
int libpc_event_open(int backend, struct perf_counter_event *event, int kind, struct scope scope,
		     int group_fd, struct perf_counter_error *error);

/* Whether @backend has the hardware event @config, on some core. */
bool libpc_has_event(int backend, __u64 config);

#endif /* LIBPC_KERNEL_OPEN_H */
