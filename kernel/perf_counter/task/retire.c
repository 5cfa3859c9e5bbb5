// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "core/counter.h"
#include "sample/notify.h"
#include "sample/request.h"
#include "sample/throttle.h"
#include "sched/call.h"
#include "sched/dormant.h"
#include "sched/group.h"
#include "sched/members.h"
#include "sched/totals.h"
#include "task/copy.h"
#include "task/retire.h"
#include "task/walk.h"

/* Stop a group for good. */
void perf_counter_retire(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *member;

	perf_counter_end_group(leader, now);

	/* No user work will be run for what is overdue, so it counts as lost. */
	for_each_in_group(member, leader) {
		perf_counter_drop_request(member);
		if (is_stalled(member)) {
			perf_counter_unstall(member);
			perf_counter_handle_stopped(member);
		}
	}
	perf_counter_publish(leader);
}

static bool is_retired(const struct perf_counter_instance *leader, void *unused)
{
	return leader->sched.off & OFF_GONE;
}

static void take_out_group(struct perf_counter_instance *leader, void *unused)
{
	struct perf_counter_instance *member;

	perf_counter_take_out_group(leader);
	for_each_in_group(member, leader)
		leader->ctx->lifetime.users--;
}

/* Copies leave their totals behind. Originals stay, to be read until closed. */
static int fold_exited(struct perf_counter_instance *leader, void *unused)
{
	struct perf_counter *first = leader->counter;
	struct perf_counter_instance *inst, *next;
	bool others_sleep;

	/* A thread that ends has run, so its copies are awake, but may be listed as woken. */
	perf_counter_lock_dormant(first);
	others_sleep = !list_empty(&first->sched.dormant);
	perf_counter_unlock_dormant(first);

	if (!is_original(leader))
		perf_counter_call(leader, take_out_group, NULL);

	for (inst = leader; inst; inst = next) {
		struct perf_counter *counter = inst->counter;

		next = inst->sched.next;
		if (!is_original(inst)) {
			perf_counter_keep_totals(inst);
			perf_counter_free_copy(inst);
		}
		if (list_empty(&counter->sched.copies) && !(counter == first && others_sleep) &&
		    (READ_ONCE(counter->original.sched.off) & OFF_GONE))
			perf_counter_notify_end(counter);
	}
	return 0;
}

/* @ctx is pinned. */
void perf_counter_fold_retired(struct perf_counter_context *ctx)
{
	static const struct perf_counter_visitor visitor = { is_retired, fold_exited };

	perf_counter_walk(ctx, &visitor, NULL);
}
