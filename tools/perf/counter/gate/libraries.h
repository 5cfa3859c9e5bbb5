/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shared libraries that a run has opened, and the system's programs, such as interpreters.
 * Each has its file's name, and a checksum of its contents as its value.
 */
#ifndef GATE_LIBRARIES_H
#define GATE_LIBRARIES_H

#include "gate/benchmark.h"

/* Fill them in from the files that @benchmark has opened, but for those in @skipped, if any. */
void libraries_find(struct benchmark *benchmark, const char *skipped);

/* Add the name of each that differs to @names, an array of strings. */
void libraries_compare(struct buffer *names, const struct benchmark *old,
		       const struct benchmark *new);

/* One that is not the system's and changes between saves is the project's, and loses its sum. */
void libraries_amend(struct benchmark *new, const struct benchmark *old);

#endif /* GATE_LIBRARIES_H */
