/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Timing the work that a rate cannot bound.
 *
 * A clock, or a counter whose period the kernel uses up on its way out of the
 * interrupt, can take all of a slow CPU at any rate. And the scheduler charges the
 * next thread for whatever follows its choice: the samples of a switch, and the
 * wake-ups that they call for. So these have debts, which build while they take
 * more than a share of the CPU.
 */
#ifndef _PERF_COUNTER_SAMPLE_COST_H
#define _PERF_COUNTER_SAMPLE_COST_H

#include "core/counter.h"

#define IRQ_SHARE	4		/* a quarter */
#define IRQ_STEP	BIT(19)		/* the most that one handler adds, if its host stalls */
#define IRQ_LIMIT	(64 * IRQ_STEP)
#define STOLEN_SHARE	32
#define STOLEN_LIMIT	BIT(25)

/* An interrupt has worked for @counter since @start. Returns the time now. */
static __always_inline cycles_t perf_counter_charge_irq(const struct perf_counter *counter,
							cycles_t start)
{
	cycles_t end = get_cycles();

	perf_counter_borrow(&budget_of(counter)->irq, start, end,
			    min_t(u64, (IRQ_SHARE - 1) * (end - start), IRQ_STEP));
	return end;
}

/* The same for work that another thread may have paid for. */
static inline void perf_counter_charge_stolen(const struct perf_counter *counter, cycles_t start)
{
	cycles_t end = get_cycles();

	perf_counter_borrow(&budget_of(counter)->stolen, start, end,
			    (STOLEN_SHARE - 1) * (end - start));
}

static inline bool perf_counter_stole_too_much(const struct perf_counter *counter)
{
	return perf_counter_owes(&budget_of(counter)->stolen, STOLEN_LIMIT);
}

#endif /* _PERF_COUNTER_SAMPLE_COST_H */
