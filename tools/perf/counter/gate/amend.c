// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gate/amend.h"
#include "gate/libraries.h"
#include "gate/limits.h"
#include "gate/settings.h"
#include "util/util.h"

/* The same instructions may take this share more or less time, when they or their data move. */
#define MOVED		0.02

/* The totals that a comparison reads */
static const enum cost compared[] = {
	COST_INSTRUCTIONS, COST_CPU_TIME, COST_ELAPSED_TIME, COST_PEAK_MEMORY, COST_IDLE_TIME,
};

/* One side of a region, or of the whole command */
struct side {
	struct costs *totals, *outside;
	struct items *functions;
};

struct amending {
	struct side old, new;
	bool is_region;
	bool has_harness;	/* so its instructions are not exact */
};

/* Each of the two benchmarks still owns what it has afterwards. */
static void swap_costs(struct costs *a, struct costs *b)
{
	struct costs kept = *a;

	*a = *b;
	*b = kept;
}

static void swap_items(struct items *a, struct items *b)
{
	struct items kept = *a;

	*a = *b;
	*b = kept;
}

/* Either may be NULL. */
static int64_t distance(const struct costs *a, const struct costs *b, enum cost cost)
{
	return llabs((a ? a->of[cost] : 0) - (b ? b->of[cost] : 0));
}

static bool is_noise(const struct amending *amending, const struct costs *a, const struct costs *b,
		     enum cost cost)
{
	return distance(a, b, cost) <= limits_noise(cost, amending->is_region,
						    amending->old.totals->of[cost]);
}

static bool totals_stay(const struct amending *amending)
{
	const struct side *old = &amending->old, *new = &amending->new;

	for (size_t i = 0; i < ARRAY_SIZE(compared); i++)
		if (!is_noise(amending, old->totals, new->totals, compared[i]) ||
		    !is_noise(amending, old->outside, new->outside, compared[i]))
			return false;
	return amending->has_harness || !distance(old->totals, new->totals, COST_INSTRUCTIONS);
}

static bool line_stays(const struct amending *amending, const struct costs *old,
		       const struct costs *new)
{
	bool has_moved = old && !distance(old, new, COST_INSTRUCTIONS) &&
			 distance(old, new, COST_CPU_TIME) <= MOVED * old->of[COST_CPU_TIME];

	return is_noise(amending, old, new, COST_INSTRUCTIONS) &&
	       is_noise(amending, old, new, COST_IDLE_TIME) &&
	       (has_moved || is_noise(amending, old, new, COST_CPU_TIME));
}

/* A change of instructions is the surest sign of the function that was edited. */
static struct item *find_most_changed(const struct amending *amending)
{
	const struct items *functions = amending->new.functions;
	struct item *most = NULL;
	double most_size = -1;

	for (struct item *new = functions->at; new < functions->at + functions->nr; new++) {
		const struct costs *old = items_find(amending->old.functions, new);
		double size = 100.0 * distance(old, &new->costs, COST_INSTRUCTIONS) +
			      distance(old, &new->costs, COST_CPU_TIME) +
			      distance(old, &new->costs, COST_IDLE_TIME);

		if (size > most_size) {
			most = new;
			most_size = size;
		}
	}
	return most;
}

static void add_to_line(struct item *function, const struct costs *totals,
			const struct costs *outside, int times)
{
	if (!function->adds)
		function->adds = xcalloc(1, sizeof(*function->adds));
	for (size_t i = 0; i < ARRAY_SIZE(compared); i++) {
		enum cost cost = compared[i];

		function->adds->totals.of[cost] += times * totals->of[cost];
		function->adds->outside.of[cost] += outside ? times * outside->of[cost] : 0;
	}
}

/* What an earlier save has added stays on its line, or moves to @carrier if the line goes. */
static void amend_lines(const struct amending *amending, struct item *carrier)
{
	const struct items *functions = amending->old.functions;

	for (struct item *old = functions->at; old < functions->at + functions->nr; old++) {
		struct item *new = items_lookup(amending->new.functions, old);

		if (old->adds)
			add_to_line(new ?: carrier, &old->adds->totals, &old->adds->outside, 1);
		if (new && new != carrier && line_stays(amending, &old->costs, &new->costs)) {
			swap_costs(&old->costs, &new->costs);
			swap_items(&old->callers, &new->callers);
		}
	}
}

/* Of the costs that no comparison reads, the initial ones stay. */
static void keep_uncompared(struct costs *new, struct costs *old)
{
	swap_costs(new, old);
	for (size_t i = 0; i < ARRAY_SIZE(compared); i++)
		new->of[compared[i]] = old->of[compared[i]];
}

/* This and the rest return as amend() does. */
static bool keep_old(const struct amending *amending)
{
	const struct side *old = &amending->old, *new = &amending->new;

	swap_costs(old->totals, new->totals);
	swap_items(old->functions, new->functions);
	if (old->outside)
		swap_costs(old->outside, new->outside);
	return memcmp(old->totals->of, new->totals->of, sizeof(old->totals->of));
}

static bool amend_side(const struct amending *amending)
{
	const struct side *old = &amending->old, *new = &amending->new;
	struct item *carrier = find_most_changed(amending);

	if (totals_stay(amending))
		return keep_old(amending);
	if (!carrier)
		return false;
	add_to_line(carrier, new->totals, new->outside, 1);
	add_to_line(carrier, old->totals, old->outside, -1);
	amend_lines(amending, carrier);
	keep_uncompared(new->totals, old->totals);
	if (old->outside)
		keep_uncompared(new->outside, old->outside);
	return true;
}

static void scale(struct item *item, double factor)
{
	item->calls = llround(item->calls * factor);
	costs_scale(&item->costs, factor);
	for (size_t i = 0; i < item->functions.nr; i++)
		scale(&item->functions.at[i], factor);
	for (size_t i = 0; i < item->callers.nr; i++)
		scale(&item->callers.at[i], factor);
}

static struct side side_of_region(struct item *region)
{
	return (struct side){ &region->costs, NULL, &region->functions };
}

static struct side side_of_whole(struct benchmark *whole)
{
	return (struct side){ &whole->totals, &whole->outside, &whole->functions };
}

/* A harness chooses its iterations anew for each build, so the first number of them stays. */
static bool amend_region(struct item *new, struct item *old, bool has_harness)
{
	bool is_scaled = has_harness && old->calls && new->calls && old->calls != new->calls;
	struct amending amending = {
		.old = side_of_region(old), .new = side_of_region(new), .is_region = true,
		.has_harness = has_harness,
	};

	if (is_scaled)
		scale(new, (double)old->calls / new->calls);
	return (old->calls == new->calls && amend_side(&amending)) || is_scaled;
}

bool amend(struct benchmark *new, struct benchmark *old)
{
	struct amending whole = { .old = side_of_whole(old), .new = side_of_whole(new) };
	char *difference = settings_difference(old, new);
	bool is_amended = false;

	if (difference || !settings_share_model(old, new) || !old->unjudged != !new->unjudged) {
		free(difference);
		return false;
	}
	libraries_amend(new, old);
	for (size_t i = 0; i < new->regions.nr; i++) {
		struct item *saved = items_lookup(&old->regions, &new->regions.at[i]);

		if (saved)
			is_amended |= amend_region(&new->regions.at[i], saved, new->unjudged);
	}
	return (new->unjudged ? keep_old(&whole) : amend_side(&whole)) || is_amended;
}
