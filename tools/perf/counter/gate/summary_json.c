// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "gate/file.h"
#include "gate/summary.h"
#include "util/json.h"

static const char *const standings[NR_STANDINGS] = {
	[STANDING_SLOWER] = "slower", [STANDING_UNJUDGED] = "unjudged",
	[STANDING_CHANGED] = "changed", [STANDING_NEW] = "new",
	[STANDING_REMOVED] = "removed", [STANDING_UNCHANGED] = "unchanged",
};

static json_t *per_call(const struct comparison *comparison, long double amount)
{
	amount /= comparison->calls;
	return amount == floorl(amount) ? json_integer(amount) : json_real(amount);
}

static json_t *limit_to_json(uint64_t limit)
{
	return limit == NO_LIMIT ? json_null() : json_real((double)limit / PERCENT);
}

static json_t *check_to_json(const struct comparison *comparison, const struct check *check)
{
	return json_pack("{s:s?, s:s, s:o, s:o, s:o, s:b}", "region", comparison->region,
			 "count", check->key, "before", per_call(comparison, check->before),
			 "now", per_call(comparison, check->now),
			 "max_increase", limit_to_json(check->limit), "passed", check->passed);
}

static json_t *change_to_json(const struct comparison *comparison,
			      const struct function_change *change)
{
	json_t *why = json_array(), *words = json_array(), *rise = json_object();
	json_t *calls = json_object();

	for (size_t i = 0; i < change->nr_reasons; i++) {
		const struct reason *reason = &change->reasons[i];

		json_array_append_new(why, json_string(reason->key));
		json_array_append_new(words,
				      json_string(words_of_reason(reason, comparison->calls).text));
	}
	for (int i = 0; i < NR_COSTS; i++)
		if (i != COST_ELAPSED_TIME && i != COST_PEAK_MEMORY)
			json_object_set_new(rise, cost_kinds[i].key,
					    per_call(comparison, change->rise.of[i]));
	for (size_t i = 0; i < change->rise.nr_calls; i++)
		if (change->rise.calls[i].count)
			json_object_set_new(calls, change->rise.calls[i].name,
					    per_call(comparison, change->rise.calls[i].count));
	json_object_set_new(rise, "calls", calls);
	return json_pack("{s:s?, s:s, s:s, s:s?, s:o, s:o, s:o}", "region", comparison->region,
			 "function", change->function, "file", change->file,
			 "caller", change->caller ? change->caller->name : NULL,
			 "why", why, "reasons", words, "change", rise);
}

static json_t *region_to_json(const struct comparison *comparison)
{
	return json_pack("{s:s, s:s, s:I, s:I}", "region", comparison->region,
			 "status", standings[comparison->standing],
			 "calls_before", (json_int_t)comparison->sides.old.calls,
			 "calls_now", (json_int_t)comparison->sides.new.calls);
}

/* Those of what is slower come first. */
static json_t *functions_to_json(const struct verdict *verdict)
{
	json_t *slower = json_array(), *others = json_array();

	for (size_t i = 0; i < verdict->nr_comparisons; i++) {
		const struct comparison *comparison = &verdict->comparisons[i];
		const struct function_changes *changes = &comparison->changes;
		json_t *array = comparison->standing == STANDING_SLOWER ? slower : others;

		for (size_t j = 0; j < changes->nr; j++)
			json_array_append_new(array, change_to_json(comparison, &changes->at[j]));
	}
	json_array_extend(slower, others);
	json_decref(others);
	return slower;
}

static json_t *verdict_to_json(const struct verdict *verdict)
{
	json_t *checks = json_array(), *regions = json_array(), *libraries = json_array();
	struct limited whole = { .benchmark = verdict->name };

	for (size_t i = 0; i < verdict->nr_comparisons; i++) {
		const struct comparison *comparison = &verdict->comparisons[i];

		if (comparison->region)
			json_array_append_new(regions, region_to_json(comparison));
		for (size_t j = 0; j < comparison->nr_checks; j++)
			json_array_append_new(checks,
					      check_to_json(comparison, &comparison->checks[j]));
	}
	for (size_t i = 0; i < buffer_count(&verdict->libraries, char *); i++)
		json_array_append_new(libraries, json_text(((char **)verdict->libraries.data)[i]));
	return json_pack("{s:s, s:s, s:o?, s:b, s:o, s:b, s:o, s:o, s:o, s:o}",
			 "benchmark", verdict->name, "status", standings[verdict->standing],
			 "why", json_text(verdict->why),
			 "passed", verdict->standing > STANDING_UNJUDGED, "max_increase",
			 limit_to_json(limits_of(verdict->limits, &whole, NR_MEASURES)),
			 "outdated", verdict->is_outdated, "libraries", libraries,
			 "regions", regions, "checks", checks,
			 "functions", functions_to_json(verdict));
}

void summary_put_json(const struct summary *summary, FILE *out)
{
	json_t *json = json_pack("{s:i, s:b}", "gate", GATE_FORMAT, "simulated", true);
	json_t *verdicts = json_array();

	for (size_t i = 0; i < summary->nr_verdicts; i++)
		json_array_append_new(verdicts, verdict_to_json(&summary->verdicts[i]));
	if (!summary->is_list)
		json_object_update(json, json_array_get(verdicts, 0));
	json_object_set_new(json, "passed",
			    json_boolean(summary_standing(summary) > STANDING_UNJUDGED));
	if (summary->is_list)
		json_object_set(json, "benchmarks", verdicts);
	json_dumpf(json, out, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(verdicts);
	json_decref(json);
}
