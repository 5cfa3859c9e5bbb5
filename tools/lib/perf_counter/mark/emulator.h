/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Marks that go to the emulator of "perf-counter gate". */
#ifndef LIBPC_MARK_EMULATOR_H
#define LIBPC_MARK_EMULATOR_H

#include <stdbool.h>

bool libpc_emulator_counts(void);
void libpc_emulator_mark(const char *name, int ends);

#endif /* LIBPC_MARK_EMULATOR_H */
