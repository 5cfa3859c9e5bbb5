/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The events that have one name on every CPU, which is perf's. */
#ifndef LIBPC_NAMES_GENERIC_H
#define LIBPC_NAMES_GENERIC_H

#include <perf_counter/event.h>

struct generic_event {
	__u64		config;
	const char	*name;
	const char	*alias;
	const char	*description;
};

/* The last has no name. One of TYPE_OTHER_PMU is a software event of perf_events, by its id. */
extern const struct generic_event libpc_generic_events[];

/* Make @event the one of this name, or give -ENOENT. */
int libpc_generic_find(const char *name, struct perf_counter_event *event);

/* %PERF_COUNTER_NANOSECONDS, %PERF_COUNTER_MODELLED and %PERF_COUNTER_SIMULATED, for any config. */
unsigned int libpc_config_flags(__u64 config);

#endif /* LIBPC_NAMES_GENERIC_H */
