// SPDX-License-Identifier: GPL-2.0
/*
 * Fork, exec and exit.
 *
 * The copies of a counter, however distant, are on one list in its descriptor,
 * under the mutex of its root. One context can hold copies from many roots. We
 * visit them a root at a time, and so never hold two mutexes.
 */
#include <linux/binfmts.h>
#include <linux/sched/coredump.h>
#include <linux/slab.h>
#include <uapi/linux/sched.h>

#include "pmu.h"

static struct kmem_cache *copy_cache __ro_after_init;

struct walk {
	struct perf_counter_context *ctx;	/* pinned */
	bool (*wanted)(const struct walk *walk, const struct perf_counter *leader);
	int (*visit)(struct walk *walk, struct perf_counter *leader);
	struct perf_counter_context *root;
	struct perf_counter *leader;

	struct task_struct *child;		/* for a fork */
	u64 clone_flags;
};

/* Go on to the next root by address, and take a reference to it. */
static void next_root(void *info)
{
	struct perf_counter_context *next = NULL;
	struct perf_counter *leader;
	struct walk *walk = info;

	for_each_group(leader, walk->ctx) {
		struct perf_counter_context *root = root_of(leader->desc);

		if (root > walk->root && (!next || root < next) && walk->wanted(walk, leader))
			next = root;
	}
	if (next)
		refcount_inc(&next->refs);
	walk->root = next;
}

/* The root's groups cannot leave the list, though their neighbours can. */
static void next_group(void *info)
{
	struct walk *walk = info;
	struct perf_counter *leader = list_prepare_entry(walk->leader, &walk->ctx->groups,
							 group_node);

	walk->leader = NULL;
	list_for_each_entry_continue(leader, &walk->ctx->groups, group_node) {
		if (root_of(leader->desc) == walk->root && walk->wanted(walk, leader)) {
			walk->leader = leader;
			return;
		}
	}
}

/* Visit each wanted group with its root's mutex held, until a visit fails. */
static int walk_groups(struct walk *walk)
{
	struct perf_counter *leader;
	int err = 0;

	while (!err) {
		perf_counter_ctx_call(walk->ctx, next_root, walk);
		if (!walk->root)
			break;

		mutex_lock(&walk->root->mutex);
		perf_counter_ctx_call(walk->ctx, next_group, walk);
		while (!err && walk->leader) {
			leader = walk->leader;
			perf_counter_ctx_call(walk->ctx, next_group, walk);
			err = walk->visit(walk, leader);
		}
		mutex_unlock(&walk->root->mutex);
		perf_counter_ctx_put(walk->root);
	}
	return err;
}

static bool is_heritable(const struct walk *walk, const struct perf_counter *leader)
{
	const struct perf_counter_hw_event *event = &leader->desc->event;

	return event->inherit && !(leader->off & OFF_GONE) &&
	       (!event->inherit_once || is_original(leader)) &&
	       (!event->inherit_thread || (walk->clone_flags & CLONE_THREAD));
}

static struct perf_counter *copy_counter(struct perf_counter *from,
					 struct perf_counter_context *ctx)
{
	struct perf_counter *copy = kmem_cache_zalloc(copy_cache, GFP_KERNEL);

	if (copy) {
		perf_counter_init(copy, from->desc);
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

static void add_copies(struct perf_counter *leader, void *unused)
{
	struct perf_counter *copy;

	for_each_in_group(copy, leader) {
		list_add_tail(&copy->copy_node, &copy->desc->copies);
		copy->ctx->users++;
	}
	perf_counter_add(leader, NULL);
}

static int copy_group(struct walk *walk, struct perf_counter *leader)
{
	struct perf_counter_context *ctx = walk->child->perf_counter_ctx;
	struct perf_counter *first = NULL, **link = &first, *member;

	if (!ctx)
		ctx = perf_counter_ctx_for_child(walk->child);
	if (!ctx)
		return -ENOMEM;

	for_each_in_group(member, leader) {
		*link = copy_counter(member, ctx);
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

/*
 * The child's context stays pinned until the fork is over. If that fails, the
 * child is freed whoever refers to it, so we must be the last to let it go.
 */
int __perf_counter_fork(struct task_struct *child, u64 clone_flags)
{
	struct walk walk = {
		.ctx		= perf_counter_ctx_pin_current(),
		.wanted		= is_heritable,
		.visit		= copy_group,
		.child		= child,
		.clone_flags	= clone_flags,
	};
	int err;

	if (!walk.ctx)
		return 0;

	err = walk_groups(&walk);
	perf_counter_ctx_unpin(walk.ctx);
	return err;
}

static void end_fork(void *info)
{
	struct walk *walk = info;
	struct perf_counter_context *ctx = walk->child->perf_counter_ctx;

	/* The child can be found by now, so its context may be somebody else's work. */
	if (ctx && ctx->forking) {
		ctx->forking = false;
		if (perf_counter_ctx_lose_users(ctx, 1))
			walk->ctx = ctx;
	}
}

void __perf_counter_post_fork(struct task_struct *child)
{
	struct walk walk = { .child = child };

	perf_counter_task_call(child, end_fork, &walk);
	if (walk.ctx)
		perf_counter_ctx_put(walk.ctx);
}

static void free_copy(struct perf_counter *copy)
{
	lockdep_assert_held(&root_of(copy->desc)->mutex);
	list_del(&copy->copy_node);
	kmem_cache_free(copy_cache, copy);
}

void perf_counter_close_copies(struct perf_counter_desc *desc)
{
	struct perf_counter *copy, *next;

	list_for_each_entry_safe(copy, next, &desc->copies, copy_node) {
		struct perf_counter_context *ctx = copy->ctx;

		if (perf_counter_remove(copy))
			perf_counter_ctx_put(ctx);
		free_copy(copy);
		cond_resched();
	}
}

/* Stop a group for good. */
static void retire(struct perf_counter *leader, u64 now)
{
	struct perf_counter *member;

	for_each_in_group(member, leader)
		member->off |= OFF_GONE;
	perf_counter_stop_group(leader, now);

	/* No errand will be run for what is overdue, so it counts as lost. */
	for_each_in_group(member, leader) {
		member->errands = 0;
		member->signals = 0;
		if (member->stalled) {
			member->stalled = false;
			perf_counter_settle(member);
		}
	}
	perf_counter_publish(leader);
}

static bool is_retired(const struct walk *walk, const struct perf_counter *leader)
{
	return leader->off & OFF_GONE;
}

static void take_out_group(struct perf_counter *leader, void *unused)
{
	struct perf_counter *member;

	list_del(&leader->group_node);
	for_each_in_group(member, leader)
		leader->ctx->users--;
}

/* Copies leave their totals behind. Originals stay, to be read until closed. */
static int bury(struct walk *walk, struct perf_counter *leader)
{
	struct perf_counter *counter, *next;

	if (!is_original(leader))
		perf_counter_call(leader, take_out_group, NULL);

	for (counter = leader; counter; counter = next) {
		struct perf_counter_desc *desc = counter->desc;

		next = counter->next;
		if (!is_original(counter)) {
			desc->exited.count += counter->count;
			desc->exited.enabled += counter->enabled;
			desc->exited.running += counter->running;
			desc->exited.error |= counter->off & OFF_ERROR;
			free_copy(counter);
		}
		if (list_empty(&desc->copies) && (READ_ONCE(desc->counter.off) & OFF_GONE))
			perf_counter_notify_end(desc);
	}
	return 0;
}

/* Have @retire_some retire groups of the pinned @ctx, and then bury them. */
static void end_groups(struct perf_counter_context *ctx, void (*retire_some)(void *ctx))
{
	struct walk walk = { .ctx = ctx, .wanted = is_retired, .visit = bury };

	perf_counter_ctx_call(ctx, retire_some, ctx);
	walk_groups(&walk);
}

static void retire_all(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter_cpu *cpu = ctx->cpu;
	u32 gate = cpu ? perf_counter_pmu_freeze(cpu, ctx->slots) : 0;
	u64 now = perf_counter_now(ctx);
	struct perf_counter *leader;

	ctx->dead = true;
	for_each_group(leader, ctx)
		retire(leader, now);
	perf_counter_resched(ctx, now);
	perf_counter_ctx_detach(ctx);
	if (cpu)
		perf_counter_pmu_thaw(cpu, gate);
}

/* @task is exiting, or is a child whose fork has failed. */
void __perf_counter_exit(struct task_struct *task)
{
	struct perf_counter_context *ctx =
		task == current ? perf_counter_ctx_pin_current() : task->perf_counter_ctx;

	if (ctx) {
		end_groups(ctx, retire_all);
		perf_counter_ctx_unpin(ctx);
	}
}

static void retire_unprivileged(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter *leader, *member;
	u64 now = perf_counter_now(ctx);

	for_each_group(leader, ctx) {
		for_each_in_group(member, leader) {
			if (!member->desc->privileged) {
				retire(leader, now);
				break;
			}
		}
	}
	perf_counter_resched(ctx, now);
}

static void start_program(void *info)
{
	struct perf_counter_context *ctx = info;
	struct perf_counter_cpu *cpu = ctx->cpu;
	struct perf_counter *leader, *member;
	u64 now = perf_counter_now(ctx);
	unsigned int slot;

	for_each_group(leader, ctx) {
		for_each_in_group(member, leader) {
			if (member->enable_on_exec)
				perf_counter_turn_on(member, OFF_DISABLED, now);
			member->enable_on_exec = false;
			if (member->state != STATE_ACTIVE)
				member->reg = NULL;
		}
	}
	perf_counter_resched(ctx, now);

	/* The old address space may live on, and must not see the new one's counts. */
	for_each_slot(slot, ctx->slots)
		cpu->regs[slot].process = arch_perf_counter_process();
}

void __perf_counter_exec(struct linux_binprm *bprm)
{
	struct perf_counter_context *ctx = perf_counter_ctx_pin_current();

	if (!ctx)
		return;

	if (bprm->secureexec || get_dumpable(current->mm) != SUID_DUMP_USER)
		end_groups(ctx, retire_unprivileged);
	perf_counter_ctx_call(ctx, start_program, ctx);
	perf_counter_ctx_unpin(ctx);
}

void __init perf_counter_init_inherit(void)
{
	copy_cache = KMEM_CACHE(perf_counter, SLAB_PANIC | SLAB_ACCOUNT);
}
