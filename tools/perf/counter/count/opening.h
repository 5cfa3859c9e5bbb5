/* SPDX-License-Identifier: GPL-2.0 */
/* Opening the counters of one run of stat. */
#ifndef STAT_OPENING_H
#define STAT_OPENING_H

#include "count/counters.h"

/* Open the events on each site. Name those that the machine lacks, and die of the rest. */
void counters_open(struct counters *counters);

#endif /* STAT_OPENING_H */
