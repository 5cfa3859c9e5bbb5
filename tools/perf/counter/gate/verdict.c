// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gate/libraries.h"
#include "gate/settings.h"
#include "gate/verdict.h"
#include "util/util.h"

/* It is worth a remark when the number of busy CPUs falls to this share, */
#define LESS_BUSY	0.95

/* and when a measure changes by this much either way, or by the limit if that is less. */
#define NOTABLE		PERCENT

/* A stand-in is a fraction of another count, and each context switch may round it. */
#define ROUNDING_EVENTS	100
#define ROUNDING_SHARE	1000

static bool is_small(const struct check *check, long double change, uint64_t limit)
{
	return limit == NO_LIMIT || change <= check->slack ||
	       change * 100 * PERCENT <= limit * check->before;
}

bool check_is_within(const struct check *check, uint64_t limit)
{
	return is_small(check, check->now - check->before - check->excused, limit);
}

double check_percent(const struct check *check)
{
	return check->now == check->before ? 0 : 100 * (check->now - check->before) / check->before;
}

static uint64_t limit_of(const struct verdict *verdict, const struct comparison *comparison,
			 enum cost measure)
{
	struct limited what = { verdict->name, comparison->region, verdict->is_outdated };

	return limits_of(verdict->limits, &what, measure);
}

static void add_check(const struct verdict *verdict, struct comparison *comparison,
		      struct check check)
{
	long double change = check.now - check.before - check.excused;
	uint64_t limit = check.limit != NO_LIMIT ? check.limit :
						   limit_of(verdict, comparison, NR_MEASURES);

	check.passed = check_is_within(&check, check.limit);
	check.has_changed = !is_small(&check, fabsl(change), MIN(limit, NOTABLE));
	if (!check.passed)
		comparison->standing = STANDING_SLOWER;
	else if (check.has_changed)
		comparison->standing = MIN(comparison->standing, STANDING_CHANGED);
	comparison->checks = grow_array(comparison->checks, comparison->nr_checks, sizeof(check));
	comparison->checks[comparison->nr_checks++] = check;
}

static struct check check_of_cost(const struct verdict *verdict,
				  const struct comparison *comparison, enum cost cost)
{
	const struct sides *sides = &comparison->sides;
	double noise = limits_noise(cost, comparison->region, sides->old.costs.of[cost]);
	struct check check = {
		.key = cost_kinds[cost].key, .words = cost_kinds[cost].words,
		.unit = cost_kinds[cost].unit, .limit = limit_of(verdict, comparison, cost),
		.before = sides->scale * sides->old.costs.of[cost],
		.now = sides->new.costs.of[cost],
	};

	if (check.limit)
		check.slack = limits_slack(cost, comparison->region);
	/* An amended baseline is exact only in instructions, and not in a harness's. */
	if (verdict->is_amended && (cost != COST_INSTRUCTIONS || verdict->has_harness))
		check.slack = fmax(check.slack, sides->scale * noise);
	return check;
}

static void check_cost(const struct verdict *verdict, struct comparison *comparison, enum cost cost)
{
	if (!verdict->is_outdated || cost == COST_INSTRUCTIONS)
		add_check(verdict, comparison, check_of_cost(verdict, comparison, cost));
}

static void check_events(const struct verdict *verdict, struct comparison *comparison,
			 bool has_limit)
{
	const struct sides *sides = &comparison->sides;

	for (size_t i = 0; i < sides->new.events.nr; i++) {
		const struct event_count *now = &sides->new.events.at[i];
		const struct event_count *before = event_counts_find(&sides->old.events, now->name);
		struct check check = { .key = now->name, .words = now->name, .now = now->count };

		if (!before)
			continue;
		check.before = sides->scale * before->count;
		check.limit = has_limit ? limit_of(verdict, comparison, NR_MEASURES) : NO_LIMIT;
		if (now->modelled)
			check.slack = MAX(ROUNDING_EVENTS, floorl(check.before / ROUNDING_SHARE));
		add_check(verdict, comparison, check);
	}
}

static void check_work(const struct verdict *verdict, struct comparison *comparison)
{
	const struct item *old = &comparison->sides.old;

	if (old->events.nr) {
		check_events(verdict, comparison, true);
		return;
	}
	check_cost(verdict, comparison, COST_INSTRUCTIONS);
	check_cost(verdict, comparison, COST_CPU_TIME);
	if (old->costs.of[COST_ELAPSED_TIME])
		check_cost(verdict, comparison, COST_ELAPSED_TIME);
	if (!comparison->region)
		check_cost(verdict, comparison, COST_PEAK_MEMORY);
}

/* One of the two may be NULL. The result is valid until the next call. */
static struct comparison *add_comparison(struct verdict *verdict, const struct item *old,
					 const struct item *new)
{
	bool per_call = old && new && old->calls && new->calls;
	struct comparison comparison = {
		.region = (new ?: old)->name,
		.standing = !old ? STANDING_NEW : !new ? STANDING_REMOVED : STANDING_UNCHANGED,
		.calls = per_call ? new->calls : 1,
		.sides = {
			.old = old ? *old : (struct item){}, .new = new ? *new : (struct item){},
			.scale = per_call ? (long double)new->calls / old->calls : 1,
			.by_instructions = verdict->is_outdated,
		},
	};

	function_changes_find(&comparison.changes, &comparison.sides);
	verdict->comparisons = grow_array(verdict->comparisons, verdict->nr_comparisons,
					  sizeof(comparison));
	verdict->comparisons[verdict->nr_comparisons] = comparison;
	return &verdict->comparisons[verdict->nr_comparisons++];
}

static void compare_regions(struct verdict *verdict, const struct items *old,
			    const struct items *new)
{
	for (size_t i = 0; i < new->nr; i++) {
		const struct item *saved = items_lookup(old, &new->at[i]);
		struct comparison *comparison = add_comparison(verdict, saved, &new->at[i]);

		if (!saved)
			continue;
		check_work(verdict, comparison);
		verdict->by_region = true;
		/* A program's own number of calls is worth a word, and a harness's is not. */
		if (comparison->sides.scale != 1 && !verdict->has_harness)
			comparison->standing = MIN(comparison->standing, STANDING_CHANGED);
	}
	for (size_t i = 0; i < old->nr; i++)
		if (!items_lookup(new, &old->at[i]))
			add_comparison(verdict, &old->at[i], NULL);
}

static bool has_new_region(const struct verdict *verdict)
{
	for (size_t i = 0; i < verdict->nr_comparisons; i++)
		if (verdict->comparisons[i].standing == STANDING_NEW)
			return true;
	return false;
}

/*
 * Regions stand in for the work of the whole command, so what is outside them, such as the
 * start-up, is only shown. The command's elapsed time is checked, for what more work does not
 * explain, only if they have none of their own. A new region may well need more memory.
 */
static void check_rest(const struct verdict *verdict, struct comparison *whole,
		       const struct benchmark *old, const struct benchmark *new)
{
	struct check outside = check_of_cost(verdict, whole, COST_CPU_TIME);
	struct check elapsed = check_of_cost(verdict, whole, COST_ELAPSED_TIME);
	struct check memory = check_of_cost(verdict, whole, COST_PEAK_MEMORY);

	if (old->regions.at->costs.of[COST_ELAPSED_TIME])
		elapsed.limit = NO_LIMIT;
	if (has_new_region(verdict)) {
		elapsed.limit = NO_LIMIT;
		memory.limit = NO_LIMIT;
	}
	elapsed.excused = MAX(outside.now - outside.before, 0);

	outside.key = "cpu_time_outside";
	outside.words = "CPU time outside the regions";
	outside.before = old->outside.of[COST_CPU_TIME];
	outside.now = new->outside.of[COST_CPU_TIME];
	outside.limit = NO_LIMIT;
	if (outside.before)
		add_check(verdict, whole, outside);
	add_check(verdict, whole, elapsed);
	add_check(verdict, whole, memory);
}

static double busy_cpus(const struct costs *totals)
{
	return totals->of[COST_CPU_TIME] /
	       fmax(totals->of[COST_ELAPSED_TIME] - totals->of[COST_IDLE_TIME], 1);
}

static void compare_whole(struct verdict *verdict, const struct benchmark *old,
			  const struct benchmark *new)
{
	struct item before = benchmark_whole(old), now = benchmark_whole(new);
	struct comparison *whole = add_comparison(verdict, &before, &now);

	if (!verdict->by_region)
		check_work(verdict, whole);
	else if (old->events.nr)
		check_events(verdict, whole, false);
	else if (!verdict->is_outdated)
		check_rest(verdict, whole, old, new);

	verdict->busy_before = busy_cpus(&old->totals);
	verdict->busy_now = busy_cpus(&new->totals);
	verdict->lost_parallelism = !verdict->is_outdated &&
				    fmax(verdict->busy_now, 1) < LESS_BUSY * verdict->busy_before;
}

/* Return NULL if the whole command can be judged in place of regions. */
static char *why_unjudged(const struct benchmark *old, const struct benchmark *new)
{
	if (old->regions.nr)
		return xstrdup("this run has none of the baseline's regions");
	if (new->unjudged && new->regions.nr)
		return xstrdup("the baseline has none of its regions; save it again");
	if (old->unjudged || new->unjudged)
		return xstrdup(new->unjudged ?: old->unjudged);
	return NULL;
}

void verdict_declare(struct verdict *verdict, enum standing standing, char *why)
{
	verdict->standing = standing;
	verdict->why = why;
}

void verdict_reach(struct verdict *verdict, const struct benchmark *old,
		   const struct benchmark *new)
{
	/* A baseline of stat's does not say what ran. */
	char *why = old->command ? settings_difference(old, new) : NULL;

	if (why) {
		verdict->is_mismatch = true;
		verdict_declare(verdict, STANDING_UNJUDGED,
				xasprintf("%s; run it as it was saved, or save it again", why));
		free(why);
		return;
	}
	verdict->is_outdated = !settings_share_model(old, new);
	verdict->is_amended = old->is_amended || new->is_amended;
	verdict->has_harness = old->unjudged || new->unjudged;
	libraries_compare(&verdict->libraries, old, new);
	compare_regions(verdict, &old->regions, &new->regions);

	why = verdict->by_region ? NULL : why_unjudged(old, new);
	verdict_declare(verdict, why ? STANDING_UNJUDGED : STANDING_UNCHANGED, why);
	if (!why && !verdict->has_harness)
		compare_whole(verdict, old, new);
	for (size_t i = 0; i < verdict->nr_comparisons; i++) {
		enum standing standing = verdict->comparisons[i].standing;

		if (standing <= STANDING_CHANGED)
			verdict->standing = MIN(verdict->standing, standing);
	}
}
