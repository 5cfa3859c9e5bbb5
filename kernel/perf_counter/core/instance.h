/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An instance is one event in one context: the original that an open made, or a
 * copy that a thread has inherited. Instances form groups, leader first.
 *
 * core/context.h explains the marks that say what guards each field.
 */
#ifndef _PERF_COUNTER_CORE_INSTANCE_H
#define _PERF_COUNTER_CORE_INSTANCE_H

#include <linux/bits.h>
#include <linux/list.h>
#include <linux/types.h>

/* What advances an instance. The first three are read; the rest call us. */
enum perf_counter_source {
	SOURCE_PMU,
	SOURCE_CLOCK,
	SOURCE_TIMER,		/* a clock that samples */
	SOURCE_FAULTS,
	SOURCE_MINOR_FAULTS,
	SOURCE_MAJOR_FAULTS,
	SOURCE_SWITCHES,
	SOURCE_MIGRATIONS,
	SOURCE_TRACEPOINT,
	NR_SOURCES
};

enum perf_counter_state {
	STATE_OFF,		/* it or its leader has a reason to be off */
	STATE_WAITING,		/* enabled, but without a slot or on the wrong CPU */
	STATE_ACTIVE,		/* counts whenever its context is loaded */
};

/* Reasons to be off */
#define OFF_DISABLED	BIT(0)
#define OFF_ERROR	BIT(1)	/* pinned, and did not fit */
#define OFF_HELD	BIT(2)	/* for a while, by the kernel */
#define OFF_GONE	BIT(3)	/* for good: its thread has exited or gained privilege */
#define OFF_BY_OPENER	BIT(4)	/* beside OFF_DISABLED: by an ioctl, not by its thread */

/* What the ioctls do to them */
#define DISABLE_SETS	(OFF_DISABLED | OFF_BY_OPENER)
#define ENABLE_CLEARS	(DISABLE_SETS | OFF_ERROR)

/* Where an event can happen */
#define MODE_USER	BIT(0)
#define MODE_KERNEL	BIT(1)
#define MODE_IRQ	BIT(2)

/* What a thread must do for an instance on its way to user mode */
#define USER_WORK_STOP		BIT(0)	/* wait for RESTART */
#define USER_WORK_SLEEP		BIT(1)	/* wait for the next tick */
#define USER_WORK_HANG_UP	BIT(2)	/* its last signal is a POLL_HUP */

struct perf_counter_instance {
	/* [owner] */
	u64 count;
	u64 prev;			/* the register or clock when @count was right, or 0 */
	u64 due;			/* the count of the next overflow */
	u64 period;
	u64 this_period;		/* the length of this one, if it is not @period */
	u64 enabled;			/* add the context's time unless STATE_OFF */
	u64 running;			/* add it if STATE_ACTIVE */
	struct perf_counter_reg *reg;	/* where it was last armed, if still rightly */
	struct hlist_node active_node;	/* in ctx->active[] if STATE_ACTIVE */

	/* [const] */
	struct perf_counter *counter;
	struct perf_counter_context *ctx;

	/* [both] */
	struct perf_counter_instance *leader;
	struct perf_counter_instance *next;	/* the member opened after this one */

	union {
		/* [root] a copy: in counter->copies, or see sched/dormant.h */
		struct list_head copy_node;
		/* [owner] an original that leads a group: in ctx->mapped */
		struct hlist_node mapped_node;
	};

	u8 source;			/* [const] */
	u8 excluded;			/* [const] MODE_ bits */
	u8 position;			/* [both] in its group */

	/* [owner] */
	u8 state;
	u8 off;				/* OFF_ bits */
	u8 slot;			/* the one that it has, or had last */
	bool needs_slow_path;		/* an event means more than an addition */
	bool enable_on_exec;
	u32 slot_bit;			/* BIT(@slot), or 0 for a software event */

	/* [owner] sampling */
	union {
		struct {
			bool throttled;	/* overflows are lost until the next tick */
			bool stalled;	/* overflows stay due until its user work is done */
			bool spent;	/* its allowance is used up, and it is being stopped */
		};
		u32 takes_no_overflow;	/* for any of those reasons */
	};
	u8 user_work;			/* USER_WORK_ bits */
	u8 signals;			/* owed to its own thread */
	bool muted;			/* they were for a program that is gone */
	unsigned long stalled_addr;	/* of the fault whose sample is waiting */
	u64 period_began;		/* in running time, if we choose the period */
	u32 toggles;			/* its counter's, when it became dormant */
	u32 restart_seq;		/* its output's restarts when it was told to stop */

	/* [owner] leaders only */
	bool dormant;			/* its group is in the sums of its counters */
	bool lone;			/* no members, and not exclusive or bound to a CPU */
	bool mapped;			/* some member has a control page */
	u32 slots;			/* of the active members */
	struct list_head group_node;	/* in ctx->groups */
	struct list_head queue_node;	/* in ctx->placed, ->parked or ->waiting */
};

#define for_each_in_group(member, leader) \
	for (typeof(member) *__pos = &(member), __at = (leader); (*__pos = __at); __at = __at->next)

static inline bool is_leader(const struct perf_counter_instance *inst)
{
	return inst->leader == inst;
}

static inline bool is_clock(const struct perf_counter_instance *inst)
{
	return inst->source == SOURCE_CLOCK || inst->source == SOURCE_TIMER;
}

/* Does it move by itself, and need an interrupt to tell of an overflow? */
static inline bool runs_freely(const struct perf_counter_instance *inst)
{
	return inst->source <= SOURCE_TIMER;
}

static inline bool is_due(const struct perf_counter_instance *inst)
{
	return inst->period && (s64)(inst->count - inst->due) >= 0;
}

/* These two take the time of the context. */
static inline u64 perf_counter_time_enabled(const struct perf_counter_instance *inst, u64 now)
{
	return inst->enabled + (inst->state != STATE_OFF ? now : 0);
}

static inline u64 perf_counter_time_running(const struct perf_counter_instance *inst, u64 now)
{
	return inst->running + (inst->state == STATE_ACTIVE ? now : 0);
}

/* What an original and a copy both start with. @inst is zeroed. */
static inline void perf_counter_instance_init(struct perf_counter_instance *inst,
					      struct perf_counter *counter)
{
	inst->counter = counter;
	inst->leader = inst;
	INIT_LIST_HEAD(&inst->queue_node);
}

#endif /* _PERF_COUNTER_CORE_INSTANCE_H */
