// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "count/compare.h"
#include "gate/verdict.h"
#include "util/util.h"

/* It is worth a remark when the number of busy CPUs falls to this share. */
#define LESS_BUSY	0.95

static __noreturn void refuse(void)
{
	die("nothing was compared; run it as it was saved, or save it again");
}

static void tell_difference(const char *what, const char *before, const char *now)
{
	note("%s: the baseline has %s, and this run %s", what, before ?: "none", now ?: "none");
}

void require_same_command(const struct benchmark *old, const struct benchmark *new)
{
	if (!strcmp(old->command, new->command))
		return;
	tell_difference("command", old->command, new->command);
	refuse();
}

/* JSON's quotes keep a value apart from our words. Return NULL if there is none. */
static char *quoted_setting(const struct benchmark *benchmark, const char *name)
{
	json_t *json = json_string(benchmark_setting(benchmark, name));
	char *text = json_dumps(json, JSON_ENCODE_ANY);

	json_decref(json);
	return text;
}

/* Return whether they differ in it. Two models still agree in what they count exactly. */
static bool compare_setting(const struct benchmark *old, const struct benchmark *new,
			    const char *name)
{
	char *before = quoted_setting(old, name), *now = quoted_setting(new, name);
	bool differ = strcmp(name, "model") && (!before || !now || strcmp(before, now));

	if (differ)
		tell_difference(name, before, now);
	free(before);
	free(now);
	return differ;
}

void require_same_settings(const struct benchmark *old, const struct benchmark *new)
{
	bool differ = false;

	for (size_t i = 0; i < old->nr_settings; i++)
		differ |= compare_setting(old, new, old->settings[i].name);
	for (size_t i = 0; i < new->nr_settings; i++)
		if (!benchmark_setting(old, new->settings[i].name))
			differ |= compare_setting(old, new, new->settings[i].name);

	for (size_t i = 0; i < old->regions.nr; i++) {
		if (!items_find(&new->regions, &old->regions.at[i])) {
			note("the baseline has the region '%s', and this run does not",
			     old->regions.at[i].name);
			differ = true;
		}
	}
	if (differ)
		refuse();
}

/* @check has its region, its cost and what is excused. */
static void add_check(struct verdict *verdict, struct check check, const struct costs *before,
		      const struct costs *now)
{
	long double rise;

	if (verdict->is_outdated && check.cost != COST_INSTRUCTIONS)
		return;
	check.before = before->of[check.cost];
	check.now = now->of[check.cost];
	check.limit = limits_of(&verdict->limits, check.cost, verdict->is_outdated);
	check.slack = check.limit ? limits_slack(check.cost, check.region) : 0;
	rise = (long double)check.now - check.before - check.excused;
	check.passed = check.limit == NO_LIMIT || rise <= check.slack ||
		       rise * 100 * PERCENT <= (long double)check.limit * check.before;

	verdict->checks = grow_array(verdict->checks, verdict->nr_checks, sizeof(check));
	verdict->checks[verdict->nr_checks++] = check;
	verdict->passed &= check.passed;
}

static void check_work(struct verdict *verdict, const char *region, const struct costs *before,
		       const struct costs *now)
{
	add_check(verdict, (struct check){ .region = region, .cost = COST_INSTRUCTIONS },
		  before, now);
	add_check(verdict, (struct check){ .region = region, .cost = COST_CPU_TIME }, before, now);
}

/*
 * Regions stand in for the work of the whole command, which also holds the start-up. They
 * have no elapsed time, so the command's is checked for what more work does not explain.
 */
static void check_all(struct verdict *verdict, const struct benchmark *old,
		      const struct benchmark *new)
{
	const struct costs *before = &old->totals, *now = &new->totals;
	struct check elapsed = { .cost = COST_ELAPSED_TIME };

	verdict->passed = true;
	for (size_t i = 0; i < new->regions.nr; i++) {
		const struct item *region = &new->regions.at[i];
		const struct costs *saved = items_find(&old->regions, region);

		if (saved)
			check_work(verdict, region->name, saved, &region->costs);
		else
			note("the region '%s' is not in the baseline, and was not checked",
			     region->name);
	}
	if (verdict->nr_checks)
		elapsed.excused = MAX(now->of[COST_CPU_TIME] - before->of[COST_CPU_TIME], 0);
	else
		check_work(verdict, NULL, before, now);
	add_check(verdict, elapsed, before, now);
	add_check(verdict, (struct check){ .cost = COST_PEAK_MEMORY }, before, now);
}

/* Any of these can fail the gate, and a rise of one may hide in another. */
static double size_of(const struct costs *rise)
{
	static const enum cost costs[] = { COST_CYCLES, COST_INSTRUCTIONS, COST_IDLE_TIME };
	double size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(costs); i++)
		size = fmax(size, cost_kinds[costs[i]].cycles * llabs(rise->of[costs[i]]));
	return size;
}

/* Either of the costs may be NULL. */
static void add_change(struct verdict *verdict, const struct item *function,
		       const struct costs *before, const struct costs *now)
{
	struct change change = { .file = function->file, .function = function->name };
	struct costs sides[2] = {};

	for (int i = 0; i < 2; i++) {
		const struct costs *costs = i ? now : before;

		if (costs && verdict->is_outdated)
			sides[i].of[COST_INSTRUCTIONS] = costs->of[COST_INSTRUCTIONS];
		else if (costs)
			sides[i] = *costs;
		costs_add(&change.rise, &sides[i], i ? 1 : -1);
	}
	change.size = size_of(&change.rise);
	if (!change.size) {
		costs_free(&change.rise);
		return;
	}
	change.nr_reasons = reasons_find(change.reasons, &sides[0], &sides[1], &change.rise);
	verdict->changes = grow_array(verdict->changes, verdict->nr_changes, sizeof(change));
	verdict->changes[verdict->nr_changes++] = change;
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = first, *b = second;

	return (a->size < b->size) - (a->size > b->size) ?: strcmp(a->file, b->file) ?:
	       strcmp(a->function, b->function);
}

static void list_changes(struct verdict *verdict, const struct items *old, const struct items *new)
{
	for (size_t i = 0; i < new->nr; i++)
		add_change(verdict, &new->at[i], items_find(old, &new->at[i]), &new->at[i].costs);
	for (size_t i = 0; i < old->nr; i++)
		if (!items_find(new, &old->at[i]))
			add_change(verdict, &old->at[i], &old->at[i].costs, NULL);
	if (verdict->nr_changes)
		qsort(verdict->changes, verdict->nr_changes, sizeof(struct change),
		      compare_changes);
}

static double busy_cpus(const struct costs *totals)
{
	return totals->of[COST_CPU_TIME] /
	       fmax(totals->of[COST_ELAPSED_TIME] - totals->of[COST_IDLE_TIME], 1);
}

void verdict_reach(struct verdict *verdict, const struct benchmark *old,
		   const struct benchmark *new)
{
	verdict->is_outdated = strcmp(benchmark_setting(old, "model"),
				      benchmark_setting(new, "model"));
	check_all(verdict, old, new);
	list_changes(verdict, &old->functions, &new->functions);
	verdict->busy_before = busy_cpus(&old->totals);
	verdict->busy_now = busy_cpus(&new->totals);
	verdict->lost_parallelism = !verdict->is_outdated &&
				    fmax(verdict->busy_now, 1) / verdict->busy_before < LESS_BUSY;
}
