/* SPDX-License-Identifier: GPL-2.0 */
/* Where a thread's stack ends. */
#ifndef _PERF_COUNTER_SAMPLE_STACK_RANGE_H
#define _PERF_COUNTER_SAMPLE_STACK_RANGE_H

#include <linux/perf_counter_pmu.h>

unsigned long perf_counter_stack_end(struct task_struct *task, struct mm_struct *mm,
				     unsigned long sp, unsigned long *most);
unsigned long perf_counter_own_stack_end(unsigned long sp, unsigned long *most,
					 struct perf_counter_range *home);

#endif /* _PERF_COUNTER_SAMPLE_STACK_RANGE_H */
