// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>

#include "hw/share.h"
#include "hw/regs.h"
#include "sample/throttle.h"
#include "sched/assign.h"
#include "sched/turns.h"

static bool needs_slots(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *inst;

	for_each_in_group(inst, leader)
		if (inst->sched.slot_bit && inst->sched.state != STATE_OFF)
			return true;
	return false;
}

/* Must the group wait for its thread to move, or for the CPU to come back? */
static bool is_elsewhere(struct perf_counter_instance *leader, const struct perf_counter_cpu *cpu)
{
	if (leader->counter->cpu >= 0 && leader->counter->cpu != cpu->id)
		return true;
	if (unlikely(!cpu->hw.usable))
		return needs_slots(leader);
	return perf_counter_pmu.nr_cpu_types > 1 &&
	       !perf_counter_counts_on(leader, cpu->hw.cpu_type);
}

/* A group of software events has no need to queue. */
static bool takes_turns(struct perf_counter_instance *leader)
{
	return !leader->counter->event.pinned && needs_slots(leader);
}

static struct list_head *place_to_wait(struct perf_counter_instance *leader)
{
	return takes_turns(leader) ? &leader->ctx->sched.waiting[queue_of(leader)] :
				     &leader->ctx->sched.parked;
}

/* Take all groups off their slots. They keep their order, ahead of the rest. */
void perf_counter_unplace(struct perf_counter_context *ctx, u64 now)
{
	while (!list_empty(&ctx->sched.placed)) {
		struct perf_counter_instance *leader =
			list_last_entry(&ctx->sched.placed, struct perf_counter_instance,
					sched.queue_node);

		list_move(&leader->sched.queue_node, place_to_wait(leader));
		perf_counter_deactivate(leader, now);
	}
}

/* End the turn of the groups that are on any of @slots, and of no others. */
void perf_counter_evict(struct perf_counter_context *ctx, u32 slots, u64 now)
{
	struct perf_counter_instance *leader, *next;

	list_for_each_entry_safe(leader, next, &ctx->sched.placed, sched.queue_node) {
		if (!(leader->sched.slots & slots))
			continue;

		list_move_tail(&leader->sched.queue_node, place_to_wait(leader));
		perf_counter_deactivate(leader, now);
		ctx->sched.reassign |= REASSIGN_STALE;
	}
}

/* The group that has waited longest in the best queue, or NULL if none waits */
struct perf_counter_instance *perf_counter_next_in_line(struct perf_counter_context *ctx)
{
	enum perf_counter_queue queue = list_empty(&ctx->sched.waiting[QUEUE_PRIVILEGED]) ?
					QUEUE_ORDINARY : QUEUE_PRIVILEGED;

	return list_first_entry_or_null(&ctx->sched.waiting[queue], struct perf_counter_instance,
					sched.queue_node);
}

/* Send the groups that have had their turn to the back of their queue. */
void perf_counter_end_turn(struct perf_counter_context *ctx, u64 now, bool chose_first)
{
	struct list_head waited[NR_QUEUES];
	enum perf_counter_queue queue;

	for (queue = 0; queue < NR_QUEUES; queue++) {
		INIT_LIST_HEAD(&waited[queue]);
		list_splice_init(&ctx->sched.waiting[queue], &waited[queue]);
	}
	perf_counter_unplace(ctx, now);

	for (queue = 0; queue < NR_QUEUES; queue++) {
		/* A group that did not fit even then must not hold up the others. */
		if (list_empty(&ctx->sched.waiting[queue]) && chose_first)
			list_rotate_left(&waited[queue]);
		list_splice(&waited[queue], &ctx->sched.waiting[queue]);
	}
	ctx->sched.turn = now;
}

/* One sharing out of a CPU's slots */
struct round {
	struct perf_counter_assignment assignment;
	struct perf_counter_cpu *cpu;
	u64 clock;
	bool may_displace;		/* perf_events may be moved off its slots */
};

static bool fits_taking(struct round *round, struct perf_counter_instance *leader, u32 yielded)
{
	round->assignment.yielded = yielded;
	return perf_counter_assign_group(&round->assignment, leader, false);
}

/* Find slots for a group: free ones, or else those of perf_events that it has a right to. */
static bool fits(struct round *round, struct perf_counter_instance *leader)
{
	enum perf_counter_rank rank = rank_of(leader);
	struct perf_counter_cpu *cpu = round->cpu;
	u32 worse, no_better;

	if (unlikely(!cpu->hw.joined) && needs_slots(leader))
		perf_counter_join_perf(cpu);

	round->assignment.perf = perf_counter_perf_slots(cpu);
	if (fits_taking(round, leader, 0))
		return true;
	if (!round->may_displace)
		return false;

	worse = round->assignment.perf & ~cpu->hw.perf.slots[rank];
	if (worse && fits_taking(round, leader, worse))
		return true;

	no_better = round->assignment.perf & ~perf_counter_perf_above(cpu, rank);
	if (no_better == worse || !perf_counter_rank_takes_turns(rank))
		return false;
	cpu->sched.lost_tie = perf_counter_perf_wins_tie(cpu);
	return !cpu->sched.lost_tie && fits_taking(round, leader, no_better);
}

static void assign_parked(struct round *round, struct perf_counter_context *ctx,
			  enum perf_counter_queue queue)
{
	struct perf_counter_instance *leader, *next;

	list_for_each_entry_safe(leader, next, &ctx->sched.parked, sched.queue_node) {
		if (queue_of(leader) != queue || is_elsewhere(leader, round->cpu))
			continue;

		if (takes_turns(leader))
			list_move_tail(&leader->sched.queue_node, &ctx->sched.waiting[queue]);
		else if (fits(round, leader))
			list_move_tail(&leader->sched.queue_node, &ctx->sched.placed);
		else
			perf_counter_turn_off(leader, OFF_ERROR, ctx->sched.time + round->clock);
	}
}

static void assign_waiting(struct round *round, struct perf_counter_context *ctx,
			   enum perf_counter_queue queue)
{
	struct perf_counter_instance *leader, *next;

	if (!ctx)
		return;

	list_for_each_entry_safe(leader, next, &ctx->sched.waiting[queue], sched.queue_node) {
		if (is_elsewhere(leader, round->cpu))
			list_move_tail(&leader->sched.queue_node, &ctx->sched.parked);
		else if (fits(round, leader))
			list_move_tail(&leader->sched.queue_node, &ctx->sched.placed);
		else
			break;
	}
}

static void assign_all(struct round *round)
{
	struct perf_counter_cpu *cpu = round->cpu;
	struct perf_counter_context *first = cpu->sched.cpu_ctx, *second = cpu->sched.task_ctx;
	struct perf_counter_context *ctx;
	enum perf_counter_queue queue;

	if (cpu->sched.thread_first)
		swap(first, second);

	perf_counter_assign_init(&round->assignment, cpu->hw.cpu_type, cpu->hw.slots);
	cpu->sched.lost_tie = false;
	for_each_loaded(ctx, cpu)
		perf_counter_unplace(ctx, ctx->sched.time + round->clock);

	for (queue = 0; queue < NR_QUEUES; queue++) {
		for_each_loaded(ctx, cpu)
			assign_parked(round, ctx, queue);
		assign_waiting(round, first, queue);
		assign_waiting(round, second, queue);
	}
}

static bool anybody_waits(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;

	for_each_loaded(ctx, cpu)
		if (perf_counter_next_in_line(ctx))
			return true;
	return false;
}

static void start_placed(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter_instance *leader;

	ctx->sched.cpu_type = cpu->hw.cpu_type;
	list_for_each_entry(leader, &ctx->sched.placed, sched.queue_node)
		perf_counter_activate(leader, now);

	ctx->sched.others = cpu->ctx.sched.taken | cpu->hw.off_limits;
	ctx->sched.assigned_on = cpu->id;
	ctx->sched.reassign &= REASSIGN_BOUND;
	if (unlikely(!cpu->hw.usable))
		ctx->sched.reassign |= REASSIGN_STALE;
	if (perf_counter_next_in_line(ctx)) {
		ctx->sched.reassign |= REASSIGN_CROWDED;
		cpu->sched.crowded = true;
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
	if (cpu->sched.cpu_ctx && !list_empty(&cpu->sched.shared) && anybody_waits(cpu) &&
	    perf_counter_stop_unfollowed(cpu, cpu->ctx.sched.time + clock))
		assign_all(&round);
	if ((round.assignment.used & perf_counter_perf_slots(cpu)) &&
	    !perf_counter_displace_perf(cpu, round.assignment.used)) {
		round.may_displace = false;
		assign_all(&round);
	}

	for_each_slot(slot, round.assignment.used)
		perf_counter_set_slot(round.assignment.instances[slot], slot);

	cpu->sched.crowded = false;
	for_each_loaded(ctx, cpu)
		start_placed(cpu, ctx, ctx->sched.time + clock);
	if (cpu->sched.crowded)
		perf_counter_start_tick(cpu);
	perf_counter_pmu_thaw(cpu, runnable);
}

/* Begin the next turn, if anybody is waiting for one. */
static void rotate(struct perf_counter_cpu *cpu)
{
	struct perf_counter_context *ctx;
	u64 clock;
	u32 runnable;

	cpu->sched.crowded = anybody_waits(cpu);
	if (!cpu->sched.crowded)
		return;

	runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	clock = perf_counter_clock();

	/* After perf_events' turn, those that were next still are. */
	if (!cpu->sched.lost_tie) {
		for_each_loaded(ctx, cpu)
			perf_counter_end_turn(ctx, ctx->sched.time + clock,
					      !!ctx->task == cpu->sched.thread_first);
		cpu->sched.thread_first = !cpu->sched.thread_first;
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
	if (cpu->sched.ticking)
		return;

	cpu->sched.ticking = true;
	hrtimer_start(&cpu->sched.tick, TICK_NSEC, HRTIMER_MODE_REL_PINNED_HARD);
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
	if (timer == &cpu->sched.tick) {
		cpu->sched.ticking = false;
		perf_counter_unthrottle(cpu);
		rotate(cpu);
	}
	perf_counter_leave(cpu);
	return HRTIMER_NORESTART;
}

void __init perf_counter_init_tick(struct perf_counter_cpu *cpu)
{
	cpu->sched.reassign_work = IRQ_WORK_INIT_HARD(reassign_work);
	cpu->tick_work = IRQ_WORK_INIT_HARD(start_tick_work);
	perf_counter_init_timer(&cpu->sched.tick, turn_timer, HRTIMER_MODE_REL_PINNED_HARD);
}
