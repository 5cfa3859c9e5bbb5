// SPDX-License-Identifier: GPL-2.0
/*
 * The life of a descriptor: created, installed in a context, closed.
 */
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "internal.h"

/* What an original and a copy both start with. @counter is zeroed. */
void perf_counter_init(struct perf_counter *counter, struct perf_counter_desc *desc)
{
	counter->desc = desc;
	counter->leader = counter;
	INIT_LIST_HEAD(&counter->queue_node);
}

static int get_source(struct perf_counter_desc *desc, bool on_thread)
{
	u64 id = desc->event.config & PERF_COUNTER_ID_MASK;
	int err;

	switch (perf_counter_event_type(&desc->event)) {
	case PERF_COUNTER_TYPE_HARDWARE:
		desc->counter.source = SOURCE_PMU;
		err = perf_counter_get_pmu(desc, on_thread);
		if (!err)
			perf_counter_set_slot(&desc->counter, __ffs(desc->hw.slots));
		return err;
	case PERF_COUNTER_TYPE_SOFTWARE:
		return perf_counter_get_software(desc, id, on_thread);
	case PERF_COUNTER_TYPE_TRACEPOINT:
		desc->counter.source = SOURCE_TRACEPOINT;
		return perf_counter_get_tracepoint(desc, id);
	default:
		return -ENOENT;
	}
}

static void put_source(struct perf_counter_desc *desc)
{
	if (desc->counter.source == SOURCE_PMU)
		perf_counter_put_pmu(desc);
	else if (desc->counter.source == SOURCE_TRACEPOINT)
		perf_counter_put_tracepoint(desc);
}

static void use_key(struct static_key_false_deferred *key, bool on)
{
	if (on)
		static_branch_deferred_inc(key);
	else
		static_branch_slow_dec_deferred(key);
}

static void use_hooks(struct perf_counter_desc *desc, bool on)
{
	if (desc->key)
		use_key(desc->key, on);
	if (desc->event.exclude_irq)
		use_key(&perf_counter_irqs, on);
	if (desc->event.track)
		use_key(&perf_counter_tracking, on);
}

/* @event has been checked. perf_counter_close() undoes this. */
struct perf_counter_desc *perf_counter_create(const struct perf_counter_hw_event *event,
					      bool on_thread, int cpu)
{
	struct perf_counter_desc *desc = kzalloc(sizeof(*desc), GFP_KERNEL_ACCOUNT);
	struct perf_counter *counter;
	int err;

	if (!desc)
		return ERR_PTR(-ENOMEM);

	desc->event = *event;
	desc->cpu = on_thread ? cpu : -1;
	desc->lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	refcount_set(&desc->refs, 1);
	INIT_LIST_HEAD(&desc->copies);

	counter = &desc->counter;
	perf_counter_init(counter, desc);
	counter->off = event->disabled ? OFF_DISABLED : 0;
	counter->enable_on_exec = event->enable_on_exec;
	counter->excluded = (event->exclude_user ? MODE_USER : 0) |
			    (event->exclude_kernel ? MODE_KERNEL : 0) |
			    (event->exclude_irq ? MODE_IRQ : 0);

	err = get_source(desc, on_thread);
	if (err) {
		kfree(desc);
		return ERR_PTR(err);
	}

	if (event->irq_period)
		counter->period = perf_counter_clamp_period(counter, event->irq_period);
	counter->due = counter->period;

	use_hooks(desc, true);
	perf_counter_note_opener(desc);
	perf_counter_notify_init(desc);
	return desc;
}

static bool inherits_alike(const struct perf_counter_hw_event *a,
			   const struct perf_counter_hw_event *b)
{
	return a->inherit == b->inherit && a->inherit_once == b->inherit_once &&
	       a->inherit_thread == b->inherit_thread;
}

/* Could @counter ever run in the group of @leader, or if NULL by itself? */
static int check_group(struct perf_counter *counter, struct perf_counter *leader)
{
	struct perf_counter_plan plan;
	struct perf_counter *member;

	perf_counter_plan_init(&plan);
	if (leader) {
		if (leader->ctx != counter->ctx || !is_leader(leader) ||
		    leader->desc->cpu != counter->desc->cpu ||
		    !inherits_alike(&leader->desc->event, &counter->desc->event))
			return -EINVAL;

		for_each_in_group(member, leader)
			if (member->position == PERF_COUNTER_MAX_MEMBERS - 1)
				return -ENOSPC;
	}

	if (counter->source != SOURCE_PMU)
		return 0;
	if (leader && !perf_counter_plan_group(&plan, leader, true))
		return -ENOSPC;
	return perf_counter_plan_counter(&plan, counter) ? 0 : -ENOSPC;
}

struct install {
	struct perf_counter *leader;
	int err;
};

static void install(struct perf_counter *counter, void *info)
{
	struct install *args = info;

	if (counter->ctx->dead || (args->leader && (args->leader->off & OFF_GONE)))
		args->err = -ESRCH;
	else
		perf_counter_add(counter, args->leader);
}

static void unhold(struct perf_counter *counter, void *unused)
{
	perf_counter_toggle(counter, true, OFF_HELD);
}

/* Put @desc on @task, or if NULL on @cpu. On failure the caller closes it. */
int perf_counter_install(struct perf_counter_desc *desc, struct task_struct *task, int cpu,
			 struct perf_counter_desc *leader)
{
	struct install args = { .leader = leader ? &leader->counter : NULL };
	struct perf_counter_context *ctx = perf_counter_ctx_pin(task, cpu);
	struct perf_counter *counter = &desc->counter;
	bool on_trial = counter->source == SOURCE_PMU && !READ_ONCE(perf_counter_overcommit);

	if (IS_ERR(ctx))
		return PTR_ERR(ctx);

	counter->ctx = ctx;
	if (!desc->event.inherit)
		desc->sole_task = task;
	if (on_trial)
		counter->off |= OFF_HELD;

	scoped_guard(mutex, &ctx->mutex) {
		args.err = check_group(counter, args.leader);
		if (!args.err)
			perf_counter_call(counter, install, &args);
	}
	if (args.err) {
		counter->ctx = NULL;
		perf_counter_ctx_unpin(ctx);
		return args.err;
	}

	if (on_trial) {
		if (perf_counter_needs_turns(desc))
			return -ENOSPC;
		guard(mutex)(&ctx->mutex);
		perf_counter_call(counter, unhold, NULL);
	}
	return 0;
}

void perf_counter_desc_put(struct perf_counter_desc *desc)
{
	if (!refcount_dec_and_test(&desc->refs))
		return;

	put_pid(desc->opener);
	put_pid_ns(desc->pid_ns);
	kfree(desc);
}

void perf_counter_close(struct perf_counter_desc *desc)
{
	struct perf_counter_context *root = root_of(desc);

	/* Unreachable: no event can find the original or a copy. */
	if (root) {
		/* Once the original is out, an exit could free the mutex under us. */
		refcount_inc(&root->refs);
		mutex_lock(&root->mutex);
		perf_counter_close_copies(desc);
		if (perf_counter_remove(&desc->counter))
			perf_counter_ctx_put(root);
		mutex_unlock(&root->mutex);
		perf_counter_ctx_put(root);
	}

	/* Quiet: no wake-up is on its way, and no thread is kept waiting. */
	perf_counter_notify_close(desc);

	/* Freed. */
	use_hooks(desc, false);
	put_source(desc);
	if (desc->ring.page)
		perf_counter_free_pages(&desc->ring);
	perf_counter_desc_put(desc);
}
