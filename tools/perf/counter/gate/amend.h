/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saving over an earlier run, so that two branches which change unrelated functions merge.
 *
 * Both would change the totals, and by moving code, a few misses in any function. So the
 * totals in the file stay as they first were, and so does the line of each function that
 * differs only by noise. The line of the function that changed most says what the save adds
 * to the totals, and a merge keeps what each branch has added. If nothing but noise has
 * changed in a region or in the whole command, all of its lines stay.
 */
#ifndef GATE_AMEND_H
#define GATE_AMEND_H

#include "gate/benchmark.h"

/*
 * Turn @new into what is to be saved in the place of @old, of which it may take parts.
 * Return false if that is just what a first save would write.
 */
bool amend(struct benchmark *new, struct benchmark *old);

#endif /* GATE_AMEND_H */
