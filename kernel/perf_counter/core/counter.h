/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counter is what one perf_counter_open() made: the part that its instances
 * share. It holds the original, whose context is the counter's root.
 *
 * core/context.h explains how the fields are grouped and marked.
 */
#ifndef _PERF_COUNTER_CORE_COUNTER_H
#define _PERF_COUNTER_CORE_COUNTER_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/perf_counter.h>
#include <linux/perf_counter_pmu.h>
#include <linux/timer.h>
#include <linux/uidgid.h>
#include <linux/wait.h>

#include "core/budget.h"
#include "core/context.h"
#include "core/ring.h"

/* What readers have yet to learn, as numbers of bits */
enum perf_counter_wake {
	WAKE_READY,		/* the next poll() has something to tell */
	WAKE_SPENT,		/* the last signal to be sent is a POLL_HUP */
	WAKE_SLOW,		/* they are to be woken by way of the timer */
	WAKE_STOPPED,		/* a thread waits for RESTART */
};

/* Why a count must stay with the thread that caused it; see hw/hand_over.h */
#define PER_THREAD_ALWAYS	BIT(0)
#define PER_THREAD_IN_VISIT	BIT(1)

/* What a slot is used for, beyond its event */
#define SLOT_SAMPLES	BIT(0)
#define SLOT_NMI	BIT(1)
#define SLOT_NO_IRQ	BIT(2)

struct perf_counter_totals {
	u64 count, enabled, running;
};

/* [const] Who opened it; abi/ fills this in. */
struct perf_counter_opener {
	bool privileged;
	kuid_t uid;
	struct pid *pid;		/* if it has `block` */
	struct pid_namespace *pid_ns;
	u64 process;			/* as arch_perf_counter_process() */
};

struct perf_counter_hw_part {
	struct list_head node;		/* under claim_lock, for a hardware event */
};

struct perf_counter_sample_part {
	/* Each sample reads these. */
	struct perf_counter *output;	/* [atomic] whose ring and readers it uses; changes once */
	struct perf_counter_budget __percpu *budgets;	/* [const] @user's */
	u32 interval;			/* [const] ns between samples, if we choose the period */
	int allowance;			/* [owner] overflows left, or 0 for any number */

	struct perf_counter_user *user;	/* [const] NULL unless it can write records */
	bool ended;			/* [root] the thread and all copies are gone */

	/* [atomic] */
	unsigned long last_period;	/* that we chose for any instance, if it staggers */
	atomic_t overflows;		/* for wakeup_events */
	atomic64_t lost, lost_weight;

	/* [atomic] As an output: its own, and that of the counters redirected to it */
	refcount_t output_users;	/* keep the ring and the wake-ups working */
	atomic_t writers;		/* counters that have not ended */
	wait_queue_head_t pollers;
	wait_queue_head_t stopped;	/* threads that wait for RESTART */
	struct fasync_struct *fasync;
	struct irq_work wake_work;
	struct timer_list wake_timer;
	unsigned long wake;		/* bits from enum perf_counter_wake */
	atomic_t signals;		/* not yet sent */
	atomic_t restarts;
	struct perf_counter_stack_cache *images;	/* of threads with no context, or NULL */
	bool muted;			/* its signal was for a program that is gone */
};

struct perf_counter_sched_part {
	/* [root] */
	struct list_head copies;
	struct perf_counter_totals exited;	/* of the copies that are gone */
	bool exited_in_error;
	u8 per_thread;			/* PER_THREAD_ bits; the context switch reads them */

	/* Under the dormant_lock of its leader; see sched/dormant.h */
	bool toggled_on;		/* the last toggle was an ENABLE */
	u32 toggles;			/* how often it has been enabled or disabled */
	raw_spinlock_t dormant_lock;
	struct list_head dormant, woken;	/* a leader's copies that are not in @copies */
	struct perf_counter_totals asleep;	/* of the dormant copies */
};

/* [const] */
struct perf_counter_source_part {
	struct perf_counter_hw encodings[PERF_COUNTER_MAX_CPU_TYPES];
	struct perf_counter_probe *probe;	/* on its tracepoint */
	struct static_key_false_deferred *key;	/* of the hooks that its source needs */
};

struct perf_counter_lifetime {
	u64 flush_began;		/* [root] 0 unless a flush has been left unfinished */
	struct perf_counter *shared;	/* [root] whose copies its own follow, or NULL */

	/* [atomic] Each is only ever set. */
	bool revoked;			/* an exec has ended one of its instances */
	bool missed;			/* a thread could not be given a copy */
	bool signal_handled;		/* its signal has been seen to have a handler */
};

/*
 * The samples of all its instances read three lines: @event; @opener with the start of
 * @source; and the end of @ring with the start of @sample. Nothing that changes is in those.
 */
struct perf_counter {
	struct perf_counter_instance original;
	refcount_t refs;		/* [atomic] see perf_counter_put() */
	struct perf_counter_lifetime lifetime;

	/* [const] */
	struct perf_counter_hw_event event ____cacheline_aligned;
	struct perf_counter_opener opener;
	struct perf_counter_source_part source;
	struct task_struct *sole_task;	/* its thread, unless it has copies or is CPU-wide */
	int cpu;			/* the only one that counts its thread or cgroup, or -1 */
	bool has_copies;		/* it is inherited, or has @on_cpu */
	u8 slot_use;			/* SLOT_ bits */
	u8 hooks;			/* HOOK_ bits */
	struct perf_counter_cgroup *cgroup;	/* the one that it is limited to, or NULL */
	struct perf_counter_instance **on_cpu;	/* its copy for each; see task/cpu_copies.h */

	struct perf_counter_hw_part hw;
	struct perf_counter_sched_part sched;
	struct perf_counter_ring ring ____cacheline_aligned;	/* that of buffer/ */
	struct perf_counter_sample_part sample;
};

/* Those on which a counter that is not a CPU's own may count */
static inline const struct cpumask *cpus_of(const struct perf_counter *counter)
{
	return counter->cpu < 0 ? cpu_possible_mask : cpumask_of(counter->cpu);
}

static inline bool is_original(const struct perf_counter_instance *inst)
{
	return inst == &inst->counter->original;
}

/* Must it wait whenever its thread is on another CPU than the one that it names? */
static inline bool is_bound(const struct perf_counter_instance *inst)
{
	return unlikely(inst->counter->cpu >= 0) && inst->ctx->task;
}

static inline struct perf_counter_context *root_of(const struct perf_counter *counter)
{
	return counter->original.ctx;
}

static inline unsigned int perf_counter_event_type(const struct perf_counter_hw_event *event)
{
	return event->config & PERF_COUNTER_RAW_FLAG ? PERF_COUNTER_TYPE_HARDWARE :
						       event->config >> PERF_COUNTER_TYPE_SHIFT;
}

static inline struct perf_counter *output_of(const struct perf_counter *counter)
{
	return READ_ONCE(counter->sample.output);
}

/* That of the counter's user on this CPU. Interrupts are off. */
static inline struct perf_counter_budget *budget_of(const struct perf_counter *counter)
{
	lockdep_assert_irqs_disabled();
	return this_cpu_ptr(counter->sample.budgets);
}

static inline void perf_counter_assert_root_held(const struct perf_counter *counter)
{
	lockdep_assert_held(&root_of(counter)->mutex);
}

struct perf_counter *perf_counter_alloc(const struct perf_counter_hw_event *event, int cpu);
struct perf_counter *perf_counter_alloc_hidden(const struct perf_counter_hw_event *event, int cpu);
void perf_counter_put(struct perf_counter *counter);
void perf_counter_init_counters(void);

#endif /* _PERF_COUNTER_CORE_COUNTER_H */
