/* SPDX-License-Identifier: GPL-2.0 */
/* The regions that a program has marked. */
#ifndef GATE_MARKS_H
#define GATE_MARKS_H

#include "gate/functions.h"
#include "gate/totals.h"

/* Add those that the emulator has counted, and set what is outside them. */
void marks_add_regions(struct benchmark *benchmark, const struct totals *totals,
		       struct names *names);

#endif /* GATE_MARKS_H */
