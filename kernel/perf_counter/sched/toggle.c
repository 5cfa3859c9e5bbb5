// SPDX-License-Identifier: GPL-2.0
#include "hw/regs.h"
#include "sample/period.h"
#include "sched/dormant.h"
#include "sched/toggle.h"
#include "sched/turns.h"
#include "sched/visit.h"

typedef bool (*is_forced_fn)(const struct perf_counter *counter);

static inline void enable(struct perf_counter_instance *inst, void *unused)
{
	perf_counter_toggle(inst, true, ENABLE_CLEARS);
}

static inline void disable(struct perf_counter_instance *inst, void *unused)
{
	perf_counter_toggle(inst, false, DISABLE_SETS);
}

/* Do to the instance of @counter in the group of @leader what was last done to @counter. */
static inline void follow_toggle(struct perf_counter_instance *leader, void *counter)
{
	struct perf_counter_instance *inst = perf_counter_find_member(leader, counter);

	if (inst && inst->counter->sched.toggled_on)
		enable(inst, NULL);
	else if (inst)
		disable(inst, NULL);
}

/* Dormant copies learn of it when they wake. */
static void toggle_inherited(struct perf_counter *counter, bool on)
{
	struct perf_counter *leader;

	guard(mutex)(&root_of(counter)->mutex);
	leader = leader_of(counter);
	if (on)
		counter->sched.exited_in_error = false;
	/* After a wrap, one that had slept through it could seem to be up to date. */
	if (unlikely(counter->sched.toggles == U32_MAX))
		perf_counter_wake_copies(leader);

	perf_counter_lock_dormant(leader);
	counter->sched.toggles++;
	counter->sched.toggled_on = on;
	perf_counter_unlock_dormant(leader);

	perf_counter_call(&leader->original, follow_toggle, counter);
	if (!list_empty(&leader->sched.copies))
		perf_counter_visit_copies(leader, follow_toggle, counter);
}

/* A shared group that nobody may need again must not keep its slots from perf_events. */
static void disable_in_cgroup(struct perf_counter_instance *inst, void *unused)
{
	u64 now = perf_counter_now(inst->ctx);

	perf_counter_turn_off(inst, DISABLE_SETS, now);
	if (inst->source == SOURCE_SHARED)
		perf_counter_stop_unfollowed(cpu_with(inst->ctx), now);
	perf_counter_resched(inst->ctx, now);
}

static noinline void toggle_with_copies(struct perf_counter *counter, bool on)
{
	if (counter->cgroup)
		__perf_counter_apply(counter, on ? enable : disable_in_cgroup, NULL);
	else
		toggle_inherited(counter, on);
}

void perf_counter_set_enabled(struct perf_counter *counter, bool on)
{
	if (unlikely(counter->has_copies))
		toggle_with_copies(counter, on);
	else if (on)
		perf_counter_apply(counter, enable, NULL);
	else
		perf_counter_apply(counter, disable, NULL);
}

static void refresh(struct perf_counter_instance *inst, void *info)
{
	struct perf_counter *counter = inst->counter;
	int *overflows = info;

	if (!perf_counter_allow(counter, *overflows)) {
		*overflows = -EINVAL;
		return;
	}

	if (*overflows && counter->event.restart_period)
		perf_counter_begin_period(inst, counter->event.restart_period);
	enable(inst, NULL);
}

/* Allow @overflows more, and enable @counter, which samples and is not inherited. */
int perf_counter_refresh(struct perf_counter *counter, int overflows)
{
	perf_counter_apply(counter, refresh, &overflows);
	return min(overflows, 0);
}

static void enable_group(struct perf_counter_instance *leader, u64 now, is_forced_fn is_forced)
{
	struct perf_counter_instance *member;
	u8 reasons = 0;

	for_each_in_group(member, leader) {
		if (unlikely(member->sched.off & OFF_BY_OPENER) && is_forced(member->counter))
			continue;
		reasons |= member->sched.off;
		member->sched.off &= ~ENABLE_CLEARS;
	}
	if (reasons & (OFF_DISABLED | OFF_ERROR))
		perf_counter_restart_group(leader, now);
}

/* A leader stays on for the sake of a member that the thread may not turn off. */
static void disable_group(struct perf_counter_instance *leader, u64 now, is_forced_fn is_forced)
{
	struct perf_counter_instance *member;
	bool forced = false;

	for_each_in_group(member, leader)
		forced |= is_forced(member->counter);

	for (member = forced ? leader->sched.next : leader; member; member = member->sched.next)
		if (!forced || !is_forced(member->counter))
			perf_counter_turn_off(member, OFF_DISABLED, now);
}

/* Turn all counters on the current thread on or off at one instant, but for those @is_forced. */
void perf_counter_toggle_thread(bool on, is_forced_fn is_forced)
{
	struct perf_counter_instance *leader;
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;
	u32 runnable;
	u64 now;

	guard(irq)();
	ctx = current->perf_counter_ctx;
	if (!ctx)
		return;

	cpu = perf_counter_enter();
	runnable = perf_counter_pmu_freeze(cpu, on ? ~cpu->hw.loaded : ctx->sched.slots);
	now = perf_counter_now(ctx);

	/* Groups will queue again in this order, and regions may be shorter than a turn. */
	leader = unlikely(ctx->sched.reassign) ? perf_counter_next_in_line(ctx) : NULL;
	if (leader)
		list_rotate_to_front(&leader->sched.group_node, &ctx->sched.groups);

	for_each_group(leader, ctx) {
		if (on)
			enable_group(leader, now, is_forced);
		else
			disable_group(leader, now, is_forced);
	}
	perf_counter_resched(ctx, now);
	perf_counter_pmu_thaw(cpu, runnable);
	perf_counter_leave(cpu);
}

/* The thread of @ctx has a new program. Start the instances that have waited for that. */
void perf_counter_enable_on_exec(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *leader, *member;
	u64 now = perf_counter_now(ctx);

	for_each_group(leader, ctx) {
		for_each_in_group(member, leader) {
			if (member->sched.enable_on_exec)
				perf_counter_turn_on(member, DISABLE_SETS, now);
			member->sched.enable_on_exec = false;
		}
	}
	perf_counter_resched(ctx, now);
}
