/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Model-specific events, from libpfm4. Its tables are megabytes that most
 * programs never need, so it is loaded by the first name that does.
 */
#ifndef LIBPC_NAMES_PFM_H
#define LIBPC_NAMES_PFM_H

#include <perf_counter/event.h>

/* Fill in @event. For a name that libpfm4 lacks this gives -ENOENT, and leaves @error alone. */
int libpc_model_find(const char *name, struct perf_counter_event *event,
		     struct perf_counter_error *error);

int libpc_model_list(perf_counter_list_fn *visit, void *arg);

/* Why libpfm4 has no names for this CPU and what to do, or NULL if it has. */
const char *libpc_model_advice(void);

#endif /* LIBPC_NAMES_PFM_H */
