// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "hw/regs.h"
#include "sample/throttle.h"
#include "sched/assign.h"
#include "sched/turns.h"

static bool is_elsewhere(const struct perf_counter_instance *leader,
			 const struct perf_counter_cpu *cpu)
{
	return leader->counter->cpu >= 0 && leader->counter->cpu != cpu->id;
}

/* A group of software events has no need to queue. */
static bool takes_turns(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *inst;

	if (!leader->counter->event.pinned)
		for_each_in_group(inst, leader)
			if (inst->slot_bit && inst->state != STATE_OFF)
				return true;
	return false;
}

/* Take all groups off their slots. They keep their order, ahead of the rest. */
void perf_counter_unplace(struct perf_counter_context *ctx, u64 now)
{
	while (!list_empty(&ctx->placed)) {
		struct perf_counter_instance *leader =
			list_last_entry(&ctx->placed, struct perf_counter_instance, queue_node);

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

static void assign_parked(struct perf_counter_assignment *assignment,
			  struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter_instance *leader, *next;

	list_for_each_entry_safe(leader, next, &ctx->parked, queue_node) {
		if (is_elsewhere(leader, ctx->cpu))
			continue;

		if (takes_turns(leader))
			list_move_tail(&leader->queue_node, &ctx->waiting);
		else if (perf_counter_assign_group(assignment, leader, false))
			list_move_tail(&leader->queue_node, &ctx->placed);
		else
			perf_counter_turn_off(leader, OFF_ERROR, now);
	}
}

static void assign_waiting(struct perf_counter_assignment *assignment,
			   struct perf_counter_context *ctx)
{
	struct perf_counter_instance *leader, *next;

	if (!ctx)
		return;

	list_for_each_entry_safe(leader, next, &ctx->waiting, queue_node) {
		if (is_elsewhere(leader, ctx->cpu))
			list_move_tail(&leader->queue_node, &ctx->parked);
		else if (perf_counter_assign_group(assignment, leader, false))
			list_move_tail(&leader->queue_node, &ctx->placed);
		else
			break;
	}
}

static void start_placed(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter_instance *leader;

	list_for_each_entry(leader, &ctx->placed, queue_node)
		perf_counter_activate(leader, now);

	ctx->beside = cpu->ctx.taken;
	ctx->assigned_on = cpu->id;
	ctx->reassign &= REASSIGN_BOUND;
	if (!list_empty(&ctx->waiting)) {
		ctx->reassign |= REASSIGN_CROWDED;
		cpu->crowded = true;
	}
}

/* Share out the slots of @cpu afresh, as of the local_clock() reading @clock. */
void perf_counter_reassign(struct perf_counter_cpu *cpu, u64 clock)
{
	u32 runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	struct perf_counter_context *ctx;
	struct perf_counter_assignment assignment;
	unsigned int slot;

	perf_counter_assert_entered();
	perf_counter_assign_init(&assignment);
	for_each_loaded(ctx, cpu) {
		perf_counter_unplace(ctx, ctx->time + clock);
		assign_parked(&assignment, ctx, ctx->time + clock);
	}
	assign_waiting(&assignment, cpu->thread_first ? cpu->task_ctx : cpu->cpu_ctx);
	assign_waiting(&assignment, cpu->thread_first ? cpu->cpu_ctx : cpu->task_ctx);

	for_each_slot(slot, assignment.used)
		perf_counter_set_slot(assignment.instances[slot], slot);

	cpu->crowded = false;
	for_each_loaded(ctx, cpu)
		start_placed(cpu, ctx, ctx->time + clock);
	if (cpu->crowded)
		perf_counter_start_tick(cpu);
	perf_counter_pmu_thaw(cpu, runnable);
}

/* Begin the next turn, if anybody is waiting for one. */
static void rotate(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	bool needed = false;
	u64 clock;
	u32 runnable;

	for_each_loaded(ctx, cpu)
		needed |= !list_empty(&ctx->waiting);
	cpu->crowded = needed;
	if (!needed)
		return;

	runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	clock = local_clock();
	for_each_loaded(ctx, cpu)
		perf_counter_end_turn(ctx, ctx->time + clock, !!ctx->task == cpu->thread_first);
	cpu->thread_first = !cpu->thread_first;
	perf_counter_reassign(cpu, clock);
	perf_counter_pmu_thaw(cpu, runnable);
}

static void reassign_here(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_reassign(cpu, local_clock());
	perf_counter_leave(cpu);
}

/* Keep @nr slots from threads, general ones first. May sleep. */
void perf_counter_reserve(unsigned int nr)
{
	u32 left = perf_counter_pmu.slots;

	while (nr--)
		left &= ~BIT(__fls(left));
	WRITE_ONCE(perf_counter_reserved, perf_counter_pmu.slots & ~left);
	on_each_cpu(reassign_here, NULL, true);
}

void perf_counter_start_tick(struct perf_counter_cpu *cpu)
{
	if (cpu->ticking)
		return;

	cpu->ticking = true;
	hrtimer_start(&cpu->tick, TICK_NSEC, HRTIMER_MODE_REL_PINNED_HARD);
}

static void start_tick_work(struct irq_work *work)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_start_tick(cpu);
	perf_counter_leave(cpu);
}

/* The next tick is timed from the end of this one, however long that takes. */
static enum hrtimer_restart turn_timer(struct hrtimer *timer)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	/* Hotplug moves even pinned timers. */
	if (timer == &cpu->tick) {
		cpu->ticking = false;
		perf_counter_unthrottle(cpu);
		rotate(cpu);
	}
	perf_counter_leave(cpu);
	return HRTIMER_NORESTART;
}

void __init perf_counter_init_tick(struct perf_counter_cpu *cpu)
{
	cpu->tick_work = IRQ_WORK_INIT_HARD(start_tick_work);
	perf_counter_init_timer(&cpu->tick, turn_timer, HRTIMER_MODE_REL_PINNED_HARD);
}
