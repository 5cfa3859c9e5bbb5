/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How much sampling a CPU can bear.
 */
#ifndef _PERF_COUNTER_SAMPLE_BUDGET_H
#define _PERF_COUNTER_SAMPLE_BUDGET_H

#include "core/cpu.h"

#define PRESSURE_STEP	BIT(19)	/* the most cycles that a handler adds, if its host stalls */

/*
 * A rate cannot save a slow CPU from a clock, or from a counter whose period the
 * kernel uses up on its way out of the interrupt. So such handlers are timed, from
 * @start until now. Pressure builds while they take over a quarter of the CPU.
 */
static __always_inline void perf_counter_note_cost(struct perf_counter_cpu *cpu, cycles_t start)
{
	cycles_t end = get_cycles();
	s64 excess = 4 * (s64)(end - start) - (s64)(end - cpu->last_handled);

	cpu->pressure = max_t(s64, cpu->pressure + min_t(s64, excess, PRESSURE_STEP), 0);
	cpu->last_handled = end;
}

extern int perf_counter_max_irq_rate;

#endif /* _PERF_COUNTER_SAMPLE_BUDGET_H */
