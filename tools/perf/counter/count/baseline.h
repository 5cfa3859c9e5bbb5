/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A baseline: counts that were saved for later runs to be held against.
 *
 *	{ "version": 1, "counts": { "instructions:u": 2000123 } }
 *
 * Readers pass over other keys, so the version changes only if the meaning of
 * these does. Clocks are in nanoseconds.
 */
#ifndef STAT_BASELINE_H
#define STAT_BASELINE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct baseline {
	struct baseline_entry {
		char		*event;
		uint64_t	count;
	} *entries;
	size_t nr;
};

/* Returns NULL, or what is wrong with the text, which the caller frees. */
char *baseline_parse(struct baseline *baseline, const char *text, size_t size);
void baseline_write(const struct baseline *baseline, FILE *out);

/* These two die if they fail. An earlier file is replaced whole or not at all. */
void baseline_load(struct baseline *baseline, const char *path);
void baseline_save(const struct baseline *baseline, const char *path);

void baseline_add(struct baseline *baseline, const char *event, uint64_t count);

/* Letter case does not matter. */
const struct baseline_entry *baseline_find(const struct baseline *baseline, const char *event);

void baseline_free(struct baseline *baseline);

#endif /* STAT_BASELINE_H */
