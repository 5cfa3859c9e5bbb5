/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gate's baseline: { "gate": 2, "benchmarks": { NAME: benchmark } }
 *
 * Readers pass over other keys, so the number changes only if the meaning of
 * these does. A benchmark of format 1 is one of an earlier timing model, and may
 * stay in a file of format 2.
 */
#ifndef GATE_FILE_H
#define GATE_FILE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "gate/benchmark.h"

#define GATE_FORMAT	2

/* Return the whole file, or die. */
json_t *gate_file_load(const char *path);

/* The same, for a file that is to be added to. It may be NULL, missing or empty. */
json_t *gate_file_load_or_new(const char *path);

/* Read the benchmark @name of @file, which came from @path, or die. */
void gate_file_get(const json_t *file, const char *path, const char *name,
		   struct benchmark *benchmark);

void gate_file_set(json_t *file, const char *name, const struct benchmark *benchmark);
void gate_file_write(json_t *file, FILE *out);

/* Whether @path starts like a file that the gate has written. */
bool gate_file_is_ours(const char *path);

#endif /* GATE_FILE_H */
