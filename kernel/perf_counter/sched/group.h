/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turning groups and their members on and off.
 *
 *	STATE_OFF <-- start, stop --> STATE_WAITING <-- (de)activate --> STATE_ACTIVE
 *
 * Nothing here touches another group. If that is needed, the slots are marked
 * as stale, and perf_counter_resched() or the next switch sees to them.
 */
#ifndef _PERF_COUNTER_SCHED_GROUP_H
#define _PERF_COUNTER_SCHED_GROUP_H

#include "core/counter.h"
#include "sample/overflow.h"

static inline enum perf_counter_queue queue_of(const struct perf_counter_instance *leader)
{
	return leader->counter->opener.privileged ? QUEUE_PRIVILEGED : QUEUE_ORDINARY;
}

static inline enum perf_counter_rank rank_of(const struct perf_counter_instance *leader)
{
	return perf_counter_rank(leader->counter->opener.privileged, leader->counter->event.pinned);
}

void perf_counter_activate(struct perf_counter_instance *leader, u64 now);
void perf_counter_deactivate(struct perf_counter_instance *leader, u64 now);
void perf_counter_start_group(struct perf_counter_instance *leader, u64 now);
void perf_counter_stop_group(struct perf_counter_instance *leader, u64 now);
void perf_counter_restart_group(struct perf_counter_instance *leader, u64 now);
void perf_counter_turn_on(struct perf_counter_instance *inst, u8 reasons, u64 now);
void perf_counter_turn_off(struct perf_counter_instance *inst, u8 reason, u64 now);
void perf_counter_end_group(struct perf_counter_instance *leader, u64 now);
bool perf_counter_stop_unfollowed(struct perf_counter_cpu *cpu, u64 now);
void perf_counter_stop_spent(struct perf_counter_instance *inst);

/* Sample @inst, which is due, and stop it if that was its last overflow. */
static inline void perf_counter_handle_due(struct perf_counter_instance *inst,
					   const struct perf_counter_site *site)
{
	if (unlikely(perf_counter_overflow(inst, site)))
		perf_counter_stop_spent(inst);
}

/* The same for an @inst that has stopped, and may or may not be due. */
static inline void perf_counter_handle_stopped(struct perf_counter_instance *inst)
{
	if (unlikely(perf_counter_flush_overflows(inst)))
		perf_counter_stop_spent(inst);
}

#endif /* _PERF_COUNTER_SCHED_GROUP_H */
