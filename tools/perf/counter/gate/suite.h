/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmarks that a harness has timed, as regions. */
#ifndef GATE_SUITE_H
#define GATE_SUITE_H

#include "gate/functions.h"
#include "gate/totals.h"

/* Add a region for each, and return the name of the harness, or NULL if there was none. */
const char *suite_add_regions(struct items *regions, const struct totals *totals,
			      struct names *names);

#endif /* GATE_SUITE_H */
