/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The gate's baseline: { "gate": 2, "benchmarks": { NAME: benchmark } }
 * It also has "amended": true once that has been done to any; see gate/amend.h.
 *
 * Readers pass over other keys, so the number changes only if the meaning of
 * these does. A benchmark of format 1 is one of an earlier timing model, and may
 * stay in a file of format 2. A benchmark is read only when it is asked for, and
 * one that is not replaced is written back as it was.
 */
#ifndef GATE_FILE_H
#define GATE_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "gate/benchmark.h"

#define GATE_FORMAT	2

struct gate_file;

/* Return the whole file, or die. */
struct gate_file *gate_file_load(const char *path);

/* The same, for a file that is to be added to. It may be NULL, missing or empty. */
struct gate_file *gate_file_load_or_new(const char *path);

void gate_file_free(struct gate_file *file);

/* Return the name that follows @name, or the first if that is NULL, or NULL at the end. */
const char *gate_file_next(const struct gate_file *file, const char *name);

bool gate_file_has(const struct gate_file *file, const char *name);

/* Die, saying which it has, if it has no benchmark @name. */
void gate_file_require(const struct gate_file *file, const char *name);

/* @benchmark stays empty if there is none of that name. Die if it is malformed. */
void gate_file_get(const struct gate_file *file, const char *name, struct benchmark *benchmark);

/* Return the list that @name was saved from, or NULL. */
const char *gate_file_list_of(const struct gate_file *file, const char *name);

/* This changes @benchmark, if it amends an earlier one. */
void gate_file_put(struct gate_file *file, const char *name, struct benchmark *benchmark);
void gate_file_drop(struct gate_file *file, const char *name);
void gate_file_write(const struct gate_file *file, FILE *out);

/* Whether @path starts like a file that the gate has written. */
bool gate_file_is_ours(const char *path);

#endif /* GATE_FILE_H */
