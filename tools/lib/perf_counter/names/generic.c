// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <linux/perf_event.h>

#include "kernel/encoding.h"
#include "kernel/machine.h"
#include "names/generic.h"

#define CACHE(cache, op, result)							\
	PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_##cache, PERF_COUNTER_CACHE_OP_##op,	\
			      PERF_COUNTER_CACHE_RESULT_##result)
#define PERF_SW(id)	PERF_COUNTER_CONFIG(TYPE_OTHER_PMU, PERF_COUNT_SW_##id)
#define TOOL(id)	PERF_COUNTER_CONFIG(TYPE_TOOL, PERF_COUNTER_TOOL_##id)

const struct generic_event libpc_generic_events[] = {
	{ HW_CONFIG(CPU_CYCLES), "cycles", "cpu-cycles", "core clock cycles" },
	{ HW_CONFIG(INSTRUCTIONS), "instructions", NULL, "instructions retired" },
	{ HW_CONFIG(CACHE_REFERENCES), "cache-references", NULL, "accesses to an outer cache" },
	{ HW_CONFIG(CACHE_MISSES), "cache-misses", NULL, "misses in that cache" },
	{ HW_CONFIG(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "branches retired" },
	{ HW_CONFIG(BRANCH_MISSES), "branch-misses", NULL, "mispredicted branches" },
	{ HW_CONFIG(BUS_CYCLES), "bus-cycles", NULL, "cycles of the bus or the crystal" },
	{ HW_CONFIG(REF_CYCLES), "ref-cycles", NULL, "cycles at the nominal frequency" },
	{ HW_CONFIG(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend",
	  "cycles in which no instruction was issued" },
	{ HW_CONFIG(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend",
	  "cycles in which no instruction was executed" },
	{ CACHE(L1D, READ, ACCESS), "L1-dcache-loads", NULL, NULL },
	{ CACHE(L1D, READ, MISS), "L1-dcache-load-misses", NULL, NULL },
	{ CACHE(L1D, WRITE, ACCESS), "L1-dcache-stores", NULL, NULL },
	{ CACHE(L1D, WRITE, MISS), "L1-dcache-store-misses", NULL, NULL },
	{ CACHE(L1D, PREFETCH, ACCESS), "L1-dcache-prefetches", NULL, NULL },
	{ CACHE(L1D, PREFETCH, MISS), "L1-dcache-prefetch-misses", NULL, NULL },
	{ CACHE(L1I, READ, ACCESS), "L1-icache-loads", NULL, NULL },
	{ CACHE(L1I, READ, MISS), "L1-icache-load-misses", NULL, NULL },
	{ CACHE(L1I, PREFETCH, ACCESS), "L1-icache-prefetches", NULL, NULL },
	{ CACHE(L1I, PREFETCH, MISS), "L1-icache-prefetch-misses", NULL, NULL },
	{ CACHE(LL, READ, ACCESS), "LLC-loads", NULL, NULL },
	{ CACHE(LL, READ, MISS), "LLC-load-misses", NULL, NULL },
	{ CACHE(LL, WRITE, ACCESS), "LLC-stores", NULL, NULL },
	{ CACHE(LL, WRITE, MISS), "LLC-store-misses", NULL, NULL },
	{ CACHE(LL, PREFETCH, ACCESS), "LLC-prefetches", NULL, NULL },
	{ CACHE(LL, PREFETCH, MISS), "LLC-prefetch-misses", NULL, NULL },
	{ CACHE(DTLB, READ, ACCESS), "dTLB-loads", NULL, NULL },
	{ CACHE(DTLB, READ, MISS), "dTLB-load-misses", NULL, NULL },
	{ CACHE(DTLB, WRITE, ACCESS), "dTLB-stores", NULL, NULL },
	{ CACHE(DTLB, WRITE, MISS), "dTLB-store-misses", NULL, NULL },
	{ CACHE(DTLB, PREFETCH, ACCESS), "dTLB-prefetches", NULL, NULL },
	{ CACHE(DTLB, PREFETCH, MISS), "dTLB-prefetch-misses", NULL, NULL },
	{ CACHE(ITLB, READ, ACCESS), "iTLB-loads", NULL, NULL },
	{ CACHE(ITLB, READ, MISS), "iTLB-load-misses", NULL, NULL },
	{ CACHE(BPU, READ, ACCESS), "branch-loads", NULL, NULL },
	{ CACHE(BPU, READ, MISS), "branch-load-misses", NULL, NULL },
	{ CACHE(NODE, READ, ACCESS), "node-loads", NULL, NULL },
	{ CACHE(NODE, READ, MISS), "node-load-misses", NULL, NULL },
	{ CACHE(NODE, WRITE, ACCESS), "node-stores", NULL, NULL },
	{ CACHE(NODE, WRITE, MISS), "node-store-misses", NULL, NULL },
	{ CACHE(NODE, PREFETCH, ACCESS), "node-prefetches", NULL, NULL },
	{ CACHE(NODE, PREFETCH, MISS), "node-prefetch-misses", NULL, NULL },
	{ SW_CONFIG(CPU_CLOCK), "cpu-clock", NULL, "time by the CPU's clock" },
	{ SW_CONFIG(TASK_CLOCK), "task-clock", NULL, "time for which the thread ran" },
	{ SW_CONFIG(WALL_CLOCK), "wall-clock", NULL, "time for which the thread ran or waited" },
	{ SW_CONFIG(PAGE_FAULTS), "page-faults", "faults", "all page faults" },
	{ SW_CONFIG(CONTEXT_SWITCHES), "context-switches", "cs", "switches off a CPU" },
	{ SW_CONFIG(CPU_MIGRATIONS), "cpu-migrations", "migrations", "moves to another CPU" },
	{ SW_CONFIG(PAGE_FAULTS_MIN), "minor-faults", NULL, "page faults served from memory" },
	{ SW_CONFIG(PAGE_FAULTS_MAJ), "major-faults", NULL, "page faults that waited for I/O" },
	{ PERF_SW(ALIGNMENT_FAULTS), "alignment-faults", NULL, "misaligned accesses put right" },
	{ PERF_SW(EMULATION_FAULTS), "emulation-faults", NULL, "instructions emulated" },
	{ PERF_SW(DUMMY), "dummy", NULL, "nothing" },
	{ TOOL(DURATION), "duration_time", NULL, "nanoseconds by the wall clock" },
	{ TOOL(USER_TIME), "user_time", NULL, "nanoseconds in user mode" },
	{ TOOL(SYSTEM_TIME), "system_time", NULL, "nanoseconds in kernel mode" },
	{}
};

int libpc_generic_find(const char *name, struct perf_counter_event *event)
{
	const struct generic_event *generic = libpc_generic_events;

	while (!same_name(name, generic->name) &&
	       !same_name(name, generic->alias ?: generic->name))
		if (!(++generic)->name)
			return -ENOENT;

	event->hw.config = generic->config;
	if (has_type(generic->config, TYPE_TOOL))
		event->flags |= PERF_COUNTER_TOOL;
	if (has_type(generic->config, TYPE_OTHER_PMU))
		libpc_set_other_pmu(event, PERF_TYPE_SOFTWARE)->pmu.config[0] =
			generic->config & PERF_COUNTER_ID_MASK;
	return 0;
}

unsigned int libpc_config_flags(__u64 config)
{
	if (config == SW_CONFIG(CPU_CLOCK) || config == SW_CONFIG(TASK_CLOCK) ||
	    config == SW_CONFIG(WALL_CLOCK))
		return PERF_COUNTER_NANOSECONDS;
	return libpc_emulation_flags(config);
}
