/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Choosing the back end. */
#ifndef LIBPC_KERNEL_BACKEND_H
#define LIBPC_KERNEL_BACKEND_H

#include <stdbool.h>
#include <perf_counter/event.h>

#define EITHER_BACKEND	0

/* The one that the environment insists on, EITHER_BACKEND, or -EINVAL. */
int libpc_wanted_backend(struct perf_counter_error *error);

/* Whether perf_events must count @event on a kernel that has both. It may ask the kernel. */
bool libpc_native_lacks(const struct perf_counter_event *event);

#endif /* LIBPC_KERNEL_BACKEND_H */
