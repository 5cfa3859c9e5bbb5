/* SPDX-License-Identifier: GPL-2.0 */
/* From the emulator's totals by address to totals by function. */
#ifndef GATE_FUNCTIONS_H
#define GATE_FUNCTIONS_H

#include "gate/guest.h"

/* Return { FILE: { FUNCTION: costs } }, in the order of the names, and set @sum. */
json_t *functions_total(const struct guest_report *report, struct costs *sum);

#endif /* GATE_FUNCTIONS_H */
