/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Answering a wrong name with the nearest real one. */
#ifndef LIBPC_NAMES_NEAREST_H
#define LIBPC_NAMES_NEAREST_H

#include <perf_counter/event.h>

/* Always -ENOENT. */
int libpc_unknown_name(const char *name, struct perf_counter_error *error);

#endif /* LIBPC_NAMES_NEAREST_H */
