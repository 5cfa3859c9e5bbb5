/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The PMUs of perf_events, as sysfs describes them. */
#ifndef LIBPC_KERNEL_PMUS_H
#define LIBPC_KERNEL_PMUS_H

#include <stdbool.h>
#include <stddef.h>

#define PMUS_DIR	"/sys/bus/event_source/devices/"

/* Read the file that @folder and @name, which may be any text, name in the PMU's directory. */
bool libpc_pmu_read(const char *pmu, const char *folder, const char *name, char *text, size_t size);

/* Its number for perf_event_attr, or -1 if there is no such PMU. */
long long libpc_pmu_type(const char *pmu);

/* Whether it counts only whole CPUs, and only through some. */
bool libpc_pmu_is_uncore(const char *pmu);

/* Set @sort, of NAME_BYTES, to the PMU's name less the number at its end. */
void libpc_pmu_sort(const char *pmu, char *sort);

/*
 * Whether @pmu is of the sort @wanted. "uncore_imc_1" is of the sorts "uncore_imc_1",
 * "uncore_imc" and "imc", and of any pattern that matches one of these.
 */
bool libpc_pmu_matches(const char *pmu, const char *wanted);

typedef int visit_name_fn(const char *name, void *arg);

/* Each visits names in order, until @visit gives something else than 0, and returns that. */
int libpc_each_pmu(visit_name_fn *visit, void *arg);
int libpc_each_pmu_event(const char *pmu, visit_name_fn *visit, void *arg);

#endif /* LIBPC_KERNEL_PMUS_H */
