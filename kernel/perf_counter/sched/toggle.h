/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The usual ENABLE, DISABLE and REFRESH, which surround what a program measures: those
 * of a counter that is not inherited, and is loaded on this CPU. The first two also
 * take one that is loaded on none.
 */
#ifndef _PERF_COUNTER_SCHED_TOGGLE_H
#define _PERF_COUNTER_SCHED_TOGGLE_H

#include <linux/sched.h>

#include "core/counter.h"

bool perf_counter_enable_here(struct perf_counter *counter);
bool perf_counter_disable_here(struct perf_counter *counter);
bool perf_counter_refresh_here(struct perf_counter *counter, int overflows);
int perf_counter_enable_asleep(struct task_struct *task, void *counter);
int perf_counter_disable_asleep(struct task_struct *task, void *counter);

/* Returns false, having done nothing, in any other case. */
static __always_inline bool perf_counter_toggle_quickly(struct perf_counter *counter, bool on)
{
	if (unlikely(counter->event.inherit))
		return false;

	/* With interrupts on, this is only a guess. */
	if (likely(data_race(root_of(counter)->cpu)))
		return on ? perf_counter_enable_here(counter) : perf_counter_disable_here(counter);
	return counter->sole_task &&
	       task_call_func(counter->sole_task,
			      on ? perf_counter_enable_asleep : perf_counter_disable_asleep,
			      counter);
}

#endif /* _PERF_COUNTER_SCHED_TOGGLE_H */
