/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The limits on sampling, which each user has on each CPU, and what happens past
 * them. The count stays right. An instance that interrupts stops doing so until
 * the next tick, and the periods that pass are counted as lost.
 */
#ifndef _PERF_COUNTER_SAMPLE_THROTTLE_H
#define _PERF_COUNTER_SAMPLE_THROTTLE_H

#include <linux/jiffies.h>

#include "core/cpu.h"
#include "sample/cost.h"
#include "sample/site.h"

/* The most samples in one section, with interrupts off */
#define MAX_BURST	256

extern int perf_counter_max_irq_rate;

/* Count a sample that is about to be taken. */
static inline bool perf_counter_over_burst(const struct perf_counter_instance *inst)
{
	bool privileged = inst->counter->opener.privileged;

	return __this_cpu_inc_return(perf_counter_cpus.sample.burst[privileged]) > MAX_BURST;
}

/* Count an overflow that came by an interrupt, or in a backlog. */
static inline bool perf_counter_over_rate(const struct perf_counter_instance *inst)
{
	struct perf_counter_budget *budget = budget_of(inst->counter);
	unsigned long now = jiffies;

	if (unlikely(budget->window != now)) {
		budget->window = now;
		budget->overflows = 0;
	}
	/* Each stands for HZ a second. A limit that is lowered holds at once. */
	budget->overflows += HZ;
	if (unlikely(budget->overflows > READ_ONCE(perf_counter_max_irq_rate)))
		return true;
	return perf_counter_owes(&budget->irq, IRQ_LIMIT) &&
	       (inst->source == SOURCE_TIMER || !(inst->excluded & MODE_KERNEL));
}

bool perf_counter_can_stall(const struct perf_counter_instance *inst,
			    const struct perf_counter_site *site);
void perf_counter_stall(struct perf_counter_instance *inst, const struct perf_counter_site *site);
void perf_counter_unstall(struct perf_counter_instance *inst);
void perf_counter_throttle(struct perf_counter_instance *inst,
			   const struct perf_counter_site *site);
void perf_counter_end_throttle(struct perf_counter_instance *inst);
void perf_counter_unthrottle(struct perf_counter_cpu *cpu);

#endif /* _PERF_COUNTER_SAMPLE_THROTTLE_H */
