// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "core/counter.h"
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
		copy->period = from->period;
		copy->due = from->period;
		copy->enable_on_exec = from->enable_on_exec;
		copy->off = READ_ONCE(from->off) & OFF_DISABLED;
		if (copy->source == SOURCE_PMU)
			perf_counter_set_slot(copy, READ_ONCE(from->slot));
	}
	return copy;
}

static void add_copies(struct perf_counter_instance *leader, void *unused)
{
	struct perf_counter_instance *copy;

	for_each_in_group(copy, leader) {
		list_add_tail(&copy->copy_node, &copy->counter->copies);
		copy->ctx->users++;
	}
	perf_counter_add(leader, NULL);
}

/* Give the pinned @ctx a copy of the group of @leader. */
int perf_counter_copy_group(struct perf_counter_instance *leader, struct perf_counter_context *ctx)
{
	struct perf_counter_instance *first = NULL, **link = &first, *member;

	perf_counter_assert_root_held(leader->counter);
	for_each_in_group(member, leader) {
		*link = copy_instance(member, ctx);
		if (!*link)
			goto free;
		link = &(*link)->next;
	}
	perf_counter_call(first, add_copies, NULL);
	return 0;

free:
	while (first) {
		member = first;
		first = first->next;
		kmem_cache_free(copy_cache, member);
	}
	return -ENOMEM;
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
