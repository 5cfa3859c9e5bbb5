/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the tests of counting use most. */
#ifndef SELFTESTS_PERF_COUNTER_COUNTING_H
#define SELFTESTS_PERF_COUNTER_COUNTING_H

#include "helpers.h"

#define INSTRUCTIONS(...)	USER_EVENT(HW(INSTRUCTIONS), __VA_ARGS__)
#define BRANCHES(...)		USER_EVENT(HW(BRANCH_INSTRUCTIONS), __VA_ARGS__)
#define FAULTS(...)		USER_EVENT(SW(PAGE_FAULTS), __VA_ARGS__)
#define TIMER_INTERRUPTS(...)	EVENT(tracepoint("irq_vectors", "local_timer_entry"), __VA_ARGS__)
#define RENAMES(...)		EVENT(tracepoint("task", "task_rename"), __VA_ARGS__)

/* For read_group() */
#define WHOLE			.read_format = WITH_TIMES | WITH_GROUP

/* Renames are exact without a PMU, and nothing else in a test causes any. */
static inline void rename_self(unsigned long times)
{
	while (times--)
		CHECK_SYS(prctl(PR_SET_NAME, "renamed"));
}

#endif /* SELFTESTS_PERF_COUNTER_COUNTING_H */
