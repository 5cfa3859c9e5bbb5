/* SPDX-License-Identifier: GPL-2.0 */
/* From what the guest reports of a run to a benchmark. */
#ifndef GATE_RUN_H
#define GATE_RUN_H

#include "gate/benchmark.h"
#include "gate/guest.h"

/* What a program is asked to count in its named regions */
#define REGION_EVENTS	"cycles:uk,instructions:u,cache-references:u,cache-misses:u,branch-misses:u"

/* This overwrites the text of @report. */
void run_read_report(struct benchmark *benchmark, const struct guest_report *report);

#endif /* GATE_RUN_H */
