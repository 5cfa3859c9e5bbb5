/* SPDX-License-Identifier: GPL-2.0 */
/* Answering a wrong name with the nearest real one. */
#ifndef LIBPC_NAMES_NEAREST_H
#define LIBPC_NAMES_NEAREST_H

#include <perf_counter/event.h>

/* Always -ENOENT. */
int libpc_unknown_name(const char *name, struct perf_counter_error *error);

#endif /* LIBPC_NAMES_NEAREST_H */
