// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include "internal.h"
#include "kernel/cores.h"
#include "kernel/machine.h"
#include "kernel/pmus.h"

/* Its low-power cores are a generation older than its efficiency cores. */
#define ARROW_LAKE_H	"GenuineIntel-6-C5"

const char *libpc_kind_name(int kind)
{
	static const char *const names[NR_KINDS] = { "cpu_core", "cpu_atom", "cpu_lowpower" };

	return kind == ANY_KIND ? "cpu" : names[kind];
}

int libpc_find_kind(const char *name)
{
	int kind = ANY_KIND;

	while (kind < NR_KINDS && !same_name(name, libpc_kind_name(kind)))
		kind++;
	return kind;
}

static bool has_pmu(int kind)
{
	return libpc_pmu_type(libpc_kind_name(kind)) >= 0;
}

unsigned int libpc_core_kinds(void)
{
	static unsigned int known;
	unsigned int kinds = __atomic_load_n(&known, __ATOMIC_RELAXED);

	if (kinds || !libpc_is_hybrid())
		return kinds;
	kinds = KIND_BIT(KIND_PERFORMANCE) | KIND_BIT(KIND_EFFICIENCY);
	if (has_pmu(KIND_LOW_POWER))
		kinds |= KIND_BIT(KIND_LOW_POWER);
	__atomic_store_n(&known, kinds, __ATOMIC_RELAXED);
	return kinds;
}

bool libpc_hides_low_power(void)
{
	return starts_with(perf_counter_cpu_id(), ARROW_LAKE_H) &&
	       !(libpc_core_kinds() & KIND_BIT(KIND_LOW_POWER));
}

bool libpc_perf_is_hybrid(void)
{
	return libpc_is_hybrid() && has_pmu(KIND_PERFORMANCE) && has_pmu(KIND_EFFICIENCY);
}

const char *perf_counter_core_kind(unsigned int kind)
{
	if (kind >= NR_KINDS || !(libpc_core_kinds() & KIND_BIT(kind)))
		return NULL;
	return libpc_kind_name(kind);
}
