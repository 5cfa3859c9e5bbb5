/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* The kinds of core of a hybrid CPU. To perf_events, each is a PMU of its own. */
#ifndef LIBPC_KERNEL_CORES_H
#define LIBPC_KERNEL_CORES_H

#include <stdbool.h>
#include <perf_counter/event.h>

enum { ANY_KIND = -1, KIND_PERFORMANCE, KIND_EFFICIENCY, KIND_LOW_POWER, NR_KINDS };

#define KIND_BIT(kind)	(1U << (kind))
#define ALL_KINDS	(KIND_BIT(NR_KINDS) - 1)

static inline int first_kind(unsigned int kinds)
{
	return __builtin_ctz(kinds);
}

/* To perf_counter, the low-power cores are efficiency cores. */
static inline enum perf_counter_core_type core_type_of_kind(int kind)
{
	return kind == KIND_PERFORMANCE ? PERF_COUNTER_CORE_PERFORMANCE :
					  PERF_COUNTER_CORE_EFFICIENCY;
}

/* The name of the kind's PMU, which is "cpu" for ANY_KIND. */
const char *libpc_kind_name(int kind);

/* The kind that has this name, or NR_KINDS. */
int libpc_find_kind(const char *name);

/* The kinds that this CPU has and the kernel tells apart; 0 unless it is a hybrid. */
unsigned int libpc_core_kinds(void);

/* Whether the CPU has low-power cores, which this kernel takes for efficiency cores. */
bool libpc_hides_low_power(void);

/* Whether perf_events has a PMU for each kind, so that an event must name one. */
bool libpc_perf_is_hybrid(void);

#endif /* LIBPC_KERNEL_CORES_H */
