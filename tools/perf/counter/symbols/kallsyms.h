/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's functions, from a file like /proc/kallsyms. */
#ifndef SYMBOLS_KALLSYMS_H
#define SYMBOLS_KALLSYMS_H

#include "perf_data/format.h"
#include "symbols/symtab.h"

bool kallsyms_load(struct symtab *symtab, const char *path, const char *anchor_name,
		   uint64_t *anchor);

#endif /* SYMBOLS_KALLSYMS_H */
