/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A benchmark is one run of one command, as the gate or stat has measured it, or as a baseline
 * holds it. The gate fills in costs, and stat events. All of its text is UTF-8.
 */
#ifndef GATE_BENCHMARK_H
#define GATE_BENCHMARK_H

#include "gate/costs.h"
#include "util/containers.h"

struct items {
	struct item *at;
	size_t nr;
};

struct event_count {
	char *name;
	uint64_t count;
	bool modelled;		/* a stand-in of the emulator's */
};

struct event_counts {
	struct event_count *at;
	size_t nr;
};

/* What a function's line adds to the initial totals of a baseline; see gate/amend.h. */
struct amendment {
	struct costs totals, outside;
};

/* A function, or a region, whose file is "" */
struct item {
	char *file, *name;
	struct costs costs;

	/*
	 * How often a region was entered, or how many iterations a harness timed. Its costs
	 * and its functions' are sums over these, so compare each divided by @calls, with
	 * fractions: an iteration may take less than a nanosecond. 0 if it is not known.
	 * A region is judged by its CPU time and its elapsed time.
	 */
	int64_t calls;

	/* Those that ran in a region, sorted. They explain its change, and are not judged. */
	struct items functions;

	/*
	 * For a library's function, those of the user's code that it worked for, sorted.
	 * They have only a CPU time, which comes from samples. So never judge them, and
	 * name the one whose time changed most in the direction of the function's.
	 */
	struct items callers;

	struct event_counts events;	/* of a region */
	struct amendment *adds;		/* of a function, or NULL */
};

struct setting {
	char *name, *value;
};

/* Zeroed, it is empty. */
struct benchmark {
	char *command;			/* its words, as a JSON array */
	struct setting *settings;	/* all else that the costs depend on */
	size_t nr_settings;
	struct costs totals;
	struct items regions, functions;	/* sorted */

	/* If there are regions, the part of the totals that is in none. Report a rise of it. */
	struct costs outside;

	/*
	 * NULL, or why the totals, @outside and @functions say nothing of speed, as a clause:
	 * "its work depends on the clock". If either side has a reason, judge and show only
	 * the regions. With no region the benchmark cannot be judged, which is neither a pass
	 * nor "slower". It is still saved, since only a run that is saved looks for a reason.
	 */
	char *unjudged;

	struct event_counts events;
	struct items cgroups;		/* sorted; of stat, which fills in their events */
	struct setting *libraries;	/* sorted; see gate/libraries.h */
	size_t nr_libraries;
	struct buffer opened;		/* after a run: the path of each file, with a NUL */
	char *list;			/* the file that lists it, or NULL */
	bool is_amended;		/* so its costs may be off by noise */
};

/* Multiply each cost by @factor, to the nearest whole number. */
void costs_scale(struct costs *costs, double factor);

/* Return the costs of the new item, which are valid until the next call. */
struct costs *items_add(struct items *items, const char *file, const char *name);

/* Sort them by file and name, and add up those that agree in both. */
void items_sort(struct items *items);

/* Return the costs of the item that is named like @other, or NULL. */
const struct costs *items_find(const struct items *items, const struct item *other);

/* Return that item itself, or NULL. */
struct item *items_lookup(const struct items *items, const struct item *other);

/* The letter case of a name does not matter. Return NULL if there is none. */
struct event_count *event_counts_find(const struct event_counts *events, const char *name);
void event_counts_add(struct event_counts *events, const char *name, uint64_t count, bool modelled);

/* Return the whole command, in the shape of a region with no name. Nothing is copied. */
struct item benchmark_whole(const struct benchmark *benchmark);

void benchmark_free(struct benchmark *benchmark);

void benchmark_set_command(struct benchmark *benchmark, char **command);

/* @text is "NAME", then @separator, then the value. @kind goes before the name. */
void benchmark_add_setting(struct benchmark *benchmark, const char *kind, const char *text,
			   char separator);

void benchmark_set(struct benchmark *benchmark, const char *name, const char *value);

/* Return its value, or NULL. */
const char *benchmark_setting(const struct benchmark *benchmark, const char *name);

#endif /* GATE_BENCHMARK_H */
