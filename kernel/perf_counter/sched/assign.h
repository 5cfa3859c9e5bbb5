/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Matching instances to slots. Each instance can use only some of them, so a set
 * may fit only if earlier instances move. This finds a way whenever there is one.
 */
#ifndef _PERF_COUNTER_SCHED_ASSIGN_H
#define _PERF_COUNTER_SCHED_ASSIGN_H

#include "core/counter.h"
#include "core/pmu.h"

struct perf_counter_assignment {
	unsigned int cpu_type;
	u32 for_cpu, for_thread;	/* the slots that each kind of context may have */
	u32 perf;			/* those that perf_events has */
	u32 yielded;			/* of those, what the next group may take if it must */

	u32 used;
	bool closed;			/* by an exclusive group */
	u32 allowed[PERF_COUNTER_MAX_SLOTS];
	struct perf_counter_instance *instances[PERF_COUNTER_MAX_SLOTS];
};

static inline void perf_counter_set_slot(struct perf_counter_instance *inst, unsigned int slot)
{
	inst->sched.slot = slot;
	inst->sched.slot_bit = BIT(slot);
}

/* Begin with a core of @type that has @slots, all of them free. */
static inline void perf_counter_assign_init(struct perf_counter_assignment *assignment,
					    unsigned int type, u32 slots)
{
	assignment->cpu_type = type;
	assignment->for_cpu = slots;
	assignment->for_thread = perf_counter_thread_slots(slots);
	assignment->perf = 0;
	assignment->yielded = 0;
	assignment->used = 0;
	assignment->closed = false;
}

bool perf_counter_counts_on(struct perf_counter_instance *leader, unsigned int type);
bool perf_counter_assign_one(struct perf_counter_assignment *assignment,
			     struct perf_counter_instance *inst);
bool perf_counter_assign_group(struct perf_counter_assignment *assignment,
			       struct perf_counter_instance *leader, bool disabled_too);

#endif /* _PERF_COUNTER_SCHED_ASSIGN_H */
