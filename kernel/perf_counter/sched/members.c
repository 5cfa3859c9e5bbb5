// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "hw/count.h"
#include "hw/wait.h"
#include "sched/assign.h"
#include "sched/members.h"
#include "sched/turns.h"

static bool needs_slow_path(const struct perf_counter_instance *inst)
{
	const struct task_struct *task = inst->ctx->task;

	if (inst->sample.period)
		return true;
	if (inst->source == SOURCE_PMU)
		return !task || (task->flags & PF_KTHREAD);
	return inst->sched.leader->sched.readable;
}

/* Work out again all that follows from the list of members. */
static void regroup(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *inst;
	unsigned int position = 0;
	u64 record_types = 0;

	leader->sched.mapped = false;
	for_each_in_group(inst, leader) {
		inst->sched.leader = leader;
		inst->sched.position = position++;
		if (inst->source == SOURCE_SHARED)
			perf_counter_pick_shared(inst);
		record_types |= inst->counter->event.record_type;
		leader->sched.mapped |= inst->counter->ring.page && is_original(inst);
	}
	leader->sched.readable = leader->sched.mapped && leader->counter->sole_task;
	for_each_in_group(inst, leader) {
		inst->sched.needs_slow_path = needs_slow_path(inst);
		/* Such a sample shows the counts of one thread. */
		if (record_types & PERF_COUNTER_RECORD_GROUP)
			WRITE_ONCE(inst->counter->sched.per_thread, PER_THREAD_ALWAYS);
	}

	perf_counter_start_group(leader, now);
}

/* A new @copy starts as @from is. It follows @before in its group, unless that is NULL. */
void perf_counter_inherit_place(struct perf_counter_instance *copy,
				const struct perf_counter_instance *from,
				struct perf_counter_instance *before)
{
	copy->sched.enable_on_exec = from->sched.enable_on_exec;
	copy->sched.off = READ_ONCE(from->sched.off) & DISABLE_SETS;
	if (copy->source == SOURCE_PMU)
		perf_counter_set_slot(copy, READ_ONCE(from->sched.slot));
	if (before)
		before->sched.next = copy;
}

/*
 * Has their context room for @first and the members after it? Privileged users have
 * room of their own, so that no ordinary user can keep them out.
 */
bool perf_counter_has_room(const struct perf_counter_instance *first)
{
	const struct perf_counter_instance *inst;
	unsigned int nr[NR_QUEUES] = { };

	for_each_in_group(inst, first)
		if (++nr[queue_of(inst)] + inst->ctx->sched.nr_instances[queue_of(inst)] >
		    PERF_COUNTER_MAX_COUNTERS)
			return false;
	return true;
}

static inline void count_in(struct perf_counter_instance *inst)
{
	/* A cgroup has room of its own. */
	if (likely(!inst->counter->on_cpu)) {
		if (!is_original(inst))
			list_add_tail(&inst->sched.copy_node, &inst->counter->sched.copies);
		inst->ctx->sched.nr_instances[queue_of(inst)]++;
	}
	if (is_waiting(inst) && !perf_counter_times_waits(inst->ctx))
		perf_counter_begin_wait(inst->ctx);
	inst->ctx->sched.hooks |= inst->counter->hooks;
}

/* @gone is in no group of its context any more. */
static inline void count_out(const struct perf_counter_instance *gone)
{
	struct perf_counter_context *ctx = gone->ctx;
	struct perf_counter_instance *leader, *inst;

	if (likely(!gone->counter->on_cpu))
		ctx->sched.nr_instances[queue_of(gone)]--;
	if (!gone->counter->hooks || is_dead(ctx))
		return;

	ctx->sched.hooks = 0;
	for_each_group(leader, ctx)
		for_each_in_group(inst, leader)
			ctx->sched.hooks |= inst->counter->hooks;
}

/* A CPU can have any number of followers, and no walk of its groups needs them. */
static void list_group(struct perf_counter_instance *leader, struct list_head *before)
{
	if (leader->source == SOURCE_SHARED)
		INIT_LIST_HEAD(&leader->sched.group_node);
	else
		list_add_tail(&leader->sched.group_node, before);
}

/*
 * Add @inst to the group of @leader. Without one it is a leader itself, and
 * may bring members with it.
 */
void perf_counter_add(struct perf_counter_instance *inst, void *leader)
{
	struct perf_counter_context *ctx = inst->ctx;
	u64 now = perf_counter_now(ctx);
	struct perf_counter_instance *last = leader, *member;

	for_each_in_group(member, inst)
		count_in(member);

	if (leader) {
		perf_counter_stop_group(leader, now);
		while (last->sched.next)
			last = last->sched.next;
		last->sched.next = inst;
	} else {
		list_group(inst, &ctx->sched.groups);
	}

	regroup(leader ?: inst, now);
	perf_counter_resched(ctx, now);
}

/* Each member of a leader that has gone goes on as a group of one. */
static void split(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *inst, *next;

	for (inst = leader->sched.next; inst; inst = next) {
		next = inst->sched.next;
		inst->sched.next = NULL;
		inst->sched.off |= leader->sched.off & OFF_OUTSIDE;
		list_group(inst, &leader->sched.group_node);
		regroup(inst, now);
	}
	list_del(&leader->sched.group_node);
}

void perf_counter_take_out(struct perf_counter_instance *inst)
{
	struct perf_counter_instance *leader = inst->sched.leader, *before = leader;
	struct perf_counter_context *ctx = inst->ctx;
	u64 now = perf_counter_now(ctx);

	perf_counter_stop_group(leader, now);
	if (inst == leader) {
		split(leader, now);
	} else {
		while (before->sched.next != inst)
			before = before->sched.next;
		before->sched.next = inst->sched.next;
		regroup(leader, now);
	}
	count_out(inst);
	perf_counter_resched(ctx, now);
}

/* The same for a whole group that has stopped. */
void perf_counter_take_out_group(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *member;

	list_del(&leader->sched.group_node);
	for_each_in_group(member, leader)
		count_out(member);
}

/* @inst has been given a control page, or another shared group to follow. */
void perf_counter_regroup(struct perf_counter_instance *inst, void *unused)
{
	u64 now = perf_counter_now(inst->ctx);

	perf_counter_stop_group(inst->sched.leader, now);
	regroup(inst->sched.leader, now);
	perf_counter_resched(inst->ctx, now);
}
