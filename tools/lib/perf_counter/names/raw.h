/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Events of the core by their codes, as perf spells them: "r01c4" and
 * "cpu/event=0xc4,umask=1/". For one kind of core, its name stands for "cpu".
 *
 * For a name of another form each gives -ENOENT, and leaves @error alone.
 */
#ifndef LIBPC_NAMES_RAW_H
#define LIBPC_NAMES_RAW_H

#include <perf_counter/event.h>

/* "r01c4" */
int libpc_raw_find(const char *name, struct perf_counter_event *event,
		   struct perf_counter_error *error);

/* A name from the vendor's list or from sysfs, on each kind of core that has it. */
int libpc_core_find(const char *name, struct perf_counter_event *event,
		    struct perf_counter_error *error);

/* The @terms of a kind of core, or of ANY_KIND. One called "name" names @event. */
int libpc_core_terms(int kind, char *terms, struct perf_counter_event *event,
		     struct perf_counter_error *error);

#endif /* LIBPC_NAMES_RAW_H */
