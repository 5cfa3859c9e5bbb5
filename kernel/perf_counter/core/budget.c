// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/budget.h"

/* A user stays until another comes, so that opening again is cheap and clears no debt. */
static LIST_HEAD(users);
static DEFINE_MUTEX(users_mutex);

static void free_idle_users(void)
{
	struct perf_counter_user *user, *next;

	list_for_each_entry_safe(user, next, &users, node) {
		if (atomic_read_acquire(&user->counters))
			continue;
		list_del(&user->node);
		free_percpu(user->budgets);
		kfree(user);
	}
}

static struct perf_counter_user *add_user(kuid_t uid, bool privileged)
{
	struct perf_counter_user *user __free(kfree) = kzalloc(sizeof(*user), GFP_KERNEL);

	if (!user)
		return NULL;
	user->budgets = alloc_percpu(struct perf_counter_budget);
	if (!user->budgets)
		return NULL;

	user->uid = uid;
	user->privileged = privileged;
	atomic_set(&user->counters, 1);
	list_add(&user->node, &users);
	return_ptr(user);
}

/* Returns NULL if there is no memory. */
struct perf_counter_user *perf_counter_get_user(kuid_t uid, bool privileged)
{
	struct perf_counter_user *user;

	guard(mutex)(&users_mutex);
	list_for_each_entry(user, &users, node) {
		if (uid_eq(user->uid, uid) && user->privileged == privileged) {
			atomic_inc(&user->counters);
			return user;
		}
	}
	free_idle_users();
	return add_user(uid, privileged);
}
