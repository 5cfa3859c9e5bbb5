/* SPDX-License-Identifier: GPL-2.0 */
/* From the emulator's totals by address to totals by function. */
#ifndef GATE_FUNCTIONS_H
#define GATE_FUNCTIONS_H

#include "gate/benchmark.h"

/* @text has the emulator's rows, and is overwritten. @files are those that the guest opened. */
void functions_total(struct items *functions, char *text, const struct buffer *files);

#endif /* GATE_FUNCTIONS_H */
