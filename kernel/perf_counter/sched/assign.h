/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Matching instances to slots. Each instance can use only some of them, so a set
 * may fit only if earlier instances move. This finds a way whenever there is one.
 */
#ifndef _PERF_COUNTER_SCHED_ASSIGN_H
#define _PERF_COUNTER_SCHED_ASSIGN_H

#include "core/counter.h"

struct perf_counter_assignment {
	u32 used;
	bool closed;			/* by an exclusive group */
	u16 allowed[PERF_COUNTER_MAX_SLOTS];
	struct perf_counter_instance *instances[PERF_COUNTER_MAX_SLOTS];
};

extern u32 perf_counter_reserved;

static inline u32 perf_counter_allowed_slots(const struct perf_counter_instance *inst)
{
	return inst->counter->hw.slots & ~(inst->ctx->task ? perf_counter_reserved : 0);
}

static inline void perf_counter_set_slot(struct perf_counter_instance *inst, unsigned int slot)
{
	inst->slot = slot;
	inst->slot_bit = BIT(slot);
}

static inline void perf_counter_assign_init(struct perf_counter_assignment *assignment)
{
	assignment->used = 0;
	assignment->closed = false;
}

bool perf_counter_assign_one(struct perf_counter_assignment *assignment,
			     struct perf_counter_instance *inst);
bool perf_counter_assign_group(struct perf_counter_assignment *assignment,
			       struct perf_counter_instance *leader, bool disabled_too);

#endif /* _PERF_COUNTER_SCHED_ASSIGN_H */
