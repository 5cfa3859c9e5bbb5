// SPDX-License-Identifier: GPL-2.0
#include <linux/cgroup.h>
#include <linux/slab.h>

#include "sched/cgroup.h"
#include "sched/members.h"
#include "sched/visit.h"
#include "task/cgroup.h"
#include "task/close.h"
#include "task/cpu_copies.h"
#include "task/open.h"
#include "task/shared.h"

/*
 * Held throughout each open and close of a cgroup's counter. It guards the shared groups,
 * and nests outside CPU hotplug, since making one turns static keys on.
 */
static DEFINE_MUTEX(cgroups_mutex);
static LIST_HEAD(cgroups);		/* that have counters */

static void free_counters(struct rcu_head *rcu)
{
	struct perf_counter_cgroup *counters = container_of(rcu, typeof(*counters), rcu);

	for (int kind = 0; kind < NR_CGROUP_KINDS; kind++)
		free_percpu(counters->copies[kind]);
	kfree(counters);
}

static struct perf_counter_cgroup *alloc_counters(void)
{
	struct perf_counter_cgroup *counters = kzalloc(sizeof(*counters), GFP_KERNEL_ACCOUNT);
	int id;

	if (!counters)
		return NULL;

	perf_counter_ctx_init_root(&counters->root);
	for (int kind = 0; kind < NR_CGROUP_KINDS; kind++) {
		counters->copies[kind] = alloc_percpu_gfp(struct perf_counter_cgroup_copies,
							  GFP_KERNEL_ACCOUNT);
		if (!counters->copies[kind]) {
			free_counters(&counters->rcu);
			return NULL;
		}
		for_each_possible_cpu(id)
			INIT_LIST_HEAD(&per_cpu_ptr(counters->copies[kind], id)->list);
	}
	return counters;
}

static struct perf_counter_cgroup *get_counters(struct cgroup *cgroup)
{
	struct perf_counter_cgroup *counters =
		rcu_dereference_protected(cgroup->perf_counters, lockdep_is_held(&cgroups_mutex));

	if (!counters) {
		counters = alloc_counters();
		if (!counters)
			return NULL;

		cgroup_get(cgroup);
		counters->cgroup = cgroup;
		if (list_empty(&cgroups) || cgroup->level > perf_counter_deepest_level)
			WRITE_ONCE(perf_counter_deepest_level, cgroup->level);
		list_add(&counters->node, &cgroups);
		static_branch_deferred_inc(&perf_counter_cgroups);
		rcu_assign_pointer(cgroup->perf_counters, counters);
	}
	counters->users++;
	return counters;
}

static void put_counters(struct perf_counter_cgroup *counters)
{
	if (--counters->users)
		return;

	list_del(&counters->node);
	RCU_INIT_POINTER(counters->cgroup->perf_counters, NULL);
	static_branch_slow_dec_deferred(&perf_counter_cgroups);
	cgroup_put(counters->cgroup);
	call_rcu(&counters->rcu, free_counters);
}

/* This bounds the work of a switch. */
static bool has_room(const struct perf_counter *counter)
{
	struct perf_counter_cgroup_copies __percpu *const *copies = counter->cgroup->copies;
	int id;

	for_each_cpu(id, cpus_of(counter))
		if (per_cpu_ptr(copies[CGROUP_FOLLOWERS], id)->nr +
		    per_cpu_ptr(copies[CGROUP_OWNERS], id)->nr >= PERF_COUNTER_MAX_COUNTERS)
			return false;
	return true;
}

static bool can_follow(const struct perf_counter_hw_event *event)
{
	return !event->irq_period && !event->track && !event->pinned && !event->exclusive;
}

static void follow_with_group(struct perf_counter *leader, struct perf_counter_shared *shared)
{
	struct perf_counter_instance *member;

	for_each_in_group(member, &leader->original)
		perf_counter_follow(member->counter, shared);
}

/* Bring over the followers of each shared group that has only some of the events of @shared. */
static void gather_followers(struct perf_counter_shared *shared)
{
	struct perf_counter_instance *original;
	struct perf_counter_cgroup *counters;

	list_for_each_entry(counters, &cgroups, node) {
		guard(mutex)(&counters->root.mutex);
		for_each_group(original, &counters->root) {
			struct perf_counter *leader = original->counter;

			if (kind_of(leader) != CGROUP_FOLLOWERS ||
			    !perf_counter_can_replace(shared, leader->lifetime.shared))
				continue;
			follow_with_group(leader, shared);
			perf_counter_call_cpu_copies(leader, perf_counter_regroup, NULL);
		}
	}
}

static int add_follower(struct perf_counter *counter, struct perf_counter *leader,
			enum perf_counter_reason *why)
{
	struct perf_counter_context *root = &counter->cgroup->root;
	struct perf_counter_shared *shared;

	if (!can_follow(&counter->event))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_LEADER_COUNTS);

	shared = perf_counter_get_shared(counter, leader, why);
	if (IS_ERR(shared))
		return PTR_ERR(shared);

	if (perf_counter_can_replace_any(shared))
		gather_followers(shared);

	guard(mutex)(&root->mutex);
	if (leader)
		follow_with_group(leader, shared);
	perf_counter_follow(counter, shared);
	perf_counter_add_cpu_copies(counter, root, leader, false);
	return 0;
}

static int add_owner(struct perf_counter *counter, struct perf_counter *leader,
		     enum perf_counter_reason *why)
{
	struct perf_counter_context *root = &counter->cgroup->root;
	bool on_trial = perf_counter_needs_trial(counter);

	static_branch_deferred_inc(&perf_counter_cgroup_slots);
	scoped_guard(mutex, &root->mutex)
		perf_counter_add_cpu_copies(counter, root, leader, on_trial);
	return on_trial ? perf_counter_end_trial(counter, why) : 0;
}

static int install(struct perf_counter *counter, struct cgroup *cgroup, struct perf_counter *leader,
		   enum perf_counter_reason *why)
{
	int err;

	guard(mutex)(&cgroups_mutex);
	counter->cgroup = get_counters(cgroup);
	if (!counter->cgroup)
		return -ENOMEM;

	err = perf_counter_prepare_cpu_copies(counter, &counter->cgroup->root, leader, why);
	if (err)
		return err;
	if (!has_room(counter))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_CONTEXT_FULL);

	if (leader ? kind_of(leader) == CGROUP_OWNERS : !can_follow(&counter->event))
		return add_owner(counter, leader, why);

	err = add_follower(counter, leader, why);
	perf_counter_close_unfollowed();
	return err;
}

/* Put @counter on the cgroup that @fd is the directory of. On failure the caller closes it. */
int perf_counter_install_in_cgroup(struct perf_counter *counter, int fd,
				   struct perf_counter *leader, enum perf_counter_reason *why)
{
	struct cgroup *cgroup = cgroup_get_from_fd(fd);
	int err;

	if (cgroup == ERR_PTR(-ENOENT))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_CGROUP_REMOVED);
	if (IS_ERR(cgroup))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NOT_A_CGROUP);

	err = install(counter, cgroup, leader, why);
	cgroup_put(cgroup);
	return err;
}

void perf_counter_close_in_cgroup(struct perf_counter *counter)
{
	struct perf_counter_cgroup *counters = counter->cgroup;
	struct perf_counter *shared;
	bool was_added;

	guard(mutex)(&cgroups_mutex);
	shared = counter->lifetime.shared;
	was_added = root_of(counter);
	perf_counter_close(counter);

	if (shared) {
		perf_counter_unfollow(shared);
		perf_counter_close_unfollowed();
	} else if (was_added) {
		static_branch_slow_dec_deferred(&perf_counter_cgroup_slots);
	}
	put_counters(counters);
}
