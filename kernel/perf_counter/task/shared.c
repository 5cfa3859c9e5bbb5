// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "core/refuse.h"
#include "task/close.h"
#include "task/cpu_copies.h"
#include "task/open.h"
#include "task/shared.h"

/* The counters of a group, leader first */
struct members {
	unsigned int nr;
	struct perf_counter *at[PERF_COUNTER_MAX_MEMBERS];
};

struct perf_counter_shared {
	struct list_head node;
	unsigned int followers;		/* counters */
	struct members members;
	struct perf_counter_context root;
};

static LIST_HEAD(shared_groups);

/* All of the event of @counter that bears on its count */
static void describe(const struct perf_counter *counter, struct perf_counter_hw_event *event)
{
	memset(event, 0, sizeof(*event));
	event->config = counter->event.config;
	event->exclude_user = counter->event.exclude_user;
	event->exclude_kernel = counter->event.exclude_kernel;
	event->exclude_irq = counter->event.exclude_irq;
	event->exclude_guest = counter->event.exclude_guest;
	event->exclude_host = counter->event.exclude_host;
	event->core_type = counter->event.core_type;
}

static struct perf_counter *find_member(const struct perf_counter_shared *group,
					const struct perf_counter *counter)
{
	struct perf_counter_hw_event event;

	describe(counter, &event);
	for (unsigned int i = 0; i < group->members.nr; i++)
		if (!memcmp(&group->members.at[i]->event, &event, sizeof(event)))
			return group->members.at[i];
	return NULL;
}

/* What can keep a group from running: the need for slots, and for a kind of core. */
static unsigned int needs_of(const struct members *members)
{
	unsigned int needs = 0;

	for (unsigned int i = 0; i < members->nr; i++)
		if (members->at[i]->original.source == SOURCE_PMU)
			needs |= BIT(PERF_COUNTER_CORE_ANY) | BIT(members->at[i]->event.core_type);
	return needs;
}

/* More events do no harm, so a group that is opened member by member can stay with one. */
static bool serves(const struct perf_counter_shared *group, const struct members *wish)
{
	int cpu = group->members.at[0]->cpu;

	if (cpu >= 0 && cpu != wish->at[0]->cpu)
		return false;
	for (unsigned int i = 0; i < wish->nr; i++)
		if (!find_member(group, wish->at[i]))
			return false;
	return needs_of(&group->members) == needs_of(wish);
}

static int add_member(struct perf_counter_shared *group, const struct perf_counter *like,
		      enum perf_counter_reason *why)
{
	struct perf_counter_hw_event event;
	struct perf_counter *counter;
	int err;

	describe(like, &event);
	counter = perf_counter_alloc_hidden(&event, like->cpu);
	if (!counter)
		return -ENOMEM;

	err = perf_counter_prepare(counter, false, why);
	if (err) {
		perf_counter_put(counter);
		return err;
	}

	err = perf_counter_prepare_cpu_copies(counter, &group->root, group->members.at[0], why);
	if (err) {
		perf_counter_close(counter);
		return err;
	}

	guard(mutex)(&group->root.mutex);
	perf_counter_add_cpu_copies(counter, &group->root, group->members.at[0], false);
	group->members.at[group->members.nr++] = counter;
	return 0;
}

static struct perf_counter_shared *group_with(const struct perf_counter *shared)
{
	return container_of(root_of(shared), struct perf_counter_shared, root);
}

/* The leader of the shared group that loses its last follower to @wish, or NULL. */
static struct perf_counter *left_behind(const struct members *wish)
{
	struct perf_counter *shared = wish->at[0]->lifetime.shared;

	if (!shared || group_with(shared)->followers != wish->nr - 1)
		return NULL;
	return group_with(shared)->members.at[0];
}

/* It starts with its first follower, so a failure disturbs nobody. */
static struct perf_counter_shared *make_group(const struct members *wish,
					      enum perf_counter_reason *why)
{
	struct perf_counter_shared *group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	int err = 0;

	if (!group)
		return ERR_PTR(-ENOMEM);

	perf_counter_ctx_init_root(&group->root);
	list_add_tail(&group->node, &shared_groups);
	for (unsigned int i = 0; i < wish->nr && !err; i++)
		if (!find_member(group, wish->at[i]))
			err = add_member(group, wish->at[i], why);

	if (!err && !READ_ONCE(perf_counter_overcommit) && needs_of(&group->members) &&
	    perf_counter_needs_turns(group->members.at[0], left_behind(wish)))
		err = perf_counter_refuse(why, PERF_COUNTER_REASON_OVERCOMMIT);
	return err ? ERR_PTR(err) : group;
}

/*
 * Find or make one that @counter can follow, along with the group of @leader if that
 * is not NULL. Whatever this returns, perf_counter_close_unfollowed() must come next.
 */
struct perf_counter_shared *perf_counter_get_shared(struct perf_counter *counter,
						    struct perf_counter *leader,
						    enum perf_counter_reason *why)
{
	struct perf_counter_instance *member;
	struct perf_counter_shared *group;
	struct members wish = { };

	if (leader)
		for_each_in_group(member, &leader->original)
			wish.at[wish.nr++] = member->counter;
	wish.at[wish.nr++] = counter;

	list_for_each_entry(group, &shared_groups, node)
		if (serves(group, &wish))
			return group;
	return make_group(&wish, why);
}

/* Could @group do all that the group of @shared does? The two need not both have slots then. */
bool perf_counter_can_replace(const struct perf_counter_shared *group,
			      const struct perf_counter *shared)
{
	return group_with(shared) != group && serves(group, &group_with(shared)->members);
}

/* The same for any other shared group. */
bool perf_counter_can_replace_any(const struct perf_counter_shared *group)
{
	struct perf_counter_shared *other;

	list_for_each_entry(other, &shared_groups, node)
		if (perf_counter_can_replace(group, other->members.at[0]))
			return true;
	return false;
}

/* A counter that has followed @shared no longer does, or is about to stop. */
void perf_counter_unfollow(struct perf_counter *shared)
{
	group_with(shared)->followers--;
}

/* The copies of @counter change over when their group is next worked out again. */
void perf_counter_follow(struct perf_counter *counter, struct perf_counter_shared *group)
{
	if (counter->lifetime.shared)
		perf_counter_unfollow(counter->lifetime.shared);
	counter->lifetime.shared = find_member(group, counter);
	group->followers++;
}

void perf_counter_close_unfollowed(void)
{
	struct perf_counter_shared *group, *next;

	list_for_each_entry_safe(group, next, &shared_groups, node) {
		if (group->followers)
			continue;

		while (group->members.nr)
			perf_counter_close(group->members.at[--group->members.nr]);
		list_del(&group->node);
		kfree(group);
	}
}
