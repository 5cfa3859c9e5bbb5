/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A baseline: counts that were saved for later runs to be held against.
 *
 *	{ "version": 1,
 *	  "counts": { "instructions:u": 2000123, "cycles:u": 2500153 },
 *	  "regions": { "sort": { "instructions:u": 1000, "cycles:u": 1250 } },
 *	  "modelled": [ "cycles:u" ] }
 *
 * The last two may be absent. Readers pass over other keys, so the version
 * changes only if the meaning of these does. Clocks are in nanoseconds.
 */
#ifndef STAT_BASELINE_H
#define STAT_BASELINE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct baseline_entry {
	char		*region;	/* NULL for the whole command */
	char		*event;
	uint64_t	count;
	bool		modelled;	/* a stand-in of the emulator's */
};

/* Zeroed, it is empty. */
struct baseline {
	struct baseline_entry	*entries;
	size_t			nr;
	json_t			*index;
};

/* Returns NULL, or what is wrong with @root, which the caller frees. */
char *baseline_from_json(struct baseline *baseline, const json_t *root);
void baseline_write(const struct baseline *baseline, FILE *out);

/* Dies if it fails. */
void baseline_load(struct baseline *baseline, const char *path);

/* NULL if it has that entry already. */
struct baseline_entry *baseline_add(struct baseline *baseline, const char *region,
				    const char *event, uint64_t count);

/* The letter case of @event does not matter. */
struct baseline_entry *baseline_find(const struct baseline *baseline, const char *region,
				     const char *event);

void baseline_free(struct baseline *baseline);

#endif /* STAT_BASELINE_H */
