// SPDX-License-Identifier: GPL-2.0
/* The table of how costs grow, and the goal for each. */
#include <fnmatch.h>
#include <string.h>

#include "bench.h"

#define MAX_COPY_BYTES	512

enum shape { FLAT, LINEAR, SMALL };

static const char *const goal_names[] = {
	[FLAT]		= "flat",
	[LINEAR]	= "linear",
	[SMALL]		= "512 bytes",
};

static const struct scale {
	const char *name;
	void (*grow)(void *growth);
	int sizes[NR_SIZES];
	struct figure {
		const char *name;
		enum shape goal;
	} figures[MAX_FIGURES];
} scales[] = {
	{ "counters", grow_counters, { 10, 100, 1000 },
	  { { "switch", FLAT }, { "open and close", LINEAR } } },
	{ "threads", grow_threads, { 100, 1000, 10000 },
	  { { "fork and exit", FLAT }, { "read", FLAT }, { "toggle", FLAT },
	    { "bytes a copy", SMALL } } },
	{ "forkers", grow_forkers, { 1, 2, 4 },
	  { { "fork and exit", FLAT } } },
	{ "cgroup_cpus", grow_cgroup_cpus, { 1, 2, 3 },
	  { { "read, running", LINEAR }, { "read, idle", FLAT } } },
};

static bool picked[ARRAY_SIZE(scales)];

static bool pick_scaling(const char *pattern)
{
	bool found = false;

	for (int i = 0; i < ARRAY_SIZE(scales); i++) {
		if (!fnmatch(pattern, scales[i].name, 0)) {
			picked[i] = true;
			found = true;
		}
	}
	return found;
}

static void list_scaling(FILE *out)
{
	for (int i = 0; i < ARRAY_SIZE(scales); i++)
		fprintf(out, "%s%s", i ? " " : "\n\t", scales[i].name);
}

/* Flat allows 20% over the first size; linear, 20% over the last size scaled up. */
static bool meets(enum shape goal, const int *sizes, const long *values)
{
	bool met = true;

	if (goal == SMALL)
		return values[NR_SIZES - 1] <= MAX_COPY_BYTES;
	for (int i = 1; i < NR_SIZES; i++) {
		long predicted = goal == FLAT ? values[0] : values[i - 1] * sizes[i] / sizes[i - 1];

		met &= 100 * values[i] <= PERCENT_IF_FLAT * predicted;
	}
	return met;
}

/* Slabs are too coarse to weigh a few copies, so bytes are given for the last size only. */
static void show_values(struct table *table, const long *values, int nr, enum shape goal)
{
	char text[80] = "";

	for (int i = goal == SMALL ? nr - 1 : 0; i < nr; i++)
		sprintf(text + strlen(text), "%s%ld", *text ? ", " : "", values[i]);
	table_cell(table, "%s", text);
}

static void show_figure(struct table *table, struct verdicts *verdicts, const struct scale *scale,
			int nth, const struct growth *growths)
{
	const struct figure *figure = &scale->figures[nth];
	long values[NR_SIDES][NR_SIZES], sizes[NR_SIZES];
	int nr = growths[BASELINE].nr_done;

	for (int i = 0; i < nr; i++) {
		sizes[i] = scale->sizes[i];
		for (enum side side = OURS; side < NR_SIDES; side++)
			values[side][i] = growths[side].figures[nth][i] -
					  growths[BASELINE].figures[nth][i];
	}
	/* Objects are of whole words, and slabs that are partly used add or hide a byte or two. */
	for (enum side side = OURS; figure->goal == SMALL && nr && side < NR_SIDES; side++)
		values[side][nr - 1] = (values[side][nr - 1] + 4) / 8 * 8;
	table_cell(table, "%s", scale->name);
	show_values(table, sizes, nr, figure->goal);
	table_cell(table, "%s", figure->name);
	show_values(table, values[OURS], nr, figure->goal);
	show_values(table, values[PEER], nr, figure->goal);
	table_cell(table, "%s", goal_names[figure->goal]);
	if (nr < NR_SIZES)
		table_end_line(table, "too few CPUs");
	else
		table_verdict(table, verdicts, meets(figure->goal, scale->sizes, values[OURS]));
}

static void run_scaling(struct results *results)
{
	struct verdicts *verdicts = &results->verdicts;
	const char *const titles[] = {
		"grow", "to", "cost of", emulated ? "instructions" : "cycles", "peer", "goal", ""
	};
	struct growth (*growths)[NR_SIDES] = shared_memory(ARRAY_SIZE(scales) * sizeof(*growths));
	bool broken[ARRAY_SIZE(scales)] = {};
	struct table table;

	/* The first cgroup makes every later fork dearer, so no scale comes between the sides. */
	for (int i = 0; i < ARRAY_SIZE(scales); i++) {
		for (enum side side = BASELINE; side < NR_SIDES; side++) {
			struct growth *growth = &growths[i][side];

			if (!picked[i])
				continue;
			*growth = (struct growth){ .side = side, .sizes = scales[i].sizes };
			let_kernel_settle();
			broken[i] |= !run_isolated(scales[i].name, side, scales[i].grow, growth);
		}
	}

	table_start(&table, titles, ARRAY_SIZE(titles));
	for (int i = 0; i < ARRAY_SIZE(scales); i++) {
		if (broken[i]) {
			table_cell(&table, "%s", scales[i].name);
			table_broken(&table, verdicts);
		} else if (picked[i]) {
			for (int n = 0; n < MAX_FIGURES && scales[i].figures[n].name; n++)
				show_figure(&table, verdicts, &scales[i], n, growths[i]);
		}
	}
	table_print(&table);
}

const struct part scaling_part = {
	"scaling", "how costs grow", pick_scaling, list_scaling, run_scaling
};
