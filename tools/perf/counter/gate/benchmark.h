/* SPDX-License-Identifier: GPL-2.0 */
/* A benchmark is one run of one command. All of its text is UTF-8. */
#ifndef GATE_BENCHMARK_H
#define GATE_BENCHMARK_H

#include "gate/costs.h"
#include "util/containers.h"

/* A function, or a region, whose file is "" */
struct item {
	char *file, *name;
	struct costs costs;
};

struct items {
	struct item *at;
	size_t nr;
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
