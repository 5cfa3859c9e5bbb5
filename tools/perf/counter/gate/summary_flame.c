// SPDX-License-Identifier: GPL-2.0
/* A differential flame graph, of benchmarks, their regions, the user's callers and functions. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gate/summary.h"
#include "report/svg.h"
#include "util/util.h"

#define HEADING	"Estimated CPU time, at equal numbers of calls. Red has grown, and blue has shrunk"

enum side { OLD, NEW, NR_SIDES };

struct flames {
	struct tree tree;	/* its keys are names */
	struct strings names;
	struct hash amounts;	/* struct amounts, by node */
};

struct amounts {
	uint64_t own[NR_SIDES], total[NR_SIDES];
	int64_t calls;
	enum unit unit;
};

static struct amounts *amounts_of(struct flames *flames, const struct node *node)
{
	struct amounts *amounts = hash_find(&flames->amounts, (uintptr_t)node, 0);

	if (!amounts) {
		amounts = xcalloc(1, sizeof(*amounts));
		amounts->calls = 1;
		hash_insert(&flames->amounts, (uintptr_t)node, 0, amounts);
	}
	return amounts;
}

static struct node *child_of(struct flames *flames, struct node *parent, const char *name)
{
	struct node *node = tree_child(&flames->tree, parent, strings_intern(&flames->names, name));

	amounts_of(flames, node)->calls = amounts_of(flames, parent)->calls;
	return node;
}

/* A box is as wide as the greater of its sides, so that what has gone still shows. */
static void add_amount(struct flames *flames, struct node *node, enum side side, double amount,
		       enum unit unit)
{
	uint64_t *own = amounts_of(flames, node)->own;

	own[side] += llround(amount);
	node->weight = MAX(own[OLD], own[NEW]);
	for (; node; node = node->parent) {
		amounts_of(flames, node)->total[side] += llround(amount);
		amounts_of(flames, node)->unit = unit;
	}
}

/* Callers come from samples, so they only say how the function's time is shared. */
static void add_function(struct flames *flames, struct node *parent, const struct item *function,
			 enum side side, enum cost cost, double scale)
{
	const struct item *callers = function->callers.at;
	double amount = scale * function->costs.of[cost], sampled = 0;
	enum unit unit = cost_kinds[cost].unit;

	for (size_t i = 0; i < function->callers.nr; i++)
		sampled += callers[i].costs.of[cost];
	if (!sampled)
		add_amount(flames, child_of(flames, parent, function->name), side, amount, unit);
	for (size_t i = 0; sampled && i < function->callers.nr; i++) {
		struct node *caller = child_of(flames, parent, callers[i].name);

		add_amount(flames, child_of(flames, caller, function->name), side,
			   amount * callers[i].costs.of[cost] / sampled, unit);
	}
}

static void add_row(struct flames *flames, const struct summary_row *row)
{
	const struct sides *sides = &row->comparison->sides;
	struct node *node = child_of(flames, &flames->tree.root, row->verdict->name);
	enum cost cost = summary_leading_cost(row);

	if (row->comparison->region)
		node = child_of(flames, node, row->comparison->region);
	amounts_of(flames, node)->calls = row->comparison->calls;
	for (size_t i = 0; i < sides->old.functions.nr; i++)
		add_function(flames, node, &sides->old.functions.at[i], OLD, cost, sides->scale);
	for (size_t i = 0; i < sides->new.functions.nr; i++)
		add_function(flames, node, &sides->new.functions.at[i], NEW, cost, 1);
}

static void describe(const void *arg, const struct node *node, struct box *box)
{
	const struct flames *flames = arg;
	const struct amounts *amounts = hash_find(&flames->amounts, (uintptr_t)node, 0);
	double before = amounts->total[OLD], now = amounts->total[NEW];

	box->name = node->parent ? node->key : "all";
	box->colour = svg_colour_of_change(amounts->total[OLD], amounts->total[NEW]);
	snprintf(box->figures, sizeof(box->figures), "%.40s to %.40s%s%s",
		 words_of_amount(amounts->unit, before / amounts->calls).text,
		 words_of_amount(amounts->unit, now / amounts->calls).text,
		 amounts->unit == UNIT_COUNT ? " instructions" : "",
		 amounts->calls > 1 ? " per call" : "");
}

static int compare_names(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return strcmp(a->key, b->key);
}

void summary_put_flame_graph(const struct summary *summary, FILE *out)
{
	struct flames flames = {};

	amounts_of(&flames, &flames.tree.root);
	for (size_t i = 0; i < summary->nr_rows; i++) {
		const struct summary_row *row = &summary->rows[i];

		/* The whole command would hold its regions a second time. */
		if (row->headline && row->verdict->by_region == !!row->comparison->region)
			add_row(&flames, row);
	}
	tree_sum(&flames.tree.root);
	tree_sort(&flames.tree.root, compare_names);
	svg_print(out, &(struct drawing){
		.tree = &flames.tree, .heading = HEADING, .describe = describe, .arg = &flames,
	});
	hash_free(&flames.amounts, free);
	strings_free(&flames.names);
	tree_free(&flames.tree);
}
