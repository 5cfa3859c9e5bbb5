// SPDX-License-Identifier: GPL-2.0
/*
 * Who belongs to a group. A group is stopped while that changes, and started
 * again as of the same instant, so that its times show no gap.
 */
#include "internal.h"

static bool needs_attention(const struct perf_counter *counter)
{
	const struct task_struct *task = counter->ctx->task;

	if (counter->period)
		return true;
	if (counter->source == SOURCE_PMU)
		return !task || (task->flags & PF_KTHREAD);
	return counter->leader->mapped && counter->desc->sole_task;
}

/* Work out again all that follows from the list of members. */
static void regroup(struct perf_counter *leader, u64 now)
{
	struct perf_counter *counter;
	unsigned int position = 0;

	leader->mapped = false;
	for_each_in_group(counter, leader) {
		counter->leader = leader;
		counter->position = position++;
		leader->mapped |= counter->desc->ring.page && is_original(counter);
	}
	for_each_in_group(counter, leader)
		counter->attend = needs_attention(counter);

	perf_counter_start_group(leader, now);
}

/*
 * Add @counter to the group of @leader. Without one it is a leader itself, and
 * may bring members with it.
 */
void perf_counter_add(struct perf_counter *counter, void *leader)
{
	struct perf_counter_context *ctx = counter->ctx;
	u64 now = perf_counter_now(ctx);
	struct perf_counter *last = leader;

	if (leader) {
		perf_counter_stop_group(leader, now);
		while (last->next)
			last = last->next;
		last->next = counter;
	} else {
		list_add_tail(&counter->group_node, &ctx->groups);
	}

	regroup(leader ?: counter, now);
	perf_counter_resched(ctx, now);
}

/* Each member of a leader that has gone goes on as a group of one. */
static void split(struct perf_counter *leader, u64 now)
{
	struct perf_counter *counter, *next;

	for (counter = leader->next; counter; counter = next) {
		next = counter->next;
		counter->next = NULL;
		list_add_tail(&counter->group_node, &leader->group_node);
		regroup(counter, now);
	}
	list_del(&leader->group_node);
}

static void take_out(struct perf_counter *counter, void *last)
{
	struct perf_counter *leader = counter->leader, *before = leader;
	struct perf_counter_context *ctx = counter->ctx;
	u64 now = perf_counter_now(ctx);

	perf_counter_stop_group(leader, now);
	if (counter == leader) {
		split(leader, now);
	} else {
		while (before->next != counter)
			before = before->next;
		before->next = counter->next;
		regroup(leader, now);
	}
	perf_counter_resched(ctx, now);

	*(bool *)last = perf_counter_ctx_lose_users(ctx, 1);
}

/*
 * Unlike the others, this is called from outside, and may sleep. Returns true if
 * the caller must perf_counter_ctx_put(); otherwise the context may be gone.
 */
bool perf_counter_remove(struct perf_counter *counter)
{
	bool last;

	lockdep_assert_held(&root_of(counter->desc)->mutex);
	perf_counter_call(counter, take_out, &last);
	return last;
}

/* @counter has been given a control page. */
void perf_counter_set_mapped(struct perf_counter *counter)
{
	u64 now = perf_counter_now(counter->ctx);

	perf_counter_stop_group(counter->leader, now);
	regroup(counter->leader, now);
	perf_counter_resched(counter->ctx, now);
}
