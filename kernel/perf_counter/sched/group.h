/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turning groups and their members on and off.
 *
 *	STATE_OFF <-- start, stop --> STATE_WAITING <-- (de)activate --> STATE_ACTIVE
 *
 * Nothing here touches another group. If that is needed, the slots are marked
 * as stale, and perf_counter_resched() or the next switch sees to them.
 */
#ifndef _PERF_COUNTER_SCHED_GROUP_H
#define _PERF_COUNTER_SCHED_GROUP_H

#include "buffer/page.h"
#include "core/counter.h"
#include "hw/count.h"
#include "sample/overflow.h"
#include "sched/assign.h"

static inline enum perf_counter_queue queue_of(const struct perf_counter_instance *leader)
{
	return leader->counter->privileged ? QUEUE_PRIVILEGED : QUEUE_ORDINARY;
}

static inline enum perf_counter_rank rank_of(const struct perf_counter_instance *leader)
{
	return perf_counter_rank(leader->counter->privileged, leader->counter->event.pinned);
}

void perf_counter_activate(struct perf_counter_instance *leader, u64 now);
void perf_counter_deactivate(struct perf_counter_instance *leader, u64 now);
void perf_counter_start_group(struct perf_counter_instance *leader, u64 now);
void perf_counter_stop_group(struct perf_counter_instance *leader, u64 now);
void perf_counter_start_member(struct perf_counter_instance *inst, u64 now);
void perf_counter_stop_member(struct perf_counter_instance *inst, u64 now);
void perf_counter_turn_on(struct perf_counter_instance *inst, u8 reasons, u64 now);
void perf_counter_turn_off(struct perf_counter_instance *inst, u8 reason, u64 now);
void perf_counter_stop_spent(struct perf_counter_instance *inst);

/* Sample @inst, which is due, and stop it if that was its last overflow. */
static inline void perf_counter_handle_due(struct perf_counter_instance *inst,
					   const struct perf_counter_site *site)
{
	if (unlikely(perf_counter_overflow(inst, site)))
		perf_counter_stop_spent(inst);
}

/* The same for an @inst that has stopped, and may or may not be due. */
static inline void perf_counter_handle_stopped(struct perf_counter_instance *inst)
{
	if (unlikely(perf_counter_flush_overflows(inst)))
		perf_counter_stop_spent(inst);
}

/*
 * The steps behind the functions above, which sched/toggle.c compiles once more for its
 * cases. @cpu is where the group's context is loaded, or NULL. With @lone, they have no
 * loops and no tests for rare kinds of group, and cost a third less.
 */
#define for_each_or_lone(inst, leader, lone) \
	for (typeof(inst) *__pos = &(inst), __at = (leader); __pos && (*__pos = __at, true); \
	     __pos = !(lone) && (__at = __at->next) ? __pos : NULL)

static __always_inline bool is_exclusive(const struct perf_counter_instance *leader, bool lone)
{
	return !lone && unlikely(leader->counter->event.exclusive);
}

static __always_inline void note_taken(struct perf_counter_context *ctx,
				       const struct perf_counter_instance *leader, bool lone)
{
	ctx->taken = is_exclusive(leader, lone) && leader->slots ? ALL_SLOTS : ctx->slots;
}

/* The enabled members of the group have slots, if they need them. */
static __always_inline void activate(struct perf_counter_cpu *cpu,
				     struct perf_counter_instance *leader, u64 now, bool lone)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_instance *inst;
	u32 slots = 0;

	for_each_or_lone(inst, leader, lone) {
		if (!lone && unlikely(inst->state != STATE_WAITING))
			continue;

		inst->state = STATE_ACTIVE;
		inst->running -= now;
		hlist_add_head(&inst->active_node, &ctx->active[inst->source]);

		if (likely(inst->slot_bit)) {
			slots |= inst->slot_bit;
			if (likely(cpu))
				perf_counter_pmu_load(cpu, inst);
		} else if (is_clock(inst)) {
			inst->prev = clock_at(inst, now);
			if (unlikely(inst->source == SOURCE_TIMER))
				perf_counter_arm_clock(inst);
		}
	}

	leader->slots = slots;
	if (slots) {
		ctx->slots |= slots;
		note_taken(ctx, leader, lone);
	}
	perf_counter_publish(leader);

	if (likely(cpu))
		perf_counter_pmu_start(cpu, slots);
}

/*
 * Move the members from @first up to @end, which are on @slots, down to @state.
 * They all stop before any is read, and are all read before any is sampled.
 */
static __always_inline void demote(struct perf_counter_cpu *cpu,
				   struct perf_counter_instance *first,
				   struct perf_counter_instance *end, u32 slots,
				   enum perf_counter_state state, u64 now, bool lone)
{
	struct perf_counter_instance *leader = lone ? first : first->leader;
	struct perf_counter_context *ctx = first->ctx;
	struct perf_counter_instance *inst;
	bool needs_slow_path = false;

	if (likely(slots)) {
		if (likely(cpu))
			perf_counter_pmu_stop(cpu, slots);
		ctx->slots &= ~slots;
		leader->slots &= ~slots;
		note_taken(ctx, leader, lone);
	}

	for (inst = first; inst != end; inst = lone ? end : inst->next) {
		if (likely(inst->state == STATE_ACTIVE)) {
			if (likely(inst->slot_bit)) {
				if (likely(cpu))
					perf_counter_pmu_unload(cpu, inst);
			} else if (is_clock(inst)) {
				__perf_counter_update_clock(inst, now);
			}
			/* Not hlist_del(): see for_each_active(). */
			__hlist_del(&inst->active_node);
			inst->running += now;
			needs_slow_path |= inst->needs_slow_path;
		} else if (inst->state == STATE_OFF) {
			continue;
		}

		if (state == STATE_OFF)
			inst->enabled += now;
		inst->state = state;
	}

	if (likely(!needs_slow_path))
		return;
	for (inst = first; inst != end; inst = lone ? end : inst->next) {
		if (cpu)
			perf_counter_handle_stopped(inst);
		else if (state == STATE_OFF)
			perf_counter_drop_overflows(inst);
	}
}

/*
 * Give the group free slots, best of all those that it had before. This fails
 * where others would have to move, which takes a new assignment.
 */
static __always_inline bool take_free_slots(struct perf_counter_cpu *cpu,
					    struct perf_counter_instance *leader, bool lone)
{
	struct perf_counter_context *ctx = leader->ctx;
	u32 taken = cpu ? cpu->loaded | cpu->ctx.taken : ctx->taken;
	struct perf_counter_instance *inst;

	if (cpu && cpu->task_ctx)
		taken |= cpu->task_ctx->taken;
	if (is_exclusive(leader, lone) && taken)
		return false;
	taken |= likely(cpu) ? cpu->off_limits : ~READ_ONCE(perf_counter_kind_slots[ctx->kind]);

	for_each_or_lone(inst, leader, lone) {
		u32 free = inst->counter->hw[ctx->kind].slots & ~taken;

		if (!lone && unlikely(inst->state != STATE_WAITING))
			continue;

		if (unlikely(inst->slot_bit & ~free)) {
			if (!free)
				return false;
			perf_counter_set_slot(inst, __ffs(free));
		}
		taken |= inst->slot_bit;
	}
	return true;
}

/* Enable the members of a stopped group that have no reason to be off. */
static __always_inline void start_group(struct perf_counter_cpu *cpu,
					struct perf_counter_instance *leader, u64 now, bool lone)
{
	struct perf_counter_context *ctx = leader->ctx;
	const struct perf_counter *counter = leader->counter;
	struct perf_counter_instance *inst;
	u32 hardware = 0;

	if (leader->off) {
		perf_counter_publish(leader);
		return;
	}

	for_each_or_lone(inst, leader, lone) {
		if (likely(!inst->off)) {
			inst->state = STATE_WAITING;
			inst->enabled -= now;
			hardware |= inst->slot_bit;
		}
	}
	if (unlikely(leader->mapped) && counter->sole_task)
		hlist_add_head(&leader->mapped_node, &ctx->mapped);

	if (!lone && unlikely(counter->cpu >= 0)) {
		ctx->reassign |= REASSIGN_BOUND;
	} else if (!hardware || likely(!(ctx->reassign & (REASSIGN_STALE | REASSIGN_CROWDED)) &&
				       take_free_slots(cpu, leader, lone))) {
		if (hardware)
			list_add_tail(&leader->queue_node, &ctx->placed);
		activate(cpu, leader, now, lone);
		return;
	}

	list_add_tail(&leader->queue_node, counter->event.pinned || counter->cpu >= 0 ?
		      &ctx->parked : &ctx->waiting[queue_of(leader)]);
	ctx->reassign |= REASSIGN_STALE;
	perf_counter_publish(leader);
}

static __always_inline void stop_group(struct perf_counter_cpu *cpu,
				       struct perf_counter_instance *leader, u64 now, bool lone)
{
	struct perf_counter_context *ctx = leader->ctx;

	if (leader->state == STATE_OFF)
		return;

	list_del_init(&leader->queue_node);
	if (unlikely(leader->mapped))
		hlist_del_init(&leader->mapped_node);
	if (unlikely(ctx->reassign & REASSIGN_CROWDED))
		ctx->reassign |= REASSIGN_STALE;
	demote(cpu, leader, NULL, leader->slots, STATE_OFF, now, lone);
}

static __always_inline void
turn_on(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst, u8 reasons, u64 now)
{
	perf_counter_assert_owner(inst->ctx);
	if (unlikely(!(inst->off & reasons)))
		return;

	inst->off &= ~reasons;
	if (likely(inst->lone))
		start_group(cpu, inst, now, true);
	else if (is_leader(inst))
		perf_counter_start_group(inst, now);
	else
		perf_counter_start_member(inst, now);
}

static __always_inline void
turn_off(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst, u8 reason, u64 now)
{
	perf_counter_assert_owner(inst->ctx);
	inst->off |= reason;
	if (unlikely(inst->state == STATE_OFF))
		return;

	if (likely(inst->lone)) {
		stop_group(cpu, inst, now, true);
		perf_counter_publish(inst);
		return;
	}

	if (is_leader(inst))
		perf_counter_stop_group(inst, now);
	else
		perf_counter_stop_member(inst, now);
	perf_counter_publish(inst->leader);
}

#endif /* _PERF_COUNTER_SCHED_GROUP_H */
