/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Finding a cgroup by its path. */
#ifndef LIBPC_KERNEL_CGROUP_H
#define LIBPC_KERNEL_CGROUP_H

#include <perf_counter/event.h>

/* As perf_counter_cgroup_open(), for @backend, which may be EITHER_BACKEND. */
int libpc_cgroup_open(int backend, const char *path, struct perf_counter_error *error);

#endif /* LIBPC_KERNEL_CGROUP_H */
