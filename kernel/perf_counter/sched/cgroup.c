// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>

#include "hw/count.h"
#include "sched/call.h"
#include "sched/cgroup.h"
#include "sched/members.h"
#include "sched/turns.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_cgroups, HZ);
DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_cgroup_slots, HZ);

int perf_counter_deepest_level __read_mostly;

static void mark_inside(struct perf_counter_cgroup_copies *copies)
{
	WRITE_ONCE(copies->seq, copies->seq | 1);
	/* Pairs with smp_rmb() in perf_counter_peek_holds(). */
	smp_wmb();
}

static void enter(struct perf_counter_cgroup_copies *copies, u64 now)
{
	struct perf_counter_instance *copy;

	mark_inside(copies);
	list_for_each_entry(copy, &copies->list, sched.copy_node)
		if (is_leader(copy))
			perf_counter_turn_on(copy, OFF_OUTSIDE, now);
}

static void leave(struct perf_counter_cgroup_copies *copies, u64 now)
{
	struct perf_counter_instance *copy;

	list_for_each_entry(copy, &copies->list, sched.copy_node)
		if (is_leader(copy))
			perf_counter_turn_off(copy, OFF_OUTSIDE, now);
	/* Pairs with smp_load_acquire() in perf_counter_begin_peek(). */
	smp_store_release(&copies->seq, (copies->seq | 1) + 1);
}

/* The copies of @kind that @cgroup has here, ready to be turned off or on; or NULL. */
static inline struct perf_counter_cgroup_copies *
copies_of(struct perf_counter_cpu *cpu, struct cgroup *cgroup, enum perf_counter_cgroup_kind kind)
{
	struct perf_counter_cgroup *counters = rcu_dereference_sched(cgroup->perf_counters);

	if (!counters)
		return NULL;
	if (kind == CGROUP_FOLLOWERS)
		perf_counter_begin_instant(cpu);
	return this_cpu_ptr(counters->copies[kind]);
}

static int level_of(const struct cgroup *cgroup)
{
	return cgroup ? cgroup->level : -1;
}

/* Any user may nest cgroups without end, and the next thread would pay for the walk. */
static struct cgroup *within_reach(struct cgroup *cgroup)
{
	int deepest = READ_ONCE(perf_counter_deepest_level);

	return level_of(cgroup) > deepest ? cgroup->ancestors[deepest] : cgroup;
}

/* Leave @from and its ancestors, as far as they are not those of @to too, and enter these. */
static void walk(struct perf_counter_cpu *cpu, enum perf_counter_cgroup_kind kind,
		 struct cgroup *from, struct cgroup *to)
{
	struct perf_counter_cgroup_copies *copies;
	u64 now = perf_counter_now(&cpu->ctx);
	struct cgroup *common = to;

	while (from != common) {
		if (level_of(from) < level_of(common)) {
			common = cgroup_parent(common);
			continue;
		}
		copies = copies_of(cpu, from, kind);
		if (copies)
			leave(copies, now);
		from = cgroup_parent(from);
	}
	for (; to != common; to = cgroup_parent(to)) {
		copies = copies_of(cpu, to, kind);
		if (copies)
			enter(copies, now);
	}
	perf_counter_end_instant(cpu);
	perf_counter_resched(&cpu->ctx, now);
}

/* Take the copies of @kind to the cgroup @to, or if NULL out of all. */
static inline void move(struct perf_counter_cpu *cpu, enum perf_counter_cgroup_kind kind,
			struct cgroup *to)
{
	struct cgroup *from = cpu->sched.cgroup[kind];

	cpu->sched.cgroup[kind] = to;
	if (from != to && cpu->sched.nr_cgroup_copies[kind])
		walk(cpu, kind, within_reach(from), within_reach(to));
}

void perf_counter_enter_cgroup(struct perf_counter_cpu *cpu)
{
	struct cgroup *cgroup = task_dfl_cgroup(current);

	move(cpu, CGROUP_FOLLOWERS, cgroup);
	move(cpu, CGROUP_OWNERS, cgroup);
}

void perf_counter_leave_cgroup(struct perf_counter_cpu *cpu)
{
	move(cpu, CGROUP_FOLLOWERS, NULL);
	move(cpu, CGROUP_OWNERS, NULL);
}

static bool is_in(enum perf_counter_cgroup_kind kind, struct task_struct *task)
{
	return __this_cpu_read(perf_counter_cpus.sched.cgroup[kind]) == task_dfl_cgroup(task);
}

void __perf_counter_cgroup_out(struct task_struct *next)
{
	struct perf_counter_cpu *cpu;

	if (is_in(CGROUP_OWNERS, next))
		return;

	cpu = perf_counter_enter();
	cpu->sched.switching = true;
	if (cpu->sched.cpu_ctx)
		move(cpu, CGROUP_OWNERS, NULL);
	cpu->sched.switching = false;
	perf_counter_leave(cpu);
}

static void catch_up(void *task)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);

	if (task == current && cpu->sched.cpu_ctx)
		perf_counter_enter_cgroup(cpu);
}

void __perf_counter_cgroup_in(void)
{
	struct perf_counter_cpu *cpu;

	if (is_in(CGROUP_FOLLOWERS, current) && is_in(CGROUP_OWNERS, current))
		return;

	cpu = perf_counter_enter();
	catch_up(current);
	perf_counter_leave(cpu);
}

/* After this no CPU is in the cgroup that @task has left for its sake, so that may be freed. */
void __perf_counter_cgroup_moved(struct task_struct *task)
{
	perf_counter_task_call(task, catch_up, task);
}

static bool is_inside(struct perf_counter_cpu *cpu, const struct perf_counter *counter)
{
	struct cgroup *cgroup = cpu->sched.cgroup[kind_of(counter)];

	return cgroup && cgroup_is_descendant(cgroup, counter->cgroup->cgroup);
}

static void list_in_cgroup(struct perf_counter_instance *copy, bool leads)
{
	struct perf_counter_cgroup_copies *copies = copies_around(copy);
	enum perf_counter_cgroup_kind kind = kind_of(copy->counter);
	struct perf_counter_cpu *cpu = cpu_with(copy->ctx);

	/* While there were none, the hooks may have been off. */
	if (!cpu->sched.nr_cgroup_copies[kind]++ && copy->ctx->sched.cpu)
		cpu->sched.cgroup[kind] = task_dfl_cgroup(current);

	copies->nr++;
	list_add_tail(&copy->sched.copy_node, &copies->list);
	if (is_inside(cpu, copy->counter))
		mark_inside(copies);
	else if (leads)
		perf_counter_hold(copy, OFF_OUTSIDE);
}

/* @copy is of a cgroup's counter, or of a shared one. */
void perf_counter_add_cpu_copy(struct perf_counter_instance *copy, void *info)
{
	struct perf_counter_cpu *cpu = cpu_with(copy->ctx);
	struct perf_counter *leader = info;

	INIT_LIST_HEAD(&copy->sched.copy_node);
	if (copy->counter->cgroup) {
		list_in_cgroup(copy, !leader);
	} else if (!leader) {
		list_add_tail(&copy->sched.copy_node, &cpu->sched.shared);
		perf_counter_hold(copy, OFF_HELD);
	}
	perf_counter_add(copy, leader ? leader->on_cpu[cpu->id] : NULL);
}

void perf_counter_take_out_cpu_copy(struct perf_counter_instance *copy, void *unused)
{
	struct perf_counter_cpu *cpu = cpu_with(copy->ctx);

	list_del(&copy->sched.copy_node);
	if (copy->counter->cgroup) {
		copies_around(copy)->nr--;
		cpu->sched.nr_cgroup_copies[kind_of(copy->counter)]--;
	}
	perf_counter_take_out(copy);
}
