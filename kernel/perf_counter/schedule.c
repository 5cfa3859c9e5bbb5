// SPDX-License-Identifier: GPL-2.0
/*
 * Which groups are on the PMU, when that is not simply all of them.
 *
 * Pinned groups choose first, the CPU's before the thread's. The rest queue, and
 * a queue is served until a group does not fit. So the cost of a plan follows
 * the number of slots, not of groups, and a large group cannot be starved.
 */
#include <linux/cpu.h>

#include "pmu.h"

static bool is_elsewhere(const struct perf_counter *leader, const struct perf_counter_cpu *cpu)
{
	return leader->desc->cpu >= 0 && leader->desc->cpu != cpu->id;
}

/* A group of software events has no need to queue. */
static bool takes_turns(struct perf_counter *leader)
{
	struct perf_counter *counter;

	if (!leader->desc->event.pinned)
		for_each_in_group(counter, leader)
			if (counter->slot_bit && counter->state != STATE_OFF)
				return true;
	return false;
}

/* Take all groups off their slots. They keep their order, ahead of the rest. */
void perf_counter_unplace(struct perf_counter_context *ctx, u64 now)
{
	while (!list_empty(&ctx->placed)) {
		struct perf_counter *leader =
			list_last_entry(&ctx->placed, struct perf_counter, queue_node);

		list_move(&leader->queue_node, takes_turns(leader) ? &ctx->waiting : &ctx->parked);
		perf_counter_deactivate(leader, now);
	}
}

/* Send the groups that have had their turn to the back of the queue. */
void perf_counter_end_turn(struct perf_counter_context *ctx, u64 now, bool chose_first)
{
	LIST_HEAD(waited);

	list_splice_init(&ctx->waiting, &waited);
	perf_counter_unplace(ctx, now);

	/* A group that did not fit even then must not hold up the others. */
	if (list_empty(&ctx->waiting) && chose_first)
		list_rotate_left(&waited);
	list_splice(&waited, &ctx->waiting);
	ctx->turn = now;
}

static void plan_parked(struct perf_counter_plan *plan, struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter *leader, *next;

	list_for_each_entry_safe(leader, next, &ctx->parked, queue_node) {
		if (is_elsewhere(leader, ctx->cpu))
			continue;

		if (takes_turns(leader))
			list_move_tail(&leader->queue_node, &ctx->waiting);
		else if (perf_counter_plan_group(plan, leader, false))
			list_move_tail(&leader->queue_node, &ctx->placed);
		else
			perf_counter_turn_off(leader, OFF_ERROR, now);
	}
}

static void plan_waiting(struct perf_counter_plan *plan, struct perf_counter_context *ctx)
{
	struct perf_counter *leader, *next;

	if (!ctx)
		return;

	list_for_each_entry_safe(leader, next, &ctx->waiting, queue_node) {
		if (is_elsewhere(leader, ctx->cpu))
			list_move_tail(&leader->queue_node, &ctx->parked);
		else if (perf_counter_plan_group(plan, leader, false))
			list_move_tail(&leader->queue_node, &ctx->placed);
		else
			break;
	}
}

static void carry_out(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter *leader;

	list_for_each_entry(leader, &ctx->placed, queue_node)
		perf_counter_activate(leader, now);

	ctx->beside = cpu->ctx.taken;
	ctx->planned_on = cpu->id;
	ctx->plan &= PLAN_BOUND;
	if (!list_empty(&ctx->waiting)) {
		ctx->plan |= PLAN_CROWDED;
		cpu->crowded = true;
	}
}

/* Share out the slots of @cpu afresh, as of the local_clock() reading @clock. */
void perf_counter_replan(struct perf_counter_cpu *cpu, u64 clock)
{
	u32 gate = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	struct perf_counter_context *ctx;
	struct perf_counter_plan plan;
	unsigned int slot;

	perf_counter_assert_entered();
	perf_counter_plan_init(&plan);
	for_each_loaded(ctx, cpu) {
		perf_counter_unplace(ctx, ctx->time + clock);
		plan_parked(&plan, ctx, ctx->time + clock);
	}
	plan_waiting(&plan, cpu->thread_first ? cpu->thread : cpu->wide);
	plan_waiting(&plan, cpu->thread_first ? cpu->wide : cpu->thread);

	for_each_slot(slot, plan.used)
		perf_counter_set_slot(plan.counters[slot], slot);

	cpu->crowded = false;
	for_each_loaded(ctx, cpu)
		carry_out(cpu, ctx, ctx->time + clock);
	if (cpu->crowded)
		perf_counter_start_tick(cpu);
	perf_counter_pmu_thaw(cpu, gate);
}

/* Begin the next turn, if anybody is waiting for one. */
void perf_counter_rotate(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	bool needed = false;
	u64 clock;
	u32 gate;

	for_each_loaded(ctx, cpu)
		needed |= !list_empty(&ctx->waiting);
	cpu->crowded = needed;
	if (!needed)
		return;

	gate = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	clock = local_clock();
	for_each_loaded(ctx, cpu)
		perf_counter_end_turn(ctx, ctx->time + clock, !!ctx->task == cpu->thread_first);
	cpu->thread_first = !cpu->thread_first;
	perf_counter_replan(cpu, clock);
	perf_counter_pmu_thaw(cpu, gate);
}

static void replan_here(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_replan(cpu, local_clock());
	perf_counter_leave(cpu);
}

/* Keep @nr slots from threads, general ones first. May sleep. */
void perf_counter_reserve(unsigned int nr)
{
	u32 left = perf_counter_pmu.slots;

	while (nr--)
		left &= ~BIT(__fls(left));
	WRITE_ONCE(perf_counter_reserved, perf_counter_pmu.slots & ~left);
	on_each_cpu(replan_here, NULL, true);
}
