/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects of the core. Documentation/perf_counter/internals.rst shows how
 * they fit together.
 *
 * A context has no spin lock. While it is loaded, its CPU owns it, between
 * perf_counter_enter() and perf_counter_leave(). Otherwise the owner is whoever
 * keeps its thread off the CPU, or its CPU offline. perf_counter_ctx_call()
 * runs a function as the owner. Fields say what guards them:
 *
 *   [owner]	the owner of the context
 *   [root]	the mutex of the context that the descriptor was opened on
 *   [both]	both to change it, either to read it
 *   [writer]	perf_counter_lock_output()
 *
 * The rest do not change once the object can be found, or are atomic.
 */
#ifndef _KERNEL_PERF_COUNTER_TYPES_H
#define _KERNEL_PERF_COUNTER_TYPES_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/perf_counter.h>
#include <linux/perf_counter_pmu.h>
#include <linux/refcount.h>
#include <linux/seqlock.h>
#include <linux/timer.h>
#include <linux/timex.h>
#include <linux/uidgid.h>
#include <linux/wait.h>

#define ALL_SLOTS	GENMASK(PERF_COUNTER_MAX_SLOTS - 1, 0)

/* What advances a counter. The first three are read; the rest call us. */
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

/* Where an event can happen */
#define MODE_USER	BIT(0)
#define MODE_KERNEL	BIT(1)
#define MODE_IRQ	BIT(2)

/* What a thread must do for a counter on its way to user mode */
#define ERRAND_STOP	BIT(0)	/* wait for RESTART */
#define ERRAND_NAP	BIT(1)	/* wait for the next tick */
#define ERRAND_HANG_UP	BIT(2)	/* its last signal is a POLL_HUP */

/*
 * One event in one context: the original of a descriptor, or an inherited copy.
 * [owner], unless marked.
 */
struct perf_counter {
	u64 count;
	u64 prev;			/* the register or clock when @count was right */
	u64 due;			/* the count of the next overflow */
	u64 period;
	u64 odd_period;			/* the length of this one, if set apart */
	u64 enabled;			/* add the context's time unless STATE_OFF */
	u64 running;			/* add it if STATE_ACTIVE */

	struct perf_counter_desc *desc;
	struct perf_counter_context *ctx;
	struct perf_counter *leader;	/* [both] */
	struct perf_counter *next;	/* [both] the member opened after this one */
	struct perf_counter_reg *reg;	/* where it was last armed, if still rightly */
	struct hlist_node active_node;	/* in ctx->active[] if STATE_ACTIVE */
	struct list_head copy_node;	/* [root] in desc->copies */

	u8 state;
	u8 off;
	u8 source;
	u8 excluded;			/* modes */
	u8 slot;			/* the one that it has, or had last */
	u8 position;			/* [both] in its group */
	bool attend;			/* needs more than arithmetic */
	bool enable_on_exec;
	u16 slot_bit;			/* BIT(@slot), or 0 for a software event */

	bool throttled;			/* overflows are lost until the next tick */
	bool stalled;			/* overflows stay due until its errand is done */
	u8 errands;
	u8 signals;			/* owed to its own thread */
	unsigned long stalled_addr;	/* of the fault whose sample is waiting */
	u32 ticket;			/* desc->restarts when it was told to stop */

	/* Leaders only */
	bool mapped;			/* some member has a control page */
	u16 slots;			/* of the active members */
	struct list_head group_node;	/* in ctx->groups */
	struct list_head queue_node;	/* in ctx->placed, ->parked or ->waiting */
	struct hlist_node mapped_node;	/* in ctx->mapped */
};

/* [writer] */
struct perf_counter_ring {
	void *data;			/* NULL if there is no ring */
	unsigned long size;
	struct perf_counter_mmap_page *page;	/* [both] as well */
	struct ucounts *locker;		/* whose RLIMIT_MEMLOCK pays for it */
	u64 head;
	u64 tail;			/* if @overwrite: the oldest record */
	u64 mark;			/* @head at the last notification */
	atomic64_t announced;		/* @head when poll() last took a notification */
	u64 lost, lost_other;
	u64 told, told_other;		/* how many of those are in LOST records */
	bool untold;
	bool overwrite;
	bool full;			/* the last record found no room */
};

/* What one perf_counter_open() made: the part that all copies share. */
struct perf_counter_desc {
	struct perf_counter counter;	/* the original */
	struct perf_counter_hw_event event;
	struct task_struct *sole_task;	/* its thread, unless inherited or CPU-wide */
	int cpu;			/* the only CPU where its thread is counted, or -1 */
	refcount_t refs;		/* the file, and threads on errands */

	struct perf_counter_hw hw;
	struct list_head pmu_node;	/* [claim_mutex] while it holds the PMU */
	struct tracepoint *tracepoint;
	struct static_key_false_deferred *key;

	bool privileged;		/* of the opener, like the next three */
	kuid_t uid;
	struct pid *opener;
	struct pid_namespace *pid_ns;

	struct list_head copies;	/* [root] */
	struct {
		u64 count, enabled, running;
		bool error;
	} exited;			/* [root] the sum of copies that are gone */

	arch_spinlock_t lock;
	struct perf_counter_ring ring;
	u32 overflows;			/* [writer] since the last notification */
	int allowance;			/* [owner] overflows left, or 0 for any number */

	wait_queue_head_t pollers;
	wait_queue_head_t stopped;	/* threads that wait for RESTART */
	struct fasync_struct *fasync;
	struct irq_work wake_work;
	struct timer_list wake_timer;
	unsigned long news;		/* NEWS_ bits */
	atomic_t signals;		/* not yet sent */
	atomic_t restarts;
};

/* Why loading a context takes thought */
#define PLAN_STALE	BIT(0)	/* groups have come or gone since slots were given out */
#define PLAN_CROWDED	BIT(1)	/* some are waiting for a turn */
#define PLAN_BOUND	BIT(2)	/* some count on one CPU only */

/* The counters of a thread or of a CPU. [owner], unless marked. */
struct perf_counter_context {
	struct perf_counter_cpu *cpu;	/* where it is loaded, or NULL */
	struct task_struct *task;	/* for life; NULL in a CPU's context */
	u64 time;			/* spent loaded; add local_clock() if it is now */
	u64 irq_time;			/* of that, in handlers, while the hooks were on */
	u64 migrations;			/* of @task, when last looked at */
	seqcount_t away;		/* odd from before it is loaded until after */

	u16 slots;			/* of the active counters */
	u16 taken;			/* the same, or all for an exclusive group */
	u16 beside;			/* what the CPU's context had taken, at the last plan */
	u8 plan;			/* PLAN_ bits */
	bool dead;			/* @task has exited */
	struct hlist_head active[NR_SOURCES];
	struct hlist_head mapped;	/* enabled groups that @task can read by itself */

	/* Enabled groups that need slots or a certain CPU are on one of these. */
	struct list_head placed;	/* active, in order of merit */
	struct list_head parked;	/* pinned or bound, and not active */
	struct list_head waiting;	/* for a turn, next first */
	u64 turn;			/* the time when the present turn began */
	int planned_on;			/* the CPU of the last plan */

	u16 users;			/* counters and pins; together they hold one of @refs */
	bool forking;			/* pinned until @task is born */
	bool errands_queued;		/* holds one of @refs */
	bool on_errand;
	struct callback_head errands;
	struct list_head groups;
	refcount_t refs;
	struct mutex mutex;		/* [root] of the descriptors opened here */
};

/* What a slot was last used for. @counter may be freed unless the slot is loaded. */
struct perf_counter_reg {
	struct perf_counter *counter;
	u64 config;
	u64 process;			/* who may see the value that it leaves */
};

/* Touched by its own CPU only, between perf_counter_enter() and _leave(). */
struct perf_counter_cpu {
	bool busy;			/* between those two */
	bool deferred;			/* an NMI came meanwhile, at @deferred_ip */
	bool in_irq;			/* and some slot here has exclude_irq */
	bool ready;			/* the PMU has been reset for our use */
	bool crowded;			/* a group may be waiting for a turn */
	bool thread_first;		/* whose turn it is to choose slots */
	bool ticking;
	bool by_nmi;			/* how overflows are routed */

	/* Sets of slots */
	u32 loaded;			/* hold an active counter of a loaded context */
	u32 gate;			/* may run at this moment */
	u32 running;			/* as the hardware was told */
	u32 dirty;			/* hold a value */
	u32 nmi, no_irq, kernel;	/* by the event that they were programmed for */

	struct perf_counter_context *thread;	/* the loaded contexts, or NULL */
	struct perf_counter_context *wide;
	struct perf_counter_reg regs[PERF_COUNTER_MAX_SLOTS];

	u64 irq_since;			/* local_clock() as this handler began, or 0 */
	unsigned long deferred_ip;
	unsigned long wrapped;		/* jiffies when a register was last seen to */
	unsigned long window;		/* the jiffy that @overflows counts in */
	unsigned int overflows;
	u64 pressure;			/* see perf_counter_note_cost() */
	cycles_t last_handled;

	int id;
	struct hrtimer tick;		/* for turns and throttling */
	struct irq_work tick_work;	/* starts it from any context */
	struct hrtimer clock_timer;
	ktime_t clocks_resume;		/* it is not set for earlier than this */
	struct perf_counter_context ctx;
};

/* Where an event happened: at @regs, or without them in the kernel at @ip. */
struct perf_counter_site {
	struct pt_regs *regs;
	unsigned long ip;
	unsigned long addr;
};

#endif /* _KERNEL_PERF_COUNTER_TYPES_H */
