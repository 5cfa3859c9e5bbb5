// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "sched/members.h"
#include "sched/turns.h"

static bool needs_slow_path(const struct perf_counter_instance *inst)
{
	const struct task_struct *task = inst->ctx->task;

	if (inst->period)
		return true;
	if (inst->source == SOURCE_PMU)
		return !task || (task->flags & PF_KTHREAD);
	return inst->leader->mapped && inst->counter->sole_task;
}

/* Work out again all that follows from the list of members. */
static void regroup(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *inst;
	unsigned int position = 0;
	u64 record_types = 0;

	leader->mapped = false;
	for_each_in_group(inst, leader) {
		inst->leader = leader;
		inst->position = position++;
		record_types |= inst->counter->event.record_type;
		leader->mapped |= inst->counter->ring.page && is_original(inst);
	}
	leader->lone = !leader->next && !leader->counter->event.exclusive &&
		       leader->counter->cpu < 0;
	for_each_in_group(inst, leader) {
		inst->needs_slow_path = needs_slow_path(inst);
		/* Such a sample shows the counts of one thread. */
		if (record_types & PERF_COUNTER_RECORD_GROUP)
			WRITE_ONCE(inst->counter->apart, APART_ALWAYS);
	}

	perf_counter_start_group(leader, now);
}

/*
 * Add @inst to the group of @leader. Without one it is a leader itself, and
 * may bring members with it.
 */
void perf_counter_add(struct perf_counter_instance *inst, void *leader)
{
	struct perf_counter_context *ctx = inst->ctx;
	u64 now = perf_counter_now(ctx);
	struct perf_counter_instance *last = leader;

	if (leader) {
		perf_counter_stop_group(leader, now);
		while (last->next)
			last = last->next;
		last->next = inst;
	} else {
		list_add_tail(&inst->group_node, &ctx->groups);
	}

	regroup(leader ?: inst, now);
	perf_counter_resched(ctx, now);
}

/* Each member of a leader that has gone goes on as a group of one. */
static void split(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *inst, *next;

	for (inst = leader->next; inst; inst = next) {
		next = inst->next;
		inst->next = NULL;
		list_add_tail(&inst->group_node, &leader->group_node);
		regroup(inst, now);
	}
	list_del(&leader->group_node);
}

void perf_counter_take_out(struct perf_counter_instance *inst)
{
	struct perf_counter_instance *leader = inst->leader, *before = leader;
	struct perf_counter_context *ctx = inst->ctx;
	u64 now = perf_counter_now(ctx);

	perf_counter_stop_group(leader, now);
	if (inst == leader) {
		split(leader, now);
	} else {
		while (before->next != inst)
			before = before->next;
		before->next = inst->next;
		regroup(leader, now);
	}
	perf_counter_resched(ctx, now);
}

/* @inst has been given a control page. */
void perf_counter_set_mapped(struct perf_counter_instance *inst)
{
	u64 now = perf_counter_now(inst->ctx);

	perf_counter_stop_group(inst->leader, now);
	regroup(inst->leader, now);
	perf_counter_resched(inst->ctx, now);
}
