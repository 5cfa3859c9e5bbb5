/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A counter is what one perf_counter_open() made: the part that its instances
 * share. It holds the original, whose context is the counter's root.
 *
 * core/context.h explains the marks that say what guards each field.
 */
#ifndef _PERF_COUNTER_CORE_COUNTER_H
#define _PERF_COUNTER_CORE_COUNTER_H

#include <linux/irq_work.h>
#include <linux/perf_counter.h>
#include <linux/perf_counter_pmu.h>
#include <linux/timer.h>
#include <linux/uidgid.h>
#include <linux/wait.h>

#include "core/context.h"

/* Guarded by perf_counter_lock_output() */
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
	u64 reported, reported_other;		/* how many of those are in LOST records */
	bool unreported;
	bool overwrite;
	bool full;			/* the last record found no room */
};

/* Bits of &perf_counter.pending */
enum perf_counter_pending {
	PENDING_READY,		/* for the next poll() */
	PENDING_SPENT,		/* the last signal to be sent is a POLL_HUP */
	PENDING_SLOW,		/* wake by way of the timer */
	PENDING_STOPPED,	/* a thread waits for RESTART */
	PENDING_ENDED,		/* the thread and all copies are gone */
};

struct perf_counter {
	struct perf_counter_instance original;

	/* [const] */
	struct perf_counter_hw_event event;
	struct task_struct *sole_task;	/* its thread, unless inherited or CPU-wide */
	int cpu;			/* the only CPU where its thread is counted, or -1 */
	struct perf_counter_hw hw;
	struct perf_counter_probe *probe;	/* on its tracepoint */
	struct static_key_false_deferred *key;	/* of the hooks that its source needs */

	/* [const] the opener */
	bool privileged;
	kuid_t uid;
	struct pid *opener;
	struct pid_namespace *pid_ns;

	refcount_t refs;		/* [atomic] the file, and threads in user work */
	struct list_head pmu_node;	/* under claim_mutex, while it holds the PMU */

	/* [root] */
	struct list_head copies;
	struct {
		u64 count, enabled, running;
		bool error;
	} exited;			/* the sum of copies that are gone */

	arch_spinlock_t lock;		/* see perf_counter_lock_output() */
	struct perf_counter_ring ring;
	u32 overflows;			/* under @lock: since the last notification */
	int allowance;			/* [owner] overflows left, or 0 for any number */

	/* [atomic] */
	wait_queue_head_t pollers;
	wait_queue_head_t stopped;	/* threads that wait for RESTART */
	struct fasync_struct *fasync;
	struct irq_work wake_work;
	struct timer_list wake_timer;
	unsigned long pending;		/* PENDING_ bits */
	atomic_t signals;		/* not yet sent */
	atomic_t restarts;
};

static inline bool is_original(const struct perf_counter_instance *inst)
{
	return inst == &inst->counter->original;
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

static inline void perf_counter_assert_root_held(const struct perf_counter *counter)
{
	lockdep_assert_held(&root_of(counter)->mutex);
}

struct perf_counter *perf_counter_alloc(const struct perf_counter_hw_event *event, int cpu);
void perf_counter_put(struct perf_counter *counter);

#endif /* _PERF_COUNTER_CORE_COUNTER_H */
