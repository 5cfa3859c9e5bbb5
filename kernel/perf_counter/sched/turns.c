// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "hw/peer.h"
#include "hw/regs.h"
#include "sample/throttle.h"
#include "sched/assign.h"
#include "sched/turns.h"

static bool needs_slots(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *inst;

	for_each_in_group(inst, leader)
		if (inst->slot_bit && inst->state != STATE_OFF)
			return true;
	return false;
}

/* Must the group wait for its thread to move, or for the CPU to come back? */
static bool is_elsewhere(struct perf_counter_instance *leader, const struct perf_counter_cpu *cpu)
{
	if (leader->counter->cpu >= 0 && leader->counter->cpu != cpu->id)
		return true;
	if (unlikely(!cpu->usable))
		return needs_slots(leader);
	return perf_counter_pmu.nr_kinds > 1 && !perf_counter_counts_on(leader, cpu->kind);
}

/* A group of software events has no need to queue. */
static bool takes_turns(struct perf_counter_instance *leader)
{
	return !leader->counter->event.pinned && needs_slots(leader);
}

static struct list_head *place_to_wait(struct perf_counter_instance *leader)
{
	return takes_turns(leader) ? &leader->ctx->waiting[queue_of(leader)] : &leader->ctx->parked;
}

/* Take all groups off their slots. They keep their order, ahead of the rest. */
void perf_counter_unplace(struct perf_counter_context *ctx, u64 now)
{
	while (!list_empty(&ctx->placed)) {
		struct perf_counter_instance *leader =
			list_last_entry(&ctx->placed, struct perf_counter_instance, queue_node);

		list_move(&leader->queue_node, place_to_wait(leader));
		perf_counter_deactivate(leader, now);
	}
}

/* End the turn of the groups that are on any of @slots, and of no others. */
void perf_counter_evict(struct perf_counter_context *ctx, u32 slots, u64 now)
{
	struct perf_counter_instance *leader, *next;

	list_for_each_entry_safe(leader, next, &ctx->placed, queue_node) {
		if (!(leader->slots & slots))
			continue;

		list_move_tail(&leader->queue_node, place_to_wait(leader));
		perf_counter_deactivate(leader, now);
		ctx->reassign |= REASSIGN_STALE;
	}
}

/* The group that has waited longest in the best queue, or NULL if none waits */
struct perf_counter_instance *perf_counter_next_in_line(struct perf_counter_context *ctx)
{
	enum perf_counter_queue queue = list_empty(&ctx->waiting[QUEUE_PRIVILEGED]) ?
					QUEUE_ORDINARY : QUEUE_PRIVILEGED;

	return list_first_entry_or_null(&ctx->waiting[queue], struct perf_counter_instance,
					queue_node);
}

/* Send the groups that have had their turn to the back of their queue. */
void perf_counter_end_turn(struct perf_counter_context *ctx, u64 now, bool chose_first)
{
	struct list_head waited[NR_QUEUES];
	enum perf_counter_queue queue;

	for (queue = 0; queue < NR_QUEUES; queue++) {
		INIT_LIST_HEAD(&waited[queue]);
		list_splice_init(&ctx->waiting[queue], &waited[queue]);
	}
	perf_counter_unplace(ctx, now);

	for (queue = 0; queue < NR_QUEUES; queue++) {
		/* A group that did not fit even then must not hold up the others. */
		if (list_empty(&ctx->waiting[queue]) && chose_first)
			list_rotate_left(&waited[queue]);
		list_splice(&waited[queue], &ctx->waiting[queue]);
	}
	ctx->turn = now;
}

/* One sharing out of a CPU's slots */
struct round {
	struct perf_counter_assignment assignment;
	struct perf_counter_cpu *cpu;
	u64 clock;
	bool may_displace;		/* the peer */
};

static bool fits_taking(struct round *round, struct perf_counter_instance *leader, u32 yielded)
{
	round->assignment.yielded = yielded;
	return perf_counter_assign_group(&round->assignment, leader, false);
}

/* Find slots for a group: free ones, or else those of the peer that it has a right to. */
static bool fits(struct round *round, struct perf_counter_instance *leader)
{
	enum perf_counter_rank rank = rank_of(leader);
	struct perf_counter_cpu *cpu = round->cpu;
	u32 worse, no_better;

	if (unlikely(!cpu->joined) && needs_slots(leader))
		perf_counter_join_peer(cpu);

	round->assignment.peers = perf_counter_peer_slots(cpu);
	if (fits_taking(round, leader, 0))
		return true;
	if (!round->may_displace)
		return false;

	worse = round->assignment.peers & ~cpu->peer.slots[rank];
	if (worse && fits_taking(round, leader, worse))
		return true;

	no_better = round->assignment.peers & ~perf_counter_peer_above(cpu, rank);
	if (no_better == worse || !perf_counter_rank_takes_turns(rank))
		return false;
	cpu->lost_tie = perf_counter_peer_wins_tie(cpu);
	return !cpu->lost_tie && fits_taking(round, leader, no_better);
}

static void assign_parked(struct round *round, struct perf_counter_context *ctx,
			  enum perf_counter_queue queue)
{
	struct perf_counter_instance *leader, *next;

	list_for_each_entry_safe(leader, next, &ctx->parked, queue_node) {
		if (queue_of(leader) != queue || is_elsewhere(leader, round->cpu))
			continue;

		if (takes_turns(leader))
			list_move_tail(&leader->queue_node, &ctx->waiting[queue]);
		else if (fits(round, leader))
			list_move_tail(&leader->queue_node, &ctx->placed);
		else
			perf_counter_turn_off(leader, OFF_ERROR, ctx->time + round->clock);
	}
}

static void assign_waiting(struct round *round, struct perf_counter_context *ctx,
			   enum perf_counter_queue queue)
{
	struct perf_counter_instance *leader, *next;

	if (!ctx)
		return;

	list_for_each_entry_safe(leader, next, &ctx->waiting[queue], queue_node) {
		if (is_elsewhere(leader, round->cpu))
			list_move_tail(&leader->queue_node, &ctx->parked);
		else if (fits(round, leader))
			list_move_tail(&leader->queue_node, &ctx->placed);
		else
			break;
	}
}

static void assign_all(struct round *round)
{
	struct perf_counter_cpu *cpu = round->cpu;
	struct perf_counter_context *ctx;
	enum perf_counter_queue queue;

	perf_counter_assign_init(&round->assignment, cpu->kind, cpu->slots);
	cpu->lost_tie = false;
	for_each_loaded(ctx, cpu)
		perf_counter_unplace(ctx, ctx->time + round->clock);

	for (queue = 0; queue < NR_QUEUES; queue++) {
		for_each_loaded(ctx, cpu)
			assign_parked(round, ctx, queue);
		assign_waiting(round, cpu->thread_first ? cpu->task_ctx : cpu->cpu_ctx, queue);
		assign_waiting(round, cpu->thread_first ? cpu->cpu_ctx : cpu->task_ctx, queue);
	}
}

static void start_placed(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter_instance *leader;

	ctx->kind = cpu->kind;
	list_for_each_entry(leader, &ctx->placed, queue_node)
		perf_counter_activate(leader, now);

	ctx->beside = cpu->ctx.taken | cpu->off_limits;
	ctx->assigned_on = cpu->id;
	ctx->reassign &= REASSIGN_BOUND;
	if (unlikely(!cpu->usable))
		ctx->reassign |= REASSIGN_STALE;
	if (perf_counter_next_in_line(ctx)) {
		ctx->reassign |= REASSIGN_CROWDED;
		cpu->crowded = true;
	}
}

/* Share out the slots of @cpu afresh, as of the perf_counter_clock() reading @clock. */
void perf_counter_reassign(struct perf_counter_cpu *cpu, u64 clock)
{
	struct round round = { .cpu = cpu, .clock = clock, .may_displace = true };
	u32 runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	struct perf_counter_context *ctx;
	unsigned int slot;

	perf_counter_assert_entered();
	assign_all(&round);
	if ((round.assignment.used & perf_counter_peer_slots(cpu)) &&
	    !perf_counter_displace_peer(cpu, round.assignment.used)) {
		round.may_displace = false;
		assign_all(&round);
	}

	for_each_slot(slot, round.assignment.used)
		perf_counter_set_slot(round.assignment.instances[slot], slot);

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
		if (perf_counter_next_in_line(ctx))
			needed = true;
	cpu->crowded = needed;
	if (!needed)
		return;

	runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	clock = perf_counter_clock();

	/* After the peer's turn, those that were next still are. */
	if (!cpu->lost_tie) {
		for_each_loaded(ctx, cpu)
			perf_counter_end_turn(ctx, ctx->time + clock,
					      !!ctx->task == cpu->thread_first);
		cpu->thread_first = !cpu->thread_first;
	}
	perf_counter_reassign(cpu, clock);
	perf_counter_pmu_thaw(cpu, runnable);
}

static void reassign_here(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_set_limits(cpu);
	perf_counter_reassign(cpu, perf_counter_clock());
	perf_counter_leave(cpu);
}

static void reassign_work(struct irq_work *work)
{
	reassign_here(NULL);
}

/* Keep @nr slots from threads, general ones first. May sleep. */
void perf_counter_reserve(unsigned int nr)
{
	WRITE_ONCE(perf_counter_nr_reserved, nr);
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
	cpu->reassign_work = IRQ_WORK_INIT_HARD(reassign_work);
	cpu->tick_work = IRQ_WORK_INIT_HARD(start_tick_work);
	perf_counter_init_timer(&cpu->tick, turn_timer, HRTIMER_MODE_REL_PINNED_HARD);
}
