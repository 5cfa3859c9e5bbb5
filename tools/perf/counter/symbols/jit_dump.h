/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a jitdump file, in which a JIT compiler says when it put which function where. */
#ifndef SYMBOLS_JIT_DUMP_H
#define SYMBOLS_JIT_DUMP_H

#include <stdbool.h>
#include <stdio.h>

#include "util/containers.h"

#define JIT_DUMP_PATTERN	"jit-[0-9]*.dump"

/* A function, from its time on and until another takes its place. */
struct jit_code {
	uint64_t start, end;
	uint64_t time;		/* by CLOCK_MONOTONIC, or 0 if it is by another clock */
	const char *name;
};

/*
 * Adds a struct jit_code to @list for each function. Any byte may be wrong.
 * Return: NULL, or a clause to free that says why the rest could not be read.
 */
char *jit_dump_read(FILE *file, struct buffer *list, struct strings *names);

#endif /* SYMBOLS_JIT_DUMP_H */
