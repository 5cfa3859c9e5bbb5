// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "hw/count.h"
#include "sched/assign.h"
#include "sched/group.h"

static __always_inline void note_taken(struct perf_counter_context *ctx,
				       const struct perf_counter_instance *leader)
{
	ctx->taken = unlikely(leader->counter->event.exclusive) && leader->slots ? ALL_SLOTS :
										ctx->slots;
}

/* The enabled members of the group have slots, if they need them. */
static __always_inline void activate(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	struct perf_counter_instance *inst;
	u32 slots = 0;

	for_each_in_group(inst, leader) {
		if (unlikely(inst->state != STATE_WAITING))
			continue;

		inst->state = STATE_ACTIVE;
		inst->running -= now;
		hlist_add_head(&inst->active_node, &ctx->active[inst->source]);

		if (likely(inst->slot_bit)) {
			slots |= inst->slot_bit;
			if (likely(cpu))
				perf_counter_pmu_load(cpu, inst);
		} else {
			inst->prev = clock_at(inst, now);
			if (unlikely(inst->source == SOURCE_TIMER))
				perf_counter_arm_clock(inst);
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

void perf_counter_activate(struct perf_counter_instance *leader, u64 now)
{
	activate(leader, now);
}

/*
 * Move the members from @first up to @end, which are on @slots, down to @state.
 * They all stop before any is read, and are all read before any is sampled.
 */
static __always_inline void demote(struct perf_counter_instance *first,
				   struct perf_counter_instance *end, u32 slots,
				   enum perf_counter_state state, u64 now)
{
	struct perf_counter_context *ctx = first->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	struct perf_counter_instance *inst;
	bool needs_slow_path = false;

	if (likely(slots)) {
		if (likely(cpu))
			perf_counter_pmu_stop(cpu, slots);
		ctx->slots &= ~slots;
		first->leader->slots &= ~slots;
		note_taken(ctx, first->leader);
	}

	for (inst = first; inst != end; inst = inst->next) {
		if (likely(inst->state == STATE_ACTIVE)) {
			if (likely(inst->slot_bit)) {
				if (likely(cpu))
					perf_counter_pmu_unload(cpu, inst);
			} else if (is_clock(inst)) {
				perf_counter_update_clock(inst, now);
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
	for (inst = first; inst != end; inst = inst->next) {
		if (cpu)
			perf_counter_handle_stopped(inst);
		else if (state == STATE_OFF)
			perf_counter_drop_overflows(inst);
	}
}

void perf_counter_deactivate(struct perf_counter_instance *leader, u64 now)
{
	demote(leader, NULL, leader->slots, STATE_WAITING, now);
	perf_counter_publish(leader);
}

/*
 * Give the group free slots, best of all those that it had before. This fails
 * where others would have to move, which takes a new assignment.
 */
static __always_inline bool take_free_slots(struct perf_counter_instance *leader)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_cpu *cpu = ctx->cpu;
	u32 taken = cpu ? cpu->loaded | cpu->ctx.taken : ctx->taken;
	struct perf_counter_instance *inst;

	if (cpu && cpu->task_ctx)
		taken |= cpu->task_ctx->taken;
	if (unlikely(leader->counter->event.exclusive) && taken)
		return false;
	taken |= likely(cpu) ? cpu->off_limits : ~READ_ONCE(perf_counter_kind_slots[ctx->kind]);

	for_each_in_group(inst, leader) {
		u32 free = inst->counter->hw[ctx->kind].slots & ~taken;

		if (unlikely(inst->state != STATE_WAITING))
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
static __always_inline void start_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;
	const struct perf_counter *counter = leader->counter;
	struct perf_counter_instance *inst;
	u32 hardware = 0;

	if (leader->off) {
		perf_counter_publish(leader);
		return;
	}

	for_each_in_group(inst, leader) {
		if (likely(!inst->off)) {
			inst->state = STATE_WAITING;
			inst->enabled -= now;
			hardware |= inst->slot_bit;
		}
	}
	if (leader->mapped && counter->sole_task)
		hlist_add_head(&leader->mapped_node, &ctx->mapped);

	if (unlikely(counter->cpu >= 0)) {
		ctx->reassign |= REASSIGN_BOUND;
	} else if (!hardware || likely(!(ctx->reassign & (REASSIGN_STALE | REASSIGN_CROWDED)) &&
				       take_free_slots(leader))) {
		if (hardware)
			list_add_tail(&leader->queue_node, &ctx->placed);
		activate(leader, now);
		return;
	}

	list_add_tail(&leader->queue_node, counter->event.pinned || counter->cpu >= 0 ?
		      &ctx->parked : &ctx->waiting[queue_of(leader)]);
	ctx->reassign |= REASSIGN_STALE;
	perf_counter_publish(leader);
}

void perf_counter_start_group(struct perf_counter_instance *leader, u64 now)
{
	start_group(leader, now);
}

static __always_inline void stop_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;

	if (leader->state == STATE_OFF)
		return;

	list_del_init(&leader->queue_node);
	if (leader->mapped)
		hlist_del_init(&leader->mapped_node);
	if (unlikely(ctx->reassign & REASSIGN_CROWDED))
		ctx->reassign |= REASSIGN_STALE;
	demote(leader, NULL, leader->slots, STATE_OFF, now);
}

/* The caller publishes the result, or starts the group again. */
void perf_counter_stop_group(struct perf_counter_instance *leader, u64 now)
{
	stop_group(leader, now);
}

static noinline void stop_member(struct perf_counter_instance *inst, u64 now)
{
	demote(inst, inst->next, inst->state == STATE_ACTIVE ? inst->slot_bit : 0, STATE_OFF, now);
}

void perf_counter_turn_on(struct perf_counter_instance *inst, u8 reasons, u64 now)
{
	struct perf_counter_instance *leader = inst->leader;

	perf_counter_assert_owner(inst->ctx);
	if (!(inst->off & reasons))
		return;

	inst->off &= ~reasons;
	if (unlikely(inst != leader))
		perf_counter_stop_group(leader, now);
	start_group(leader, now);
}

/* This starts nothing and takes no lock, so an NMI may call it. */
void perf_counter_turn_off(struct perf_counter_instance *inst, u8 reason, u64 now)
{
	struct perf_counter_instance *leader = inst->leader;

	perf_counter_assert_owner(inst->ctx);
	inst->off |= reason;
	if (unlikely(inst->state == STATE_OFF))
		return;

	if (likely(inst == leader))
		stop_group(leader, now);
	else
		stop_member(inst, now);
	perf_counter_publish(leader);
}

void perf_counter_stop_spent(struct perf_counter_instance *inst)
{
	WARN_ON_ONCE(!inst->spent);
	perf_counter_turn_off(inst, OFF_DISABLED | OFF_BY_OPENER, perf_counter_now(inst->ctx));
	perf_counter_end_allowance(inst);
}
