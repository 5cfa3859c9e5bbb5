/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file in which stat saves a benchmark, for later runs to be held against.
 *
 *	{ "version": 1,
 *	  "counts": { "instructions:u": 2000123, "cycles:u": 2500153 },
 *	  "modelled": [ "cycles:u" ],
 *	  "regions": { "sort": { "instructions:u": 1000, "cycles:u": 1250 } },
 *	  "calls": { "sort": 10 },
 *	  "cgroups": { "/web": { "instructions:u": 5000 } } }
 *
 * The last four may be absent, and with cgroups the counts may be empty. Readers pass
 * over other keys, so the version changes only if the meaning of these does. Clocks
 * are in nanoseconds.
 */
#ifndef STAT_BASELINE_H
#define STAT_BASELINE_H

#include <stdio.h>

#include "gate/benchmark.h"

/* Returns NULL, or what is wrong with @root, which the caller frees. */
char *baseline_from_json(struct benchmark *baseline, const json_t *root);
void baseline_write(const struct benchmark *baseline, FILE *out);

/* Dies if it fails. */
void baseline_load(struct benchmark *baseline, const char *path);

#endif /* STAT_BASELINE_H */
