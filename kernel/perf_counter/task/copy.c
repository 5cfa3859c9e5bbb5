// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "core/counter.h"
#include "sample/period.h"
#include "sched/assign.h"
#include "sched/call.h"
#include "sched/members.h"
#include "task/copy.h"

static struct kmem_cache *copy_cache __ro_after_init;

static struct perf_counter_instance *copy_instance(struct perf_counter_instance *from,
						   struct perf_counter_context *ctx)
{
	struct perf_counter_instance *copy = kmem_cache_zalloc(copy_cache, GFP_KERNEL);

	if (copy) {
		perf_counter_instance_init(copy, from->counter);
		copy->ctx = ctx;
		copy->source = from->source;
		copy->excluded = from->excluded;
		if (from->period)
			perf_counter_inherit_period(copy, from);
		copy->enable_on_exec = from->enable_on_exec;
		copy->off = READ_ONCE(from->off) & (OFF_DISABLED | OFF_BY_OPENER);
		copy->muted = from->muted;
		if (copy->source == SOURCE_PMU)
			perf_counter_set_slot(copy, READ_ONCE(from->slot));
	}
	return copy;
}

static void add_copies(struct perf_counter_instance *leader, void *err)
{
	struct perf_counter_instance *copy;

	if (leader->ctx->dead || !perf_counter_has_room(leader)) {
		*(int *)err = leader->ctx->dead ? -ESRCH : -ENOSPC;
		return;
	}

	for_each_in_group(copy, leader) {
		list_add_tail(&copy->copy_node, &copy->counter->copies);
		copy->ctx->users++;
	}
	/* If its thread is forking, it must look at the child again: see task/attach.h. */
	leader->ctx->attached = true;
	perf_counter_add(leader, NULL);
}

/*
 * Give the pinned @ctx a copy of the group of @leader. It is @hidden if it can be
 * found only under the mutex that we hold, which makes us its owner.
 */
int perf_counter_copy_group(struct perf_counter_instance *leader, struct perf_counter_context *ctx,
			    bool hidden)
{
	struct perf_counter_instance *first = NULL, **link = &first, *member;
	int err = 0;

	perf_counter_assert_root_held(leader->counter);
	for_each_in_group(member, leader) {
		*link = copy_instance(member, ctx);
		if (!*link) {
			err = -ENOMEM;
			break;
		}
		link = &(*link)->next;
	}
	if (!err && hidden) {
		struct perf_counter_cpu *cpu = perf_counter_enter_irq();

		add_copies(first, &err);
		perf_counter_leave_irq(cpu);
	} else if (!err) {
		perf_counter_call(first, add_copies, &err);
	}

	while (err && first) {
		member = first;
		first = first->next;
		kmem_cache_free(copy_cache, member);
	}
	return err;
}

struct search {
	struct perf_counter_context *ctx;
	const struct perf_counter *counter;
	bool found;
};

static void search_groups(void *info)
{
	struct perf_counter_instance *leader;
	struct search *search = info;

	for_each_group(leader, search->ctx)
		search->found |= leader->counter == search->counter;
}

/* The same, unless @ctx has that group already. */
int perf_counter_give_copy(struct perf_counter_instance *leader, struct perf_counter_context *ctx)
{
	struct search search = { .ctx = ctx, .counter = leader->counter };

	perf_counter_ctx_call(ctx, search_groups, &search);
	return search.found ? 0 : perf_counter_copy_group(leader, ctx, false);
}

void perf_counter_free_copy(struct perf_counter_instance *copy)
{
	perf_counter_assert_root_held(copy->counter);
	list_del(&copy->copy_node);
	kmem_cache_free(copy_cache, copy);
}

void __init perf_counter_init_copies(void)
{
	copy_cache = KMEM_CACHE(perf_counter_instance, SLAB_PANIC | SLAB_ACCOUNT);
}
