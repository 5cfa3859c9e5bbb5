/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What sampling has cost one user on one CPU. Each user has budgets of their own,
 * so that throttling one never drops the samples of another. sample/throttle.h
 * sets the limits.
 */
#ifndef _PERF_COUNTER_CORE_BUDGET_H
#define _PERF_COUNTER_CORE_BUDGET_H

#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/timex.h>
#include <linux/uidgid.h>

/* A leaky bucket of cycles. It fills while work takes more than its share of the CPU. */
struct perf_counter_debt {
	u64 owed;
	cycles_t since;
};

/* Its own CPU touches it, with interrupts off. */
struct perf_counter_budget {
	unsigned long window;		/* the jiffy that @overflows is for */
	s64 overflows;			/* so far, as a rate for each second */
	struct perf_counter_debt irq;	/* interrupts that can feed themselves */
	struct perf_counter_debt stolen;	/* work that the next thread may pay for */
	struct perf_counter_debt stacks;	/* capturing user stacks */
	ktime_t clocks_resume;		/* the user's clocks do not interrupt before this */
};

struct perf_counter_user {
	struct list_head node;		/* under users_mutex */
	atomic_t counters;		/* [atomic] rises only under users_mutex */

	/* [const] */
	kuid_t uid;
	bool privileged;
	struct perf_counter_budget __percpu *budgets;
};

/* Work from @start to @end has added @amount. All other time pays off as much. */
static inline void perf_counter_borrow(struct perf_counter_debt *debt, cycles_t start,
				       cycles_t end, u64 amount)
{
	debt->owed = max_t(s64, debt->owed - max_t(s64, start - debt->since, 0), 0) + amount;
	debt->since = end;
}

static inline bool perf_counter_owes(const struct perf_counter_debt *debt, u64 limit)
{
	return unlikely(debt->owed > limit) && get_cycles() - debt->since < debt->owed - limit;
}

struct perf_counter_user *perf_counter_get_user(kuid_t uid, bool privileged);

static inline void perf_counter_put_user(struct perf_counter_user *user)
{
	/* Pairs with atomic_read_acquire() in free_idle_users(). */
	atomic_dec_return_release(&user->counters);
}

#endif /* _PERF_COUNTER_CORE_BUDGET_H */
