/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reaching the instances of a counter from a system call, whoever it counts.
 */
#ifndef _PERF_COUNTER_SCHED_VISIT_H
#define _PERF_COUNTER_SCHED_VISIT_H

#include "core/counter.h"
#include "sched/call.h"

void perf_counter_call_cpu_copies(struct perf_counter *counter, perf_counter_fn fn, void *arg);
void __perf_counter_apply(struct perf_counter *counter, perf_counter_fn fn, void *arg);

/* Call @fn on the original and on each copy, as the owner of each one's context. */
static __always_inline void perf_counter_apply(struct perf_counter *counter, perf_counter_fn fn,
					       void *arg)
{
	struct perf_counter_cpu *cpu =
		likely(!counter->has_copies) ? perf_counter_try_own(root_of(counter)) : NULL;

	if (likely(cpu)) {
		fn(&counter->original, arg);
		perf_counter_leave_irq(cpu);
	} else {
		__perf_counter_apply(counter, fn, arg);
	}
}

/*
 * A visit meets the instances of a group one after another, so no count may pass
 * among them meanwhile. It becomes the owner of each, which orders this before
 * any later switch to that thread.
 */
static inline void perf_counter_begin_visit(struct perf_counter *leader)
{
	struct perf_counter_instance *member;

	perf_counter_assert_root_held(leader);
	for_each_in_group(member, &leader->original)
		WRITE_ONCE(member->counter->sched.per_thread,
			   member->counter->sched.per_thread | PER_THREAD_IN_VISIT);
}

static inline void perf_counter_end_visit(struct perf_counter *leader)
{
	struct perf_counter_instance *member;

	for_each_in_group(member, &leader->original)
		WRITE_ONCE(member->counter->sched.per_thread,
			   member->counter->sched.per_thread & ~PER_THREAD_IN_VISIT);
}

/* The instance of @counter in the group of @leader. A copy lacks members that came after it. */
static inline struct perf_counter_instance *
perf_counter_find_member(struct perf_counter_instance *leader, const struct perf_counter *counter)
{
	while (leader && leader->counter != counter)
		leader = leader->sched.next;
	return leader;
}

#endif /* _PERF_COUNTER_SCHED_VISIT_H */
