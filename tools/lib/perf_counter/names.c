// SPDX-License-Identifier: GPL-2.0
/* The generic events, the list of all events, and the nearest to a wrong name. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "internal.h"

/* A hardware event's name is the one that sysfs uses. */
static const struct generic_event {
	__u64		config;
	const char	*name;
	const char	*alias;
	const char	*description;
} generic_events[] = {
	{ HW_CONFIG(CPU_CYCLES), "cycles", "cpu-cycles", "core clock cycles" },
	{ HW_CONFIG(INSTRUCTIONS), "instructions", NULL, "instructions retired" },
	{ HW_CONFIG(CACHE_REFERENCES), "cache-references", NULL, "accesses to an outer cache" },
	{ HW_CONFIG(CACHE_MISSES), "cache-misses", NULL, "misses in that cache" },
	{ HW_CONFIG(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "branches retired" },
	{ HW_CONFIG(BRANCH_MISSES), "branch-misses", NULL, "mispredicted branches" },
	{ HW_CONFIG(BUS_CYCLES), "bus-cycles", NULL, "cycles of the bus or the crystal" },
	{ HW_CONFIG(REF_CYCLES), "ref-cycles", NULL, "cycles at the nominal frequency" },
	{ SW_CONFIG(CPU_CLOCK), "cpu-clock", NULL, "time by the CPU's clock" },
	{ SW_CONFIG(TASK_CLOCK), "task-clock", NULL, "time for which the thread ran" },
	{ SW_CONFIG(PAGE_FAULTS), "page-faults", "faults", "all page faults" },
	{ SW_CONFIG(CONTEXT_SWITCHES), "context-switches", "cs", "switches off a CPU" },
	{ SW_CONFIG(CPU_MIGRATIONS), "cpu-migrations", "migrations", "moves to another CPU" },
	{ SW_CONFIG(PAGE_FAULTS_MIN), "minor-faults", NULL, "page faults served from memory" },
	{ SW_CONFIG(PAGE_FAULTS_MAJ), "major-faults", NULL, "page faults that waited for I/O" },
	{}
};

int libpc_generic_find(const char *name, struct perf_counter_hw_event *hw)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if (same_name(name, event->name) || same_name(name, event->alias ?: event->name)) {
			hw->config = event->config;
			return 0;
		}
	}
	return -ENOENT;
}

const char *libpc_generic_name(__u64 config)
{
	for (const struct generic_event *event = generic_events; event->name; event++)
		if (event->config == config)
			return event->name;
	return NULL;
}

unsigned int libpc_config_flags(__u64 config)
{
	if (config == SW_CONFIG(CPU_CLOCK) || config == SW_CONFIG(TASK_CLOCK))
		return PERF_COUNTER_NANOSECONDS;
	return libpc_is_modelled(config) ? PERF_COUNTER_MODELLED : 0;
}

static int list_generic(unsigned int kinds, perf_counter_list_fn *visit, void *arg)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		bool hardware = uses_pmu(event->config);
		const struct perf_counter_event_info info = {
			.name = event->name,
			.alias = event->alias,
			.description = event->description,
			.kind = hardware ? PERF_COUNTER_KIND_HARDWARE : PERF_COUNTER_KIND_SOFTWARE,
			.flags = libpc_config_flags(event->config),
		};
		int result;

		if (!(kinds & info.kind) || (hardware && !libpc_pmu_has(event->name)))
			continue;
		result = visit(&info, arg);
		if (result)
			return result;
	}
	return 0;
}

int perf_counter_list(unsigned int kinds, perf_counter_list_fn *visit, void *arg)
{
	int result;

	if (!libpc_kernel_has_counters())
		return -ENOSYS;

	result = list_generic(kinds, visit, arg);
	if (!result && kinds & PERF_COUNTER_KIND_MODEL && !libpc_pmu_is("none"))
		result = libpc_model_list(visit, arg);
	if (!result && kinds & PERF_COUNTER_KIND_TRACEPOINT)
		result = libpc_tracepoint_list(visit, arg);
	return result;
}

struct nearest {
	const char	*wanted;
	unsigned int	distance;
	char		name[NAME_BYTES];
};

/*
 * Insertions, deletions, changes and swaps of neighbours, by three rolling rows.
 * It gives up once the distance is sure to reach @limit.
 */
static unsigned int edit_distance(const char *a, const char *b, unsigned int limit)
{
	size_t a_length = strlen(a), b_length = strnlen(b, NAME_BYTES - 1);
	unsigned int rows[3][NAME_BYTES];

	if (MAX(a_length, b_length) - MIN(a_length, b_length) >= limit)
		return limit;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i - 1) % 3], least = i;

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				row[j] = MIN(row[j], rows[(i - 2) % 3][j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least >= limit)
			return limit;
	}
	return rows[a_length % 3][b_length];
}

static void consider(struct nearest *nearest, const char *name)
{
	unsigned int distance = edit_distance(nearest->wanted, name, nearest->distance);

	/* "instr" and "sched_switch" are near to what they are a part of. */
	if (strlen(nearest->wanted) >= 3 && strcasestr(name, nearest->wanted))
		distance = MIN(distance, 2);
	if (distance < nearest->distance) {
		nearest->distance = distance;
		snprintf(nearest->name, sizeof(nearest->name), "%s", name);
	}
}

static int consider_listed(const struct perf_counter_event_info *info, void *nearest)
{
	consider(nearest, info->name);
	return 0;
}

int libpc_unknown_name(const char *name, struct perf_counter_error *error)
{
	struct nearest nearest = { .wanted = name, .distance = UINT_MAX };

	for (const struct generic_event *event = generic_events; event->name; event++) {
		consider(&nearest, event->name);
		if (event->alias)
			consider(&nearest, event->alias);
	}
	if (error && nearest.distance > 1)
		perf_counter_list(PERF_COUNTER_KIND_MODEL | PERF_COUNTER_KIND_TRACEPOINT,
				  consider_listed, &nearest);

	return libpc_fail(error, ENOENT,
			  "no event is called '%s'; the nearest is '%s', and 'perf-counter list' shows them all",
			  name, nearest.name);
}
