/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock behind all times. Only differences on one CPU are ever used.
 *
 * Every switch and every toggle reads it, so where there is a steady cycle
 * counter, we scale that ourselves, at a sixth of the cost. A thread can do
 * the same from its control page.
 */
#ifndef _PERF_COUNTER_CORE_TIME_H
#define _PERF_COUNTER_CORE_TIME_H

#include <linux/jump_label.h>
#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <linux/timex.h>

/* Allows a cycle counter as slow as 250 MHz. */
#define TIME_SHIFT	30

DECLARE_STATIC_KEY_FALSE(perf_counter_time_is_cycles);
extern u32 perf_counter_time_mult;

static inline u64 perf_counter_clock(void)
{
	if (static_branch_likely(&perf_counter_time_is_cycles))
		return mul_u64_u32_shr(get_cycles(), perf_counter_time_mult, TIME_SHIFT);
	return local_clock();
}

void perf_counter_choose_clock(void);

#endif /* _PERF_COUNTER_CORE_TIME_H */
