// SPDX-License-Identifier: GPL-2.0
#include "sample/notify.h"
#include "sample/output.h"
#include "sample/request.h"
#include "sched/call.h"
#include "sched/cgroup.h"
#include "sched/dormant.h"
#include "sched/members.h"
#include "sched/visit.h"
#include "source/source.h"
#include "task/close.h"
#include "task/copy.h"
#include "task/pin.h"

static void take_out(struct perf_counter_instance *inst, void *last)
{
	perf_counter_take_out(inst);
	*(bool *)last = perf_counter_ctx_lose_users(inst->ctx, 1);
}

/* The context of @inst may be gone afterwards. */
static inline void remove_instance(struct perf_counter_instance *inst)
{
	bool last;

	perf_counter_assert_root_held(inst->counter);
	perf_counter_call(inst, take_out, &last);
	if (last)
		perf_counter_ctx_put(inst->ctx);
}

void perf_counter_close(struct perf_counter *counter)
{
	struct perf_counter_context *root = root_of(counter);
	struct perf_counter_instance *copy, *next;

	/* Unreachable: no event can find the original or a copy. */
	if (root) {
		/* Once the original is out, an exit could free the mutex under us. */
		refcount_inc(&root->refs);
		mutex_lock(&root->mutex);
		if (counter->event.inherit)
			perf_counter_wake_copies(leader_of(counter));
		list_for_each_entry_safe(copy, next, &counter->sched.copies, sched.copy_node) {
			remove_instance(copy);
			perf_counter_free_copy(copy);
			cond_resched();
		}
		if (counter->on_cpu)
			perf_counter_call_cpu_copies(counter, perf_counter_take_out_cpu_copy, NULL);
		remove_instance(&counter->original);
		perf_counter_notify_end(counter);
		mutex_unlock(&root->mutex);
		perf_counter_ctx_put(root);
	}

	/* Quiet: no thread is kept waiting, and no hook is on for its sake. */
	if (counter->event.block || refcount_read(&counter->sample.output_users) > 1)
		perf_counter_restart(counter);
	perf_counter_close_source(counter);

	/* Freed, once no other counter writes to its ring. */
	if (counter->sample.output != counter)
		perf_counter_put_output(counter->sample.output);
	perf_counter_put_output(counter);
}
