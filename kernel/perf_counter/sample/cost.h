/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Timing the work that a rate cannot bound.
 *
 * A clock, or a counter whose period the kernel uses up on its way out of the
 * interrupt, can take all of a slow CPU at any rate. And the scheduler charges the
 * next thread for whatever follows its choice: the samples of a switch, and the
 * wake-ups that they call for. A capture takes as long as the stack is deep. So these
 * have debts, which build while they take more than a share of the CPU.
 */
#ifndef _PERF_COUNTER_SAMPLE_COST_H
#define _PERF_COUNTER_SAMPLE_COST_H

#include "core/counter.h"

#define IRQ_SHARE	4		/* a quarter */
#define IRQ_STEP	BIT(19)		/* the most that one handler adds, if its host stalls */
#define IRQ_LIMIT	(64 * IRQ_STEP)
#define STOLEN_SHARE	32
#define STOLEN_LIMIT	BIT(25)
#define STACKS_LIMIT	IRQ_LIMIT

/* Add the work since @start to a @debt that allows a quarter of the CPU. Returns the time now. */
static inline cycles_t perf_counter_charge_quarter(struct perf_counter_debt *debt,
						   cycles_t start)
{
	cycles_t end = get_cycles();
	u64 amount = (IRQ_SHARE - 1) * (end - start);

	perf_counter_borrow(debt, start, end, min_t(u64, amount, IRQ_STEP));
	return end;
}

/* An interrupt has worked for @counter since @start. Returns the time now. */
static inline cycles_t perf_counter_charge_irq(const struct perf_counter *counter,
					       cycles_t start)
{
	return perf_counter_charge_quarter(&budget_of(counter)->irq, start);
}

/* The same for work that another thread may have paid for. */
static inline void perf_counter_charge_stolen(const struct perf_counter *counter, cycles_t start)
{
	cycles_t end = get_cycles();

	perf_counter_borrow(&budget_of(counter)->stolen, start, end,
			    (STOLEN_SHARE - 1) * (end - start));
}

/* The same for a step of a capture. Some are never refused, so the debt needs a cap. */
static inline void perf_counter_charge_stacks(const struct perf_counter *counter, cycles_t start)
{
	struct perf_counter_debt *debt = &budget_of(counter)->stacks;

	perf_counter_charge_quarter(debt, start);
	debt->owed = min_t(u64, debt->owed, 3 * STACKS_LIMIT);
}

static inline bool perf_counter_stole_too_much(const struct perf_counter *counter)
{
	return perf_counter_owes(&budget_of(counter)->stolen, STOLEN_LIMIT);
}

#endif /* _PERF_COUNTER_SAMPLE_COST_H */
