/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reaching the instances of a counter from a system call, whoever it counts.
 */
#ifndef _PERF_COUNTER_SCHED_VISIT_H
#define _PERF_COUNTER_SCHED_VISIT_H

#include "core/counter.h"
#include "core/cpu.h"
#include "sched/call.h"

/*
 * Own the context of @counter's original, if that is loaded here; else return
 * NULL. perf_counter_leave_irq() undoes this.
 */
static __always_inline struct perf_counter_cpu *
perf_counter_enter_if_here(const struct perf_counter *counter)
{
	local_irq_disable();
	if (likely(READ_ONCE(root_of(counter)->cpu) == this_cpu_ptr(&perf_counter_cpus)))
		return perf_counter_enter();
	local_irq_enable();
	return NULL;
}

/* The same, if the original is all there is to @counter. Then no mutex is needed. */
static __always_inline struct perf_counter_cpu *
perf_counter_enter_if_alone(const struct perf_counter *counter)
{
	return likely(!counter->event.inherit) ? perf_counter_enter_if_here(counter) : NULL;
}

/*
 * A visit meets the instances of a group one after another, so no count may pass
 * among them meanwhile. It becomes the owner of each, which orders this before
 * any later switch to that thread.
 */
static inline void perf_counter_keep_apart(struct perf_counter *leader, bool apart)
{
	struct perf_counter_instance *member;

	perf_counter_assert_root_held(leader);
	for_each_in_group(member, &leader->original) {
		u8 reasons = member->counter->apart & ~APART_VISITED;

		WRITE_ONCE(member->counter->apart, reasons | (apart ? APART_VISITED : 0));
	}
}

/* The instance of @counter in the group of @leader. A copy lacks members that came after it. */
static inline struct perf_counter_instance *
perf_counter_find_member(struct perf_counter_instance *leader, const struct perf_counter *counter)
{
	while (leader && leader->counter != counter)
		leader = leader->next;
	return leader;
}

#endif /* _PERF_COUNTER_SCHED_VISIT_H */
