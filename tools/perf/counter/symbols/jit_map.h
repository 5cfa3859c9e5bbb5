/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the list of its functions that a JIT compiler writes for profilers. */
#ifndef SYMBOLS_JIT_MAP_H
#define SYMBOLS_JIT_MAP_H

#include <stdio.h>

#include "symbols/space.h"
#include "util/containers.h"

void jit_map_add(struct space *code, struct strings *names, struct mapping function);
uint64_t jit_map_read(FILE *file, struct space *code, struct strings *names);

#endif /* SYMBOLS_JIT_MAP_H */
