/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who belongs to a group. A group is stopped while that changes, and started
 * again as of the same instant, so that its times show no gap.
 */
#ifndef _PERF_COUNTER_SCHED_MEMBERS_H
#define _PERF_COUNTER_SCHED_MEMBERS_H

#include "core/counter.h"

/* Keep an instance that has not been added yet off, until it is rid of @reason. */
static inline void perf_counter_hold(struct perf_counter_instance *inst, u8 reason)
{
	inst->sched.off |= reason;
}

/* Take a copy that is in no context off the list of its counter. */
static inline void perf_counter_unlist_copy(struct perf_counter_instance *copy)
{
	perf_counter_assert_root_held(copy->counter);
	list_del(&copy->sched.copy_node);
}

void perf_counter_inherit_place(struct perf_counter_instance *copy,
				const struct perf_counter_instance *from,
				struct perf_counter_instance *before);
bool perf_counter_has_room(const struct perf_counter_instance *first);
void perf_counter_add(struct perf_counter_instance *inst, void *leader);
void perf_counter_take_out(struct perf_counter_instance *inst);
void perf_counter_take_out_group(struct perf_counter_instance *leader);
void perf_counter_regroup(struct perf_counter_instance *inst, void *unused);

#endif /* _PERF_COUNTER_SCHED_MEMBERS_H */
