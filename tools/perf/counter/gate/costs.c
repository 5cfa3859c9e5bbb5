// SPDX-License-Identifier: GPL-2.0
#include "gate/costs.h"
#include "util/json_file.h"

const struct cost_name cost_names[NR_COSTS] = {
	[COST_CYCLES]		= { "cycles",		"estimated cycles" },
	[COST_INSTRUCTIONS]	= { "instructions",	"instructions" },
	[COST_L1_MISSES]	= { "l1_misses",	"first-level cache misses" },
	[COST_LL_MISSES]	= { "ll_misses",	"last-level cache misses" },
	[COST_MISPREDICTIONS]	= { "mispredictions",	"branch mispredictions" },
	[COST_REP_BYTES]	= { "rep_bytes",	"bytes moved by rep" },
};

void costs_add(struct costs *sum, const struct costs *more)
{
	for (int i = 0; i < NR_COSTS; i++)
		sum->of[i] += more->of[i];
}

void costs_estimate_cycles(struct costs *costs, const struct weights *weights)
{
	costs->of[COST_CYCLES] = 0;
	for (int i = FIRST_CAUSE; i < NR_COSTS; i++)
		costs->of[COST_CYCLES] += (int64_t)((long double)weights->of[i] * costs->of[i]);
}

json_t *costs_to_json(const struct costs *costs)
{
	json_t *json = json_object();

	for (int i = 0; i < NR_COSTS; i++)
		if (costs->of[i])
			json_object_set_new(json, cost_names[i].key, json_integer(costs->of[i]));
	return json;
}

bool costs_from_json(struct costs *costs, const json_t *json)
{
	for (int i = 0; i < NR_COSTS; i++) {
		const json_t *value = json_object_get(json, cost_names[i].key);
		uint64_t count = 0;

		if (value && !json_get_count(value, &count))
			return false;
		costs->of[i] = count;
	}
	return !json || json_is_object(json);
}
