// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "sched/cgroup.h"
#include "sched/members.h"
#include "sched/visit.h"
#include "task/copy.h"
#include "task/cpu_copies.h"
#include "task/open.h"

/* perf_counter_put() frees them. No two CPUs' copies share a cache line. */
static int allocate(struct perf_counter *counter)
{
	size_t size = L1_CACHE_ALIGN(sizeof(struct perf_counter_instance));
	int id;

	counter->has_copies = true;
	counter->on_cpu = kcalloc(nr_cpu_ids, sizeof(*counter->on_cpu), GFP_KERNEL_ACCOUNT);
	if (!counter->on_cpu)
		return -ENOMEM;

	for_each_cpu(id, cpus_of(counter)) {
		counter->on_cpu[id] = kzalloc_node(size, GFP_KERNEL_ACCOUNT, cpu_to_node(id));
		if (!counter->on_cpu[id])
			return -ENOMEM;
	}
	return 0;
}

/* Do all that can fail in putting @counter in @root, in the group of @leader or of none. */
int perf_counter_prepare_cpu_copies(struct perf_counter *counter, struct perf_counter_context *root,
				    struct perf_counter *leader, enum perf_counter_reason *why)
{
	int err = allocate(counter);

	if (err)
		return err;

	guard(mutex)(&root->mutex);
	counter->original.ctx = root;
	err = perf_counter_check_group(&counter->original, leader ? &leader->original : NULL, why);
	counter->original.ctx = NULL;
	return err;
}

/* Do the rest. The caller holds the mutex of @root, and has kept the group from changing. */
void perf_counter_add_cpu_copies(struct perf_counter *counter, struct perf_counter_context *root,
				 struct perf_counter *leader, bool held)
{
	struct perf_counter_instance *original = &counter->original;
	int id;

	original->ctx = root;
	root->lifetime.users++;
	if (!leader)
		perf_counter_hold(original, OFF_OUTSIDE);
	perf_counter_call(original, perf_counter_add, leader ? &leader->original : NULL);

	for_each_cpu(id, cpus_of(counter)) {
		struct perf_counter_instance *copy = counter->on_cpu[id];

		perf_counter_init_copy(copy, original, &per_cpu(perf_counter_cpus, id).ctx, NULL);
		if (held)
			perf_counter_hold(copy, OFF_HELD);
	}
	perf_counter_call_cpu_copies(counter, perf_counter_add_cpu_copy, leader);
}
