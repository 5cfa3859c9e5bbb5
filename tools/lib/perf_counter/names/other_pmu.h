/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Events that only perf_events has, outside the core's PMU: "msr/tsc/",
 * "uncore_imc/event=4,umask=3/", "mem:0x1000/8:w".
 *
 * For a name that is none of its own each gives -ENOENT, and leaves @error alone.
 */
#ifndef LIBPC_NAMES_OTHER_PMU_H
#define LIBPC_NAMES_OTHER_PMU_H

#include <perf_counter/event.h>

#define BREAKPOINT_PREFIX	"mem:"

/* The @terms of the PMUs of the sort @pmu. One called "name" names @event. */
int libpc_pmu_terms(const char *pmu, char *terms, struct perf_counter_event *event,
		    struct perf_counter_error *error);

/* A name from the vendor's list or from sysfs, on whichever PMU has it. */
int libpc_pmu_find(const char *name, struct perf_counter_event *event,
		   struct perf_counter_error *error);

int libpc_breakpoint_find(const char *name, struct perf_counter_event *event,
			  struct perf_counter_error *error);

#endif /* LIBPC_NAMES_OTHER_PMU_H */
