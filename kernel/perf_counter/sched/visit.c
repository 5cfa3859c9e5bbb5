// SPDX-License-Identifier: GPL-2.0
#include "sched/dormant.h"
#include "sched/visit.h"

static void call_each(struct perf_counter *counter, perf_counter_fn fn, void *arg)
{
	struct perf_counter *leader = leader_of(counter);
	struct perf_counter_instance *copy;

	perf_counter_begin_visit(leader);
	perf_counter_wake_copies(leader);
	perf_counter_call(&counter->original, fn, arg);
	list_for_each_entry(copy, &counter->sched.copies, sched.copy_node) {
		perf_counter_call(copy, fn, arg);
		cond_resched();
	}
	perf_counter_end_visit(leader);
}

void perf_counter_call_cpu_copies(struct perf_counter *counter, perf_counter_fn fn, void *arg)
{
	int id;

	perf_counter_assert_root_held(counter);
	for_each_cpu(id, cpus_of(counter))
		perf_counter_call_cpu_copy(counter->on_cpu[id], fn, arg);
}

/* The mutex guards the list of copies, and keeps a CPU's context where it is. */
void __perf_counter_apply(struct perf_counter *counter, perf_counter_fn fn, void *arg)
{
	if (counter->sole_task) {
		__perf_counter_call(&counter->original, fn, arg);
		return;
	}

	guard(mutex)(&root_of(counter)->mutex);
	if (counter->event.inherit) {
		call_each(counter, fn, arg);
		return;
	}

	__perf_counter_call(&counter->original, fn, arg);
	if (counter->on_cpu)
		perf_counter_call_cpu_copies(counter, fn, arg);
}
