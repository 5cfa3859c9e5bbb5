// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/compare.h"
#include "gate/verdict.h"
#include "util/util.h"

/* A cause is named if it weighs at least this much of the weightiest. */
#define NOTABLE		0.05

/* Return whether they differ. JSON's quotes keep the values apart from our words. */
static bool tell_difference(const char *what, const json_t *old, const json_t *new)
{
	char *before, *now;

	if (json_equal(old, new))
		return false;
	before = json_dumps(old, JSON_ENCODE_ANY);
	now = json_dumps(new, JSON_ENCODE_ANY);
	note("%s: the baseline has %s, and this run %s", what, before ?: "none", now ?: "none");
	free(before);
	free(now);
	return true;
}

static __noreturn void refuse(void)
{
	die("nothing was compared; run it as it was saved, or save it again");
}

void require_same_command(const json_t *old, const json_t *new)
{
	if (tell_difference("command", json_object_get(old, "command"),
			    json_object_get(new, "command")))
		refuse();
}

void require_same_settings(const json_t *old, const json_t *new)
{
	json_t *before = json_object_get(old, "settings"), *now = json_object_get(new, "settings");
	json_t *all = json_copy(before), *value;
	bool differ = false;
	const char *name;

	json_object_update(all, now);
	json_object_foreach(all, name, value)
		differ |= tell_difference(name, json_object_get(before, name),
					  json_object_get(now, name));
	json_decref(all);

	json_object_foreach(json_object_get(old, "regions"), name, value) {
		if (!json_object_get(json_object_get(new, "regions"), name)) {
			note("the baseline has the region '%s', and this run does not", name);
			differ = true;
		}
	}
	if (differ)
		refuse();
}

static void check_costs(struct verdict *verdict, const char *region, const json_t *old,
			const json_t *new)
{
	static const enum cost checked[] = { COST_INSTRUCTIONS, COST_CYCLES };
	struct costs before, now;

	costs_from_json(&before, old);
	costs_from_json(&now, new);
	for (size_t i = 0; i < ARRAY_SIZE(checked); i++) {
		enum cost cost = checked[i];
		char *what = xasprintf("the count of %s%s%s", cost_names[cost].words,
				       region ? " in " : "", region ?: "");
		bool passed = compare_count(what, before.of[cost], now.of[cost], verdict->limit);

		verdict->checks[verdict->nr_checks++] =
			(struct check){ region, cost, before.of[cost], now.of[cost], passed };
		verdict->passed &= passed;
		free(what);
	}
}

/* Regions stand in for the whole command, which also holds the start-up. */
static void check_all(struct verdict *verdict, const json_t *old, const json_t *new)
{
	json_t *saved = json_object_get(old, "regions"), *costs;
	const char *name;

	verdict->passed = true;
	verdict->checks = xcalloc(2 * (json_object_size(saved) + 1), sizeof(*verdict->checks));
	json_object_foreach(json_object_get(new, "regions"), name, costs) {
		if (json_object_get(saved, name))
			check_costs(verdict, name, json_object_get(saved, name), costs);
		else
			note("the region '%s' is not in the baseline, and was not checked", name);
	}
	if (!verdict->nr_checks)
		check_costs(verdict, NULL, json_object_get(old, "totals"),
			    json_object_get(new, "totals"));
}

static void find_causes(struct change *change, const struct weights *weights)
{
	double cycles[NR_COSTS] = {}, least = 0;
	int nr = 0;

	for (int i = FIRST_CAUSE; i < NR_COSTS; i++)
		cycles[i] = fabs(weights->of[i] * change->rise.of[i]);
	for (;;) {
		int most = FIRST_CAUSE;

		for (int i = most + 1; i < NR_COSTS; i++)
			most = cycles[i] > cycles[most] ? i : most;
		if (cycles[most] <= least)
			break;
		least = MAX(least, NOTABLE * cycles[most]);
		change->causes[nr++] = most;
		cycles[most] = 0;
	}
	change->causes[nr] = NR_COSTS;
}

static const json_t *costs_of(const json_t *files, const char *file, const char *function)
{
	return json_object_get(json_object_get(files, file), function);
}

static void add_change(struct buffer *changes, struct change change, const json_t *old,
		       const json_t *new)
{
	struct costs before, now;

	costs_from_json(&before, old);
	costs_from_json(&now, new);
	for (int i = 0; i < NR_COSTS; i++)
		change.rise.of[i] = now.of[i] - before.of[i];
	if (memcmp(&before, &now, sizeof(now)))
		buffer_add(changes, &change, sizeof(change));
}

static struct buffer list_changes(json_t *old, json_t *new)
{
	struct buffer changes = {};
	struct change at = {};
	json_t *functions, *costs;

	json_object_foreach(new, at.file, functions)
		json_object_foreach(functions, at.function, costs)
			add_change(&changes, at, costs_of(old, at.file, at.function), costs);
	json_object_foreach(old, at.file, functions)
		json_object_foreach(functions, at.function, costs)
			if (!costs_of(new, at.file, at.function))
				add_change(&changes, at, costs, NULL);
	return changes;
}

/* Either count can fail the gate, and a rise of one may hide in the other. */
static uint64_t size_of(const struct change *change)
{
	return MAX(llabs(change->rise.of[COST_CYCLES]), llabs(change->rise.of[COST_INSTRUCTIONS]));
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = first, *b = second;

	return compare_u64(size_of(b), size_of(a)) ?: strcmp(a->file, b->file) ?:
	       strcmp(a->function, b->function);
}

void verdict_reach(struct verdict *verdict, const json_t *old, const json_t *new,
		   const struct weights *weights)
{
	struct buffer changes = list_changes(json_object_get(old, "functions"),
					     json_object_get(new, "functions"));

	check_all(verdict, old, new);
	verdict->changes = (void *)changes.data;
	verdict->nr_changes = buffer_count(&changes, struct change);
	for (size_t i = 0; i < verdict->nr_changes; i++)
		find_causes(&verdict->changes[i], weights);
	if (verdict->nr_changes)
		qsort(changes.data, verdict->nr_changes, sizeof(struct change), compare_changes);
}
