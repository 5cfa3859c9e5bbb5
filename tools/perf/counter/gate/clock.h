/* SPDX-License-Identifier: GPL-2.0 */
/* Finding out whether a command fills a fixed time, so that its total says nothing of speed. */
#ifndef GATE_CLOCK_H
#define GATE_CLOCK_H

#include "gate/benchmark.h"
#include "gate/totals.h"

/* @benchmark and @totals are from a run of @command, which this may run again. */
bool work_depends_on_clock(const struct benchmark *benchmark, const struct totals *totals,
			   const struct buffer *arguments, char **command);

#endif /* GATE_CLOCK_H */
