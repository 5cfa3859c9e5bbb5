// SPDX-License-Identifier: GPL-2.0
#include "hw/clock.h"
#include "sched/dormant.h"
#include "sched/group.h"

/* Add the values of a group that is off the CPU to its counters' sums, @sign times. */
static void add_to_sums(struct perf_counter_instance *leader, s64 sign)
{
	u64 now = leader->ctx->sched.time;
	struct perf_counter_instance *copy;

	lockdep_assert_held(&leader->counter->sched.dormant_lock);
	for_each_in_group(copy, leader) {
		struct perf_counter_totals *sum = &copy->counter->sched.asleep;

		sum->count += sign * perf_counter_peek(copy, now);
		sum->enabled += sign * perf_counter_time_enabled(copy, now);
		sum->running += sign * perf_counter_time_running(copy, now);
	}
}

/* A sum cannot show an error, the samples that a thread is owed, or a clock that goes on. */
static void try_to_sleep(struct perf_counter_instance *leader)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter *counter = leader->counter;
	struct perf_counter_instance *copy;

	if (ctx->sched.cpu || ctx->sample.overdue || (leader->sched.off & (OFF_ERROR | OFF_GONE)))
		return;
	for_each_in_group(copy, leader)
		if (copy->counts_waits)
			return;

	raw_spin_lock(&counter->sched.dormant_lock);
	add_to_sums(leader, 1);
	for_each_in_group(copy, leader)
		copy->sched.toggles = copy->counter->sched.toggles;
	list_move(&leader->sched.copy_node, &counter->sched.dormant);
	leader->sched.dormant = true;
	ctx->sched.has_dormant = true;
	raw_spin_unlock(&counter->sched.dormant_lock);
}

static void wake(struct perf_counter_instance *leader, void *unused)
{
	struct perf_counter *counter = leader->counter;
	u64 now = leader->ctx->sched.time;
	struct perf_counter_instance *copy;
	u32 toggled = 0, on = 0;

	perf_counter_assert_owner(leader->ctx);
	if (!leader->sched.dormant || WARN_ON_ONCE(leader->ctx->sched.cpu))
		return;

	scoped_guard(raw_spinlock, &counter->sched.dormant_lock) {
		add_to_sums(leader, -1);
		for_each_in_group(copy, leader) {
			if (copy->sched.toggles != copy->counter->sched.toggles)
				toggled |= BIT(copy->sched.position);
			if (copy->counter->sched.toggled_on)
				on |= BIT(copy->sched.position);
		}
		list_move(&leader->sched.copy_node, &counter->sched.woken);
	}
	leader->sched.dormant = false;

	for_each_in_group(copy, leader) {
		if (toggled & on & BIT(copy->sched.position))
			perf_counter_turn_on(copy, DISABLE_SETS, now);
		else if (toggled & BIT(copy->sched.position))
			perf_counter_turn_off(copy, DISABLE_SETS, now);
	}
}

void perf_counter_wake_context(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *leader;

	ctx->sched.has_dormant = false;
	for_each_group(leader, ctx)
		wake(leader, NULL);
}

struct visit {
	perf_counter_fn fn;
	void *arg;
};

static void visit_group(struct perf_counter_instance *leader, void *info)
{
	const struct visit *visit = info;

	visit->fn(leader, visit->arg);
	try_to_sleep(leader);
}

/* Call @fn on the leader of each group of copies that was awake at the last unlock. */
void perf_counter_visit_copies(struct perf_counter *leader, perf_counter_fn fn, void *arg)
{
	struct perf_counter_instance *copy, *next;
	struct visit visit = { fn, arg };

	perf_counter_assert_root_held(leader);
	list_for_each_entry_safe(copy, next, &leader->sched.copies, sched.copy_node) {
		perf_counter_call(copy, visit_group, &visit);
		cond_resched();
	}
}

/* Put every copy back on the list of copies, for a change that cannot wait. */
void perf_counter_wake_copies(struct perf_counter *leader)
{
	struct perf_counter_instance *copy;

	for (;;) {
		perf_counter_lock_dormant(leader);
		copy = list_first_entry_or_null(&leader->sched.dormant, typeof(*copy),
						sched.copy_node);
		perf_counter_unlock_dormant(leader);
		if (!copy)
			return;
		perf_counter_call(copy, wake, NULL);
		cond_resched();
	}
}
