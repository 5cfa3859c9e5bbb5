/* SPDX-License-Identifier: GPL-2.0 */
/* From a command to a benchmark. */
#ifndef GATE_RUN_H
#define GATE_RUN_H

#include "gate/benchmark.h"
#include "gate/guest.h"

/*
 * Run @command with the launcher's @arguments, and return its exit status. If that is 0,
 * @benchmark has what it cost. One that @is_baseline may be run twice, to see whether its
 * work depends on the clock.
 */
int run_benchmark(struct benchmark *benchmark, const struct buffer *arguments, char **command,
		  bool is_baseline);

#endif /* GATE_RUN_H */
