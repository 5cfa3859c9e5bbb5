/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which cgroup a CPU is in, and so which copies of cgroups' counters are on.
 *
 * Such a counter has a copy in the context of each CPU, and OFF_OUTSIDE keeps its group
 * off until the CPU runs a thread of that cgroup or of a descendant. A change of cgroup
 * turns off and on the groups between the two and their common ancestor. So its cost
 * does not depend on how many other cgroups have counters.
 *
 * Most copies are followers (hw/count.h), which change over at one instant as the next
 * thread comes in. The others can take samples, which must not be of the wrong thread. So
 * they stop before the last thread has gone, and start when the next has come.
 */
#ifndef _PERF_COUNTER_SCHED_CGROUP_H
#define _PERF_COUNTER_SCHED_CGROUP_H

#include "core/counter.h"
#include "core/cpu.h"

/* No cgroup below this level has a counter. */
extern int perf_counter_deepest_level;

static inline enum perf_counter_cgroup_kind kind_of(const struct perf_counter *counter)
{
	return counter->lifetime.shared ? CGROUP_FOLLOWERS : CGROUP_OWNERS;
}

/* The list that @copy of a cgroup's counter is on */
static inline struct perf_counter_cgroup_copies *
copies_around(const struct perf_counter_instance *copy)
{
	const struct perf_counter *counter = copy->counter;

	return per_cpu_ptr(counter->cgroup->copies[kind_of(counter)], cpu_with(copy->ctx)->id);
}

/*
 * A copy stands still while its CPU is outside the cgroup, so a reader that holds the
 * mutex of its root need not disturb that CPU. It reads between these two, unless the
 * first gives an odd number.
 */
static inline u32 perf_counter_begin_peek(const struct perf_counter_instance *copy)
{
	/* Pairs with smp_store_release() in leave(). */
	return smp_load_acquire(&copies_around(copy)->seq);
}

static inline bool perf_counter_peek_holds(const struct perf_counter_instance *copy, u32 seq)
{
	/* Pairs with smp_wmb() in mark_inside(). */
	smp_rmb();
	return READ_ONCE(copies_around(copy)->seq) == seq;
}

#ifdef CONFIG_CGROUPS

/* For the owner of the CPU's context. @leader is a counter, or NULL. */
void perf_counter_add_cpu_copy(struct perf_counter_instance *copy, void *leader);
void perf_counter_take_out_cpu_copy(struct perf_counter_instance *copy, void *unused);

/* For this CPU, whose context is loaded */
void perf_counter_enter_cgroup(struct perf_counter_cpu *cpu);
void perf_counter_leave_cgroup(struct perf_counter_cpu *cpu);

#else

static inline void perf_counter_take_out_cpu_copy(struct perf_counter_instance *copy, void *arg) { }
static inline void perf_counter_enter_cgroup(struct perf_counter_cpu *cpu) { }
static inline void perf_counter_leave_cgroup(struct perf_counter_cpu *cpu) { }

#endif

#endif /* _PERF_COUNTER_SCHED_CGROUP_H */
