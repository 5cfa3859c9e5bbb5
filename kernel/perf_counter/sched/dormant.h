/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Dormant copies: what keeps reading and switching an inherited counter flat,
 * however many of its threads sleep.
 *
 * A visit that finds a group of copies off the CPU adds their values to sums in
 * their counters, and moves the group to a list that visits skip. When its thread
 * next runs, the group takes its values back, catches up with the last ENABLE or
 * DISABLE, and returns to the list of copies. No time passes in a context that is
 * not loaded, so nothing is lost by that. A visit therefore costs as much as the
 * threads that have run since the last one.
 *
 * A group wakes in the context switch, which cannot take the root's mutex. So the
 * dormant_lock of the leader's counter guards the lists, and the sums and toggles
 * of all of the group's counters. It nests inside the scheduler's locks.
 */
#ifndef _PERF_COUNTER_SCHED_DORMANT_H
#define _PERF_COUNTER_SCHED_DORMANT_H

#include "core/counter.h"
#include "sched/call.h"

/* For the owner of the context, which is not loaded */
void perf_counter_wake_context(struct perf_counter_context *ctx);

/* With the mutex of the root held */
void perf_counter_visit_copies(struct perf_counter *leader, perf_counter_fn fn, void *arg);
void perf_counter_wake_copies(struct perf_counter *leader);

static inline struct perf_counter *leader_of(const struct perf_counter *counter)
{
	return counter->original.sched.leader->counter;
}

/* Lock out waking, and have the next visit meet all groups that are not dormant now. */
static inline void perf_counter_lock_dormant(struct perf_counter *leader)
	__acquires(&leader->sched.dormant_lock)
{
	perf_counter_assert_root_held(leader);
	raw_spin_lock_irq(&leader->sched.dormant_lock);
	list_splice_init(&leader->sched.woken, &leader->sched.copies);
}

static inline void perf_counter_unlock_dormant(struct perf_counter *leader)
	__releases(&leader->sched.dormant_lock)
{
	raw_spin_unlock_irq(&leader->sched.dormant_lock);
}

#endif /* _PERF_COUNTER_SCHED_DORMANT_H */
