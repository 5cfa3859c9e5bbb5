// SPDX-License-Identifier: GPL-2.0
/*
 * The prctl, by which a thread turns all counters that are on it off and on.
 */
#include "abi/access.h"
#include "hw/regs.h"
#include "sched/turns.h"

static __always_inline void enable_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *member;
	u8 reasons = 0;

	for_each_in_group(member, leader) {
		if (unlikely(member->off & OFF_BY_OPENER) &&
		    perf_counter_is_imposed(member->counter))
			continue;
		reasons |= member->off;
		member->off &= ~(OFF_DISABLED | OFF_BY_OPENER | OFF_ERROR);
	}
	if (reasons & (OFF_DISABLED | OFF_ERROR)) {
		perf_counter_stop_group(leader, now);
		perf_counter_start_group(leader, now);
	}
}

/* A leader stays on for the sake of a member that the thread may not turn off. */
static __always_inline void disable_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *member;
	bool imposed = false;

	for_each_in_group(member, leader)
		imposed |= perf_counter_is_imposed(member->counter);

	for (member = imposed ? leader->next : leader; member; member = member->next)
		if (!imposed || !perf_counter_is_imposed(member->counter))
			perf_counter_turn_off(member, OFF_DISABLED, now);
}

void __perf_counter_prctl(bool enable)
{
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;
	struct perf_counter_instance *leader;
	u32 runnable;
	u64 now;

	guard(irq)();
	ctx = current->perf_counter_ctx;
	if (!ctx)
		return;

	cpu = perf_counter_enter();
	runnable = perf_counter_pmu_freeze(cpu, enable ? ~cpu->loaded : ctx->slots);
	now = perf_counter_now(ctx);

	/* Groups will queue again in this order, and regions may be shorter than a turn. */
	leader = unlikely(ctx->reassign) ? perf_counter_next_in_line(ctx) : NULL;
	if (leader)
		list_rotate_to_front(&leader->group_node, &ctx->groups);

	for_each_group(leader, ctx) {
		if (enable)
			enable_group(leader, now);
		else
			disable_group(leader, now);
	}
	perf_counter_resched(ctx, now);
	perf_counter_pmu_thaw(cpu, runnable);
	perf_counter_leave(cpu);
}
