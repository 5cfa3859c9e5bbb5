/* SPDX-License-Identifier: GPL-2.0 */
/* A benchmark is one run of one command. All of its text is UTF-8. */
#ifndef GATE_BENCHMARK_H
#define GATE_BENCHMARK_H

#include "gate/costs.h"
#include "util/containers.h"

struct items {
	struct item *at;
	size_t nr;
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
};

/* Return the costs of the new item, which are valid until the next call. */
struct costs *items_add(struct items *items, const char *file, const char *name);

/* Sort them by file and name, and add up those that agree in both. */
void items_sort(struct items *items);

/* Return the costs of the item that is named like @other, or NULL. */
const struct costs *items_find(const struct items *items, const struct item *other);

void benchmark_set_command(struct benchmark *benchmark, char **command);

/* @text is "NAME", then @separator, then the value. @kind goes before the name. */
void benchmark_add_setting(struct benchmark *benchmark, const char *kind, const char *text,
			   char separator);

/* Return its value, or NULL. */
const char *benchmark_setting(const struct benchmark *benchmark, const char *name);

/*
 * In JSON:
 *
 *	"command":	[ WORD... ]
 *	"settings":	{ NAME: TEXT }
 *	"totals":	costs
 *	"regions":	{ NAME: costs }, only if the command has marked any
 *	"functions":	{ FILE: { FUNCTION: costs } }
 */
json_t *benchmark_to_json(const struct benchmark *benchmark);

/* Return NULL, or the key of what is wrong. */
const char *benchmark_from_json(struct benchmark *benchmark, const json_t *json);

#endif /* GATE_BENCHMARK_H */
