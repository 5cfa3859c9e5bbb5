// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "gate/costs.h"
#include "util/json_file.h"
#include "util/util.h"

const struct cost_kind cost_kinds[NR_COSTS] = {
	[COST_INSTRUCTIONS]	= { "instructions", "instructions", UNIT_COUNT, 0.4 },
	[COST_CPU_TIME]		= { "cpu_time", "CPU time", UNIT_NS, 4 },
	[COST_ELAPSED_TIME]	= { "elapsed_time", "elapsed time", UNIT_NS, 4 },
	[COST_PEAK_MEMORY]	= { "peak_memory", "peak memory", UNIT_BYTES, 0 },
	[COST_CYCLES]		= { "cycles", "cycles", UNIT_COUNT, 1 },
	[COST_KERNEL_CYCLES]	= { "kernel_cycles", "cycles in the kernel", UNIT_COUNT, 1 },
	[COST_L1_MISSES]	= { "l1_misses", "first-level cache misses", UNIT_COUNT, 3 },
	[COST_L2_MISSES]	= { "l2_misses", "second-level cache misses", UNIT_COUNT, 4 },
	[COST_LL_MISSES]	= { "ll_misses", "last-level cache misses", UNIT_COUNT, 40 },
	[COST_UNPREFETCHED]	= { "unprefetched", "scattered accesses to memory",
				    UNIT_COUNT, 35 },
	[COST_TLB_MISSES]	= { "tlb_misses", "TLB misses", UNIT_COUNT, 30 },
	[COST_TRANSFERS]	= { "transfers", "cache lines moved between CPUs",
				    UNIT_COUNT, 100 },
	[COST_MISPREDICTIONS]	= { "mispredictions", "branch mispredictions", UNIT_COUNT, 20 },
	[COST_DIVISIONS]	= { "divisions", "divisions", UNIT_COUNT, 12 },
	[COST_ATOMICS]		= { "atomics", "atomic operations and fences", UNIT_COUNT, 18 },
	[COST_FAILED_FORWARDS]	= { "failed_forwards", "loads that wait for a narrower store",
				    UNIT_COUNT, 16 },
	[COST_REP_BYTES]	= { "rep_bytes", "bytes copied or filled by rep",
				    UNIT_COUNT, 0.04 },
	[COST_PAGE_FAULTS]	= { "page_faults", "page faults", UNIT_COUNT, 5000 },
	[COST_SWITCHES]		= { "switches", "context switches", UNIT_COUNT, 4000 },
	[COST_KERNEL_BYTES]	= { "kernel_bytes", "bytes read or written", UNIT_COUNT, 0.5 },
	[COST_IDLE_TIME]	= { "idle_time", "waiting", UNIT_NS, 4 },
};

enum cost cost_by_key(const char *key)
{
	enum cost cost = 0;

	while (cost < NR_COSTS && strcmp(key, cost_kinds[cost].key))
		cost++;
	return cost;
}

void costs_add_calls(struct costs *costs, const char *name, int64_t count)
{
	size_t at = costs->nr_calls;

	/* From the end, since names mostly come in order. */
	while (at && strcmp(costs->calls[at - 1].name, name) >= 0)
		at--;
	if (at == costs->nr_calls || strcmp(costs->calls[at].name, name)) {
		costs->calls = grow_array(costs->calls, costs->nr_calls, sizeof(*costs->calls));
		memmove(&costs->calls[at + 1], &costs->calls[at],
			(costs->nr_calls++ - at) * sizeof(*costs->calls));
		costs->calls[at] = (struct calls){ xstrdup(name), 0 };
	}
	costs->calls[at].count += count;
}

void costs_add(struct costs *sum, const struct costs *more, int times)
{
	for (int i = 0; i < NR_COSTS; i++)
		sum->of[i] += times * more->of[i];
	for (size_t i = 0; i < more->nr_calls; i++)
		costs_add_calls(sum, more->calls[i].name, times * more->calls[i].count);
}

void costs_free(struct costs *costs)
{
	for (size_t i = 0; i < costs->nr_calls; i++)
		free(costs->calls[i].name);
	free(costs->calls);
	*costs = (struct costs){};
}

static void set_count(json_t *object, const char *key, int64_t count)
{
	if (count)
		json_object_set_new(object, key, json_integer(count));
}

json_t *costs_to_json(const struct costs *costs)
{
	json_t *json = json_object(), *calls = json_object();

	for (int i = 0; i < NR_COSTS; i++)
		set_count(json, cost_kinds[i].key, costs->of[i]);
	for (size_t i = 0; i < costs->nr_calls; i++)
		set_count(calls, costs->calls[i].name, costs->calls[i].count);
	if (json_object_size(calls))
		json_object_set(json, "calls", calls);
	json_decref(calls);
	return json;
}

/* A name goes into messages as it is, so it must be a plain word. */
static bool is_call_name(const char *name)
{
	return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

bool costs_from_json(struct costs *costs, const json_t *json)
{
	json_t *calls = json_object_get(json, "calls"), *value;
	const char *name;
	uint64_t count;

	for (int i = 0; i < NR_COSTS; i++) {
		value = json_object_get(json, cost_kinds[i].key);
		if (value && !json_get_count(value, &count))
			return false;
		costs->of[i] = value ? count : 0;
	}
	json_object_foreach(calls, name, value) {
		if (!is_call_name(name) || !json_get_count(value, &count))
			return false;
		costs_add_calls(costs, name, count);
	}
	return json_is_object(json) && (!calls || json_is_object(calls));
}
