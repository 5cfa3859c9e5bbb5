// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "core/counter.h"
#include "hw/wait.h"
#include "sample/init.h"
#include "sched/call.h"
#include "sched/members.h"
#include "task/copy.h"

static struct kmem_cache *copy_cache __ro_after_init;

/* @copy is zeroed. It follows @before in its group, unless that is NULL. */
void perf_counter_init_copy(struct perf_counter_instance *copy, struct perf_counter_instance *from,
			    struct perf_counter_context *ctx, struct perf_counter_instance *before)
{
	perf_counter_instance_init(copy, from->counter);
	copy->ctx = ctx;
	copy->source = from->counter->lifetime.shared ? SOURCE_SHARED : from->source;
	copy->excluded = from->excluded;
	copy->counts_waits = from->counts_waits;
	perf_counter_inherit_place(copy, from, before);
	if (from->counter->event.irq_period)
		perf_counter_inherit_sampling(copy, from);
}

static struct perf_counter_instance *copy_instance(struct perf_counter_instance *from,
						   struct perf_counter_context *ctx,
						   struct perf_counter_instance *before)
{
	struct perf_counter_instance *copy = kmem_cache_zalloc(copy_cache, GFP_KERNEL);

	if (copy)
		perf_counter_init_copy(copy, from, ctx, before);
	return copy;
}

static inline void add_copies(struct perf_counter_instance *leader, void *err)
{
	struct perf_counter_instance *copy;

	if (is_dead(leader->ctx) || !perf_counter_has_room(leader)) {
		*(int *)err = is_dead(leader->ctx) ? -ESRCH : -ENOSPC;
		return;
	}

	for_each_in_group(copy, leader)
		copy->ctx->lifetime.users++;
	/* If its thread is forking, it must look at the child again: see task/attach.h. */
	leader->ctx->lifetime.attached = true;
	perf_counter_add(leader, NULL);
}

/*
 * Give the pinned @ctx a copy of the group of @leader. It is @hidden if it can be
 * found only under the mutex that we hold, which makes us its owner.
 */
int perf_counter_copy_group(struct perf_counter_instance *leader, struct perf_counter_context *ctx,
			    bool hidden)
{
	struct perf_counter_instance *first = NULL, *last = NULL, *member;
	int err = 0;

	perf_counter_assert_root_held(leader->counter);
	for_each_in_group(member, leader) {
		last = copy_instance(member, ctx, last);
		first = first ?: last;
		err = last ? perf_counter_prepare_waits(last) : -ENOMEM;
		if (err)
			break;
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
		first = first->sched.next;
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
	perf_counter_unlist_copy(copy);
	kmem_cache_free(copy_cache, copy);
}

void __init perf_counter_init_copies(void)
{
	copy_cache = KMEM_CACHE(perf_counter_instance, SLAB_PANIC | SLAB_ACCOUNT);
}
