// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "gate/changes.h"
#include "util/util.h"

/* Unless its instructions differ, a function must change by this share of the whole. */
#define LEAST_SHARE	0.001

/* Any of these can fail the gate, and a rise of one may hide in another. */
static double size_of(const struct costs *rise)
{
	static const enum cost costs[] = { COST_CYCLES, COST_INSTRUCTIONS, COST_IDLE_TIME };
	double size = 0;

	for (size_t i = 0; i < ARRAY_SIZE(costs); i++)
		size = fmax(size, cost_kinds[costs[i]].cycles * llabs(rise->of[costs[i]]));
	return size;
}

static struct costs comparable(const struct sides *sides, const struct item *function, double scale)
{
	struct costs costs = {};

	if (function && sides->by_instructions)
		costs.of[COST_INSTRUCTIONS] = function->costs.of[COST_INSTRUCTIONS];
	else if (function)
		costs_add(&costs, &function->costs, 1);
	costs_scale(&costs, scale);
	return costs;
}

/* With other numbers of calls, work that is done once is spread differently over them. */
static bool is_noise(const struct sides *sides, const struct function_change *change)
{
	int64_t least = sides->scale == 1 ? 1 : sides->new.calls;

	return llabs(change->rise.of[COST_INSTRUCTIONS]) < least &&
	       change->size <= LEAST_SHARE * size_of(&sides->new.costs);
}

static double time_for(const struct item *function, const struct item *caller)
{
	const struct costs *costs = function ? items_find(&function->callers, caller) : NULL;

	return costs ? costs->of[COST_CPU_TIME] : 0;
}

/* Return the one whose time has changed most in the direction of the function's, or NULL. */
static const struct item *find_caller(const struct sides *sides, const struct item *old,
				      const struct item *new, bool has_risen)
{
	const struct item *larger = has_risen ? new : old, *best = NULL;
	double most = 0;

	for (size_t i = 0; larger && i < larger->callers.nr; i++) {
		const struct item *caller = &larger->callers.at[i];
		double rise = time_for(new, caller) - sides->scale * time_for(old, caller);

		if ((has_risen ? rise : -rise) > most) {
			most = fabs(rise);
			best = caller;
		}
	}
	return best;
}

/* One of the two may be NULL. */
static void add_change(struct function_changes *changes, const struct sides *sides,
		       const struct item *old, const struct item *new)
{
	struct function_change change = {
		.file = (new ?: old)->file, .function = (new ?: old)->name,
	};
	struct costs before = comparable(sides, old, sides->scale), now = comparable(sides, new, 1);

	costs_add(&change.rise, &now, 1);
	costs_add(&change.rise, &before, -1);
	change.size = size_of(&change.rise);
	if (is_noise(sides, &change)) {
		costs_free(&change.rise);
	} else {
		change.nr_reasons = reasons_find(change.reasons, &before, &now, &change.rise);
		change.caller = find_caller(sides, old, new, change.rise.of[COST_CPU_TIME] >= 0);
		changes->at = grow_array(changes->at, changes->nr, sizeof(change));
		changes->at[changes->nr++] = change;
	}
	costs_free(&before);
	costs_free(&now);
}

static int compare_changes(const void *first, const void *second)
{
	const struct function_change *a = first, *b = second;

	return (a->size < b->size) - (a->size > b->size) ?: strcmp(a->file, b->file) ?:
	       strcmp(a->function, b->function);
}

void function_changes_find(struct function_changes *changes, const struct sides *sides)
{
	const struct items *old = &sides->old.functions, *new = &sides->new.functions;

	/* A region of format 1 has none. */
	if (!old->nr || !new->nr)
		return;
	for (size_t i = 0; i < new->nr; i++)
		add_change(changes, sides, items_lookup(old, &new->at[i]), &new->at[i]);
	for (size_t i = 0; i < old->nr; i++)
		if (!items_lookup(new, &old->at[i]))
			add_change(changes, sides, &old->at[i], NULL);
	if (changes->nr)
		qsort(changes->at, changes->nr, sizeof(*changes->at), compare_changes);
}
