/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timer of the clocks that sample.
 */
#ifndef _PERF_COUNTER_SOURCE_CLOCK_H
#define _PERF_COUNTER_SOURCE_CLOCK_H

#include "core/cpu.h"

void perf_counter_init_clock(struct perf_counter_cpu *cpu);

#endif /* _PERF_COUNTER_SOURCE_CLOCK_H */
