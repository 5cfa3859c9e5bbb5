// SPDX-License-Identifier: GPL-2.0
/*
 * Turning groups and their members on and off.
 *
 *	STATE_OFF <-- start, stop --> STATE_WAITING <-- (de)activate --> STATE_ACTIVE
 *
 * Nothing here touches another group. If that is needed, the plan is marked as
 * stale, and perf_counter_resched() or the next switch sees to it.
 */
#include "pmu.h"

static __always_inline void note_taken(struct perf_counter_context *ctx,
				       const struct perf_counter *leader)
{
	ctx->taken = unlikely(leader->desc->event.exclusive) && leader->slots ? ALL_SLOTS :
										ctx->slots;
}

/* The enabled members of the group have slots, if they need them. */
void perf_counter_activate(struct perf_counter *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	struct perf_counter *counter;
	u32 slots = 0;

	for_each_in_group(counter, leader) {
		if (unlikely(counter->state != STATE_WAITING))
			continue;

		counter->state = STATE_ACTIVE;
		counter->running -= now;
		hlist_add_head(&counter->active_node, &ctx->active[counter->source]);

		if (likely(counter->slot_bit)) {
			slots |= counter->slot_bit;
			if (likely(cpu))
				perf_counter_pmu_load(cpu, counter);
		} else {
			counter->prev = clock_at(counter, now);
			if (unlikely(counter->source == SOURCE_TIMER))
				perf_counter_arm_clock(counter);
		}
	}

	leader->slots = slots;
	if (slots) {
		ctx->slots |= slots;
		note_taken(ctx, leader);
	}
	perf_counter_publish(leader);

	if (likely(cpu))
		perf_counter_pmu_start(cpu, slots);
}

/*
 * Move the members from @first up to @end, which are on @slots, down to @state.
 * They all stop before any is read, and are all read before any is sampled.
 */
static __always_inline void lower(struct perf_counter *first, struct perf_counter *end,
				  u32 slots, enum perf_counter_state state, u64 now)
{
	struct perf_counter_context *ctx = first->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	struct perf_counter *counter;
	bool attend = false;

	if (likely(slots)) {
		if (likely(cpu))
			perf_counter_pmu_stop(cpu, slots);
		ctx->slots &= ~slots;
		first->leader->slots &= ~slots;
		note_taken(ctx, first->leader);
	}

	for (counter = first; counter != end; counter = counter->next) {
		if (likely(counter->state == STATE_ACTIVE)) {
			if (likely(counter->slot_bit)) {
				if (likely(cpu))
					perf_counter_pmu_unload(cpu, counter);
			} else if (is_clock(counter)) {
				perf_counter_update_clock(counter, now);
			}
			/* Not hlist_del(): see for_each_active(). */
			__hlist_del(&counter->active_node);
			counter->running += now;
			attend |= counter->attend;
		} else if (counter->state == STATE_OFF) {
			continue;
		}

		if (state == STATE_OFF)
			counter->enabled += now;
		counter->state = state;
	}

	if (unlikely(attend) && cpu)
		for (counter = first; counter != end; counter = counter->next)
			perf_counter_settle(counter);
}

void perf_counter_deactivate(struct perf_counter *leader, u64 now)
{
	lower(leader, NULL, leader->slots, STATE_WAITING, now);
	perf_counter_publish(leader);
}

/*
 * Give the group free slots, best of all those that it had before. This fails
 * where others would have to move, which takes a new plan.
 */
static __always_inline bool take_free_slots(struct perf_counter *leader)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	u32 taken = cpu ? cpu->loaded | cpu->ctx.taken : ctx->taken;
	struct perf_counter *counter;

	if (cpu && cpu->thread)
		taken |= cpu->thread->taken;
	if (unlikely(leader->desc->event.exclusive) && taken)
		return false;
	if (likely(ctx->task))
		taken |= perf_counter_reserved;

	for_each_in_group(counter, leader) {
		if (unlikely(counter->state != STATE_WAITING))
			continue;

		if (unlikely(counter->slot_bit & taken)) {
			u32 free = counter->desc->hw.slots & ~taken;

			if (!free)
				return false;
			perf_counter_set_slot(counter, __ffs(free));
		}
		taken |= counter->slot_bit;
	}
	return true;
}

/* Enable the members of a stopped group that have no reason to be off. */
void perf_counter_start_group(struct perf_counter *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;
	const struct perf_counter_desc *desc = leader->desc;
	struct perf_counter *counter;
	u32 hardware = 0;

	if (leader->off) {
		perf_counter_publish(leader);
		return;
	}

	for_each_in_group(counter, leader) {
		if (likely(!counter->off)) {
			counter->state = STATE_WAITING;
			counter->enabled -= now;
			hardware |= counter->slot_bit;
		}
	}
	if (leader->mapped && desc->sole_task)
		hlist_add_head(&leader->mapped_node, &ctx->mapped);

	if (unlikely(desc->cpu >= 0)) {
		ctx->plan |= PLAN_BOUND;
	} else if (!hardware) {
		perf_counter_activate(leader, now);
		return;
	} else if (likely(!(ctx->plan & (PLAN_STALE | PLAN_CROWDED)) && take_free_slots(leader))) {
		list_add_tail(&leader->queue_node, &ctx->placed);
		perf_counter_activate(leader, now);
		return;
	}

	list_add_tail(&leader->queue_node,
		      desc->event.pinned || desc->cpu >= 0 ? &ctx->parked : &ctx->waiting);
	ctx->plan |= PLAN_STALE;
	perf_counter_publish(leader);
}

/* The caller publishes the result, or starts the group again. */
void perf_counter_stop_group(struct perf_counter *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;

	if (leader->state == STATE_OFF)
		return;

	list_del_init(&leader->queue_node);
	hlist_del_init(&leader->mapped_node);
	if (unlikely(ctx->plan & PLAN_CROWDED))
		ctx->plan |= PLAN_STALE;
	lower(leader, NULL, leader->slots, STATE_OFF, now);
}

void perf_counter_turn_on(struct perf_counter *counter, u8 reasons, u64 now)
{
	struct perf_counter *leader = counter->leader;

	perf_counter_assert_entered();
	if (!(counter->off & reasons))
		return;

	counter->off &= ~reasons;
	if (unlikely(counter != leader))
		perf_counter_stop_group(leader, now);
	perf_counter_start_group(leader, now);
}

/* This starts nothing and takes no lock, so an NMI may call it. */
void perf_counter_turn_off(struct perf_counter *counter, u8 reason, u64 now)
{
	u32 slots = counter->state == STATE_ACTIVE ? counter->slot_bit : 0;
	struct perf_counter *leader = counter->leader;

	perf_counter_assert_entered();
	counter->off |= reason;
	if (unlikely(counter->state == STATE_OFF))
		return;

	if (likely(counter == leader))
		perf_counter_stop_group(leader, now);
	else
		lower(counter, counter->next, slots, STATE_OFF, now);
	perf_counter_publish(leader);
}
