// SPDX-License-Identifier: GPL-2.0
#include "core/refuse.h"
#include "hw/wait.h"
#include "sample/init.h"
#include "sched/call.h"
#include "sched/fit.h"
#include "sched/members.h"
#include "sched/overcommit.h"
#include "sched/turns.h"
#include "sched/visit.h"
#include "source/source.h"
#include "task/open.h"
#include "task/pin.h"

/* Make a new counter ready to be installed. perf_counter_close() undoes this. */
int perf_counter_prepare(struct perf_counter *counter, bool on_thread,
			 enum perf_counter_reason *why)
{
	int err = perf_counter_get_budgets(counter) ?:
		  perf_counter_open_source(counter, on_thread, why);

	if (!err)
		perf_counter_init_sampling(counter);
	return err;
}

static bool inherits_alike(const struct perf_counter_hw_event *a,
			   const struct perf_counter_hw_event *b)
{
	return a->inherit == b->inherit && a->inherit_once == b->inherit_once &&
	       a->inherit_thread == b->inherit_thread;
}

/* Could @inst ever run in the group of @leader, or if NULL by itself? */
int perf_counter_check_group(struct perf_counter_instance *inst,
			     struct perf_counter_instance *leader, enum perf_counter_reason *why)
{
	struct perf_counter_instance *member;

	if (leader) {
		if (leader->ctx != inst->ctx || !is_leader(leader) ||
		    leader->counter->cpu != inst->counter->cpu ||
		    !inherits_alike(&leader->counter->event, &inst->counter->event))
			return perf_counter_refuse(why, PERF_COUNTER_REASON_UNLIKE_LEADER);

		for_each_in_group(member, leader)
			if (member->sched.position == PERF_COUNTER_MAX_MEMBERS - 1)
				return perf_counter_refuse(why, PERF_COUNTER_REASON_GROUP_FULL);
	}

	return inst->source == SOURCE_PMU ? perf_counter_check_fit(inst, leader, why) : 0;
}

struct install {
	struct perf_counter_instance *leader;
	enum perf_counter_reason *why;
	int err;
};

static void install(struct perf_counter_instance *inst, void *info)
{
	struct install *args = info;

	if (is_dead(inst->ctx) || (args->leader && (args->leader->sched.off & OFF_GONE)))
		args->err = -ESRCH;
	else if (!perf_counter_has_room(inst))
		args->err = perf_counter_refuse(args->why, PERF_COUNTER_REASON_CONTEXT_FULL);
	else
		perf_counter_add(inst, args->leader);
}

static void unhold(struct perf_counter_instance *inst, void *unused)
{
	perf_counter_toggle(inst, true, OFF_HELD);
}

/* @counter has been added with OFF_HELD. Let it start, unless it would have to take turns. */
int perf_counter_end_trial(struct perf_counter *counter, enum perf_counter_reason *why)
{
	if (perf_counter_needs_turns(counter, NULL))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_OVERCOMMIT);

	guard(mutex)(&root_of(counter)->mutex);
	perf_counter_call(&counter->original, unhold, NULL);
	if (counter->on_cpu)
		perf_counter_call_cpu_copies(counter, unhold, NULL);
	return 0;
}

/* Put @counter on @task, or if NULL on @cpu. On failure the caller closes it. */
int perf_counter_install(struct perf_counter *counter, struct task_struct *task, int cpu,
			 struct perf_counter *leader, enum perf_counter_reason *why)
{
	struct install args = { .leader = leader ? &leader->original : NULL, .why = why };
	struct perf_counter_context *ctx = perf_counter_ctx_pin(task, cpu);
	struct perf_counter_instance *inst = &counter->original;
	bool on_trial = perf_counter_needs_trial(counter);

	if (IS_ERR(ctx))
		return PTR_ERR(ctx);

	inst->ctx = ctx;
	if (!counter->event.inherit)
		counter->sole_task = task;
	if (on_trial)
		perf_counter_hold(inst, OFF_HELD);

	scoped_guard(mutex, &ctx->mutex) {
		args.err = perf_counter_check_group(inst, args.leader, why) ?:
			   perf_counter_prepare_waits(inst);
		if (!args.err)
			perf_counter_call(inst, install, &args);
	}
	if (args.err) {
		inst->ctx = NULL;
		perf_counter_ctx_unpin(ctx);
		return args.err;
	}

	return on_trial ? perf_counter_end_trial(counter, why) : 0;
}
