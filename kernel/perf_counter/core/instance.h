/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An instance is one event in one context: the original that an open made, a copy
 * that a thread has inherited, or a cgroup's copy for a CPU. Instances form groups,
 * leader first.
 *
 * core/context.h explains how the fields are grouped and marked.
 */
#ifndef _PERF_COUNTER_CORE_INSTANCE_H
#define _PERF_COUNTER_CORE_INSTANCE_H

#include <linux/bits.h>
#include <linux/list.h>
#include <linux/types.h>

/* What advances an instance. The first three and the last are read; the rest call us. */
enum __packed perf_counter_source {
	SOURCE_PMU,
	SOURCE_CLOCK,
	SOURCE_TIMER,		/* a clock that samples */
	SOURCE_SWITCHES,
	SOURCE_TRACEPOINT,
	SOURCE_FAULTS,
	SOURCE_MINOR_FAULTS,
	SOURCE_MAJOR_FAULTS,
	SOURCE_MIGRATIONS,
	SOURCE_SHARED,		/* it follows another instance; see hw/count.h */
	NR_SOURCES
};

/* Nothing looks for a context's followers, so they are on no list. */
#define NR_LISTED_SOURCES	SOURCE_SHARED

enum __packed perf_counter_state {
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
#define OFF_OUTSIDE	BIT(5)	/* a leader's CPU is running no thread of its cgroup */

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

/* What becomes of an overflow */
enum __packed perf_counter_sampling {
	SAMPLING_OFF,		/* there is none, since it has no period */
	SAMPLING_ON,		/* it is delivered */
	SAMPLING_THROTTLED,	/* it is lost, until the next tick */
	SAMPLING_STALLED,	/* it stays due, until the thread has done its user work */
	SAMPLING_SPENT,		/* nothing: the allowance is used up, and sched/ is told so */
};

/* [owner] */
struct perf_counter_instance_hw {
	u64 count;
	u64 prev;			/* the register or clock when @count was right, or 0 */
	union {
		struct perf_counter_reg *reg;	/* the register that holds @prev, if any does */
		struct perf_counter_instance *shared;	/* the one that it follows */
		u64 waited_until;	/* how far @count has its thread's waits; see hw/wait.h */
	};
};

/* [owner] */
struct perf_counter_instance_sample {
	union {
		u64 period_began;	/* in running time, if we choose the period */
		struct {		/* Of a clock with `stagger`: */
			u32 seed;
			u32 early;	/* the part of this period that follows @due, of 2^32 */
		};
	};
	union {				/* Of the sample that is waiting: */
		unsigned long stalled_addr;	/* the address of a fault */
		u16 stalled_wait;		/* a wall clock's flags */
	};
	u32 restart_seq;		/* its output's restarts when it was told to stop */
	enum perf_counter_sampling state;
	u8 user_work;			/* USER_WORK_ bits */
	u8 signals;			/* owed to its own thread */
	bool muted;			/* they were for a program that is gone */
	u64 this_period;		/* the length of this one, if it is not @period */
	u64 period;
	u64 due;			/* the count of the next overflow */
};

struct perf_counter_instance_sched {
	/* [owner] */
	enum perf_counter_state state;
	u8 off;				/* OFF_ bits */
	u8 slot;			/* the one that it has, or had last */
	bool needs_slow_path;		/* an event means more than an addition */

	/* [owner] Only a leader uses these. */
	bool dormant;			/* its group is in the sums of its counters */
	bool mapped;			/* some member has a control page */
	bool readable;			/* its thread can read it from those pages */

	/* [both] */
	u8 position;			/* in its group */
	struct perf_counter_instance *leader;
	struct perf_counter_instance *next;	/* the member opened after this one */

	/* [owner] */
	struct hlist_node active_node;	/* in its context's @active if STATE_ACTIVE */
	u64 enabled;			/* add the context's time unless STATE_OFF */
	u64 running;			/* add it if STATE_ACTIVE */
	u32 slot_bit;			/* BIT(@slot), or 0 for a software event */
	bool enable_on_exec;
	union {
		u32 toggles;		/* its counter's, when it became dormant */
		u32 followers;		/* that are active, of a shared group that it leads */
	};

	/* [owner] Only a leader uses these. */
	u32 slots;			/* of the active members */
	struct list_head group_node;	/* in its context's @groups */
	struct list_head queue_node;	/* in its context's @placed, @parked or @waiting */

	union {
		/*
		 * [root] A thread's copy is in its counter's @copies, or see sched/dormant.h.
		 * [owner] A CPU's copy is in a list of sched/cgroup.c.
		 */
		struct list_head copy_node;
		/* [owner] An original that leads a group is in its context's @mapped. */
		struct hlist_node mapped_node;
	};
};

/*
 * A switch needs the 64 bytes from @hw on, and a sample the 64 before them too. The rest
 * is cold, and keeps those apart from the next copy's, which may be on another CPU.
 */
struct perf_counter_instance {
	struct perf_counter_instance_sample sample;

	/* [const] */
	enum perf_counter_source source;
	u8 excluded;			/* MODE_ bits */
	bool counts_waits;		/* it is a wall clock */
	struct perf_counter_context *ctx;

	struct perf_counter_instance_hw hw;
	struct perf_counter *counter;	/* [const] */
	struct perf_counter_instance_sched sched;
};

/* @leader is not NULL, and is not tested: most groups have only the one member. */
#define for_each_in_group(member, leader) \
	for (typeof(member) *__pos = &(member), __at = (leader); __pos && (*__pos = __at, true); \
	     __pos = (__at = __at->sched.next) ? __pos : NULL)

static inline bool is_leader(const struct perf_counter_instance *inst)
{
	return inst->sched.leader == inst;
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
	return inst->sample.period && (s64)(inst->hw.count - inst->sample.due) >= 0;
}

static inline bool takes_overflows(const struct perf_counter_instance *inst)
{
	return inst->sample.state == SAMPLING_ON;
}

static inline bool is_throttled(const struct perf_counter_instance *inst)
{
	return inst->sample.state == SAMPLING_THROTTLED;
}

static inline bool is_stalled(const struct perf_counter_instance *inst)
{
	return inst->sample.state == SAMPLING_STALLED;
}

/* These two take the time of the context. */
static inline u64 perf_counter_time_enabled(const struct perf_counter_instance *inst, u64 now)
{
	return inst->sched.enabled + (inst->sched.state != STATE_OFF ? now : 0);
}

static inline u64 perf_counter_time_running(const struct perf_counter_instance *inst, u64 now)
{
	u64 running = inst->sched.running;

	/* A follower runs for as long as the instance that it follows does. */
	while (inst->sched.state == STATE_ACTIVE) {
		if (likely(inst->source != SOURCE_SHARED))
			return running + now;
		inst = inst->hw.shared;
		running += inst->sched.running;
	}
	return running;
}

/* What an original and a copy both start with. @inst is zeroed. */
static inline void perf_counter_instance_init(struct perf_counter_instance *inst,
					      struct perf_counter *counter)
{
	inst->counter = counter;
	inst->sched.leader = inst;
	INIT_LIST_HEAD(&inst->sched.queue_node);
}

#endif /* _PERF_COUNTER_CORE_INSTANCE_H */
