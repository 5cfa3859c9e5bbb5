// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "sched/call.h"
#include "task/walk.h"

struct walk {
	struct perf_counter_context *ctx;
	const struct perf_counter_visitor *visitor;
	void *arg;
	struct perf_counter_context *root;
	struct perf_counter_instance *leader;
};

static bool wanted(const struct walk *walk, const struct perf_counter_instance *leader)
{
	return walk->visitor->wants(leader, walk->arg);
}

/* Go on to the next root by address, and take a reference to it. */
static void next_root(void *info)
{
	struct perf_counter_context *next = NULL;
	struct perf_counter_instance *leader;
	struct walk *walk = info;

	for_each_group(leader, walk->ctx) {
		struct perf_counter_context *root = root_of(leader->counter);

		if (root > walk->root && (!next || root < next) && wanted(walk, leader))
			next = root;
	}
	if (next)
		refcount_inc(&next->refs);
	walk->root = next;
}

/* The root's groups cannot leave the list, though their neighbours can. */
static void next_group(void *info)
{
	struct walk *walk = info;
	struct perf_counter_instance *leader = list_prepare_entry(walk->leader, &walk->ctx->groups,
								  group_node);

	walk->leader = NULL;
	list_for_each_entry_continue(leader, &walk->ctx->groups, group_node) {
		if (root_of(leader->counter) == walk->root && wanted(walk, leader)) {
			walk->leader = leader;
			return;
		}
	}
}

/* Visit each wanted group of the pinned @ctx, until a visit fails. */
int perf_counter_walk(struct perf_counter_context *ctx, const struct perf_counter_visitor *visitor,
		      void *arg)
{
	struct walk walk = { .ctx = ctx, .visitor = visitor, .arg = arg };
	struct perf_counter_instance *leader;
	int err = 0;

	might_sleep();
	while (!err) {
		perf_counter_ctx_call(ctx, next_root, &walk);
		if (!walk.root)
			break;

		mutex_lock(&walk.root->mutex);
		perf_counter_ctx_call(ctx, next_group, &walk);
		while (!err && walk.leader) {
			leader = walk.leader;
			perf_counter_ctx_call(ctx, next_group, &walk);
			err = visitor->visit(leader, arg);
		}
		mutex_unlock(&walk.root->mutex);
		perf_counter_ctx_put(walk.root);
	}
	return err;
}
