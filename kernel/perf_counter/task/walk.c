// SPDX-License-Identifier: GPL-2.0
#include "core/counter.h"
#include "sched/call.h"
#include "task/walk.h"

/* So many groups are found in one call on the context. */
#define BATCH	8

struct walk {
	struct perf_counter_context *ctx;
	const struct perf_counter_visitor *visitor;
	void *arg;
	struct perf_counter_context *root;
	bool more_roots;
	struct perf_counter_instance *batch[BATCH];
	unsigned int nr;
	struct perf_counter_instance *next;	/* the root's first group after the batch */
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

	walk->more_roots = false;
	for_each_group(leader, walk->ctx) {
		struct perf_counter_context *root = root_of(leader->counter);

		if (root <= walk->root || root == next || !wanted(walk, leader))
			continue;
		walk->more_roots = next;
		if (!next || root < next)
			next = root;
	}
	if (next)
		refcount_inc(&next->refs);
	walk->root = next;
}

/* The root's groups cannot leave the list, though their neighbours can. */
static void next_batch(void *info)
{
	struct walk *walk = info;
	struct list_head *groups = &walk->ctx->sched.groups;
	struct perf_counter_instance *leader =
		walk->next ?: list_first_entry(groups, typeof(*leader), sched.group_node);

	walk->nr = 0;
	walk->next = NULL;
	list_for_each_entry_from(leader, groups, sched.group_node) {
		if (root_of(leader->counter) != walk->root || !wanted(walk, leader))
			continue;
		if (walk->nr == BATCH) {
			walk->next = leader;
			return;
		}
		walk->batch[walk->nr++] = leader;
	}
}

/* Visit each wanted group of the pinned @ctx, until a visit fails. */
int perf_counter_walk(struct perf_counter_context *ctx, const struct perf_counter_visitor *visitor,
		      void *arg)
{
	struct walk walk = { .ctx = ctx, .visitor = visitor, .arg = arg };
	unsigned int i;
	int err = 0;

	might_sleep();
	do {
		perf_counter_ctx_call(ctx, next_root, &walk);
		if (!walk.root)
			break;

		mutex_lock(&walk.root->mutex);
		do {
			perf_counter_ctx_call(ctx, next_batch, &walk);
			for (i = 0; i < walk.nr && !err; i++)
				err = visitor->visit(walk.batch[i], arg);
		} while (walk.next && !err);
		mutex_unlock(&walk.root->mutex);
		perf_counter_ctx_put(walk.root);
	} while (walk.more_roots && !err);
	return err;
}
