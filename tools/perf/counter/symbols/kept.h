/* SPDX-License-Identifier: GPL-2.0 */
/* Takes in the names that a recording carries: see symbols/keep.h. */
#ifndef SYMBOLS_KEPT_H
#define SYMBOLS_KEPT_H

#include "symbols/machine.h"

bool kept_load(struct machine *machine, const void *data, size_t size);

#endif /* SYMBOLS_KEPT_H */
