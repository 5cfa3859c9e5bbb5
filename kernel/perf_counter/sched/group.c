// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "hw/count.h"
#include "sched/assign.h"
#include "sched/group.h"

static bool is_exclusive(const struct perf_counter_instance *leader)
{
	return unlikely(leader->counter->event.exclusive);
}

/* The group gains @slots, or loses them if it has them. */
static void flip_slots(struct perf_counter_instance *leader, u32 slots)
{
	struct perf_counter_context *ctx = leader->ctx;

	leader->sched.slots ^= slots;
	ctx->sched.slots ^= slots;
	ctx->sched.taken = ctx->sched.slots;
	if (is_exclusive(leader) && leader->sched.slots)
		ctx->sched.taken = ALL_SLOTS;
}

/* A shared group starts with its first follower, and runs on after the last. */
static noinline void start_following(struct perf_counter_instance *inst, u64 now)
{
	struct perf_counter_instance *shared = inst->hw.shared;

	hlist_add_fake(&inst->sched.active_node);
	if (!shared->sched.leader->sched.followers++)
		perf_counter_turn_on(shared->sched.leader, OFF_HELD, now);
	inst->sched.running += now - perf_counter_time_running(shared, now);
	perf_counter_start_follower(inst, now);
}

static noinline void stop_following(struct perf_counter_instance *inst, u64 now)
{
	struct perf_counter_instance *shared = inst->hw.shared;

	perf_counter_update_follower(inst, now);
	inst->sched.running -= now - perf_counter_time_running(shared, now);
	shared->sched.leader->sched.followers--;
}

/* The enabled members of the group have slots, if they need them. */
__always_inline void perf_counter_activate(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_cpu *cpu = ctx->sched.cpu;
	struct perf_counter_instance *inst;
	u32 slots = 0;

	for_each_in_group(inst, leader) {
		if (unlikely(inst->sched.state != STATE_WAITING))
			continue;

		inst->sched.state = STATE_ACTIVE;
		inst->sched.running -= now;
		if (unlikely(inst->source == SOURCE_SHARED)) {
			start_following(inst, now);
			continue;
		}

		hlist_add_head(&inst->sched.active_node, &ctx->sched.active[inst->source]);
		if (likely(inst->sched.slot_bit)) {
			slots |= inst->sched.slot_bit;
			if (likely(cpu))
				perf_counter_pmu_load(cpu, inst);
		} else if (is_clock(inst)) {
			perf_counter_start_clock(inst, now);
			if (unlikely(inst->source == SOURCE_TIMER))
				perf_counter_arm_clock(inst);
		}
	}

	if (slots)
		flip_slots(leader, slots);
	perf_counter_publish(leader);
	if (likely(cpu))
		perf_counter_pmu_start(cpu, slots);
}

/* No interrupt will come for what the members from @first up to @end are owed. */
static noinline void settle_overflows(struct perf_counter_instance *first,
				      struct perf_counter_instance *end)
{
	struct perf_counter_instance *inst;

	for (inst = first; inst != end; inst = inst->sched.next) {
		if (inst->ctx->sched.cpu)
			perf_counter_handle_stopped(inst);
		else if (inst->sched.state == STATE_OFF)
			perf_counter_drop_overflows(inst);
	}
}

/*
 * Move the members from @first up to @end, which are on @slots, down to @state.
 * They all stop before any is read, and are all read before any is sampled.
 */
static __always_inline void demote(struct perf_counter_instance *first,
				   struct perf_counter_instance *end, u32 slots,
				   enum perf_counter_state state, u64 now)
{
	struct perf_counter_instance *leader = first->sched.leader, *inst;
	struct perf_counter_cpu *cpu = first->ctx->sched.cpu;
	bool needs_slow_path = false;

	if (likely(slots)) {
		if (likely(cpu))
			perf_counter_pmu_stop(cpu, slots);
		flip_slots(leader, slots);
	}

	inst = first;
	do {
		if (likely(inst->sched.state == STATE_ACTIVE)) {
			if (likely(inst->sched.slot_bit)) {
				if (likely(cpu))
					perf_counter_pmu_unload(cpu, inst);
			} else if (is_clock(inst)) {
				perf_counter_update_clock(inst, now);
			} else if (unlikely(inst->source == SOURCE_SHARED)) {
				stop_following(inst, now);
			}
			/* Not hlist_del(): see for_each_active(). */
			__hlist_del(&inst->sched.active_node);
			inst->sched.running += now;
			needs_slow_path |= inst->sched.needs_slow_path;
		} else if (inst->sched.state == STATE_OFF) {
			continue;
		}

		if (state == STATE_OFF)
			inst->sched.enabled += now;
		inst->sched.state = state;
	} while ((inst = inst->sched.next) != end);

	if (unlikely(needs_slow_path))
		settle_overflows(first, end);
}

void perf_counter_deactivate(struct perf_counter_instance *leader, u64 now)
{
	demote(leader, NULL, leader->sched.slots, STATE_WAITING, now);
	perf_counter_publish(leader);
}

/*
 * Give the group free slots, best of all those that it had before. This fails
 * where others would have to move, which takes a new assignment.
 */
static inline bool take_free_slots(struct perf_counter_instance *leader)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_cpu *cpu = ctx->sched.cpu;
	unsigned int type = ctx->sched.cpu_type;
	struct perf_counter_instance *inst;
	u32 taken = ctx->sched.taken;

	if (ctx->sched.reassign & (REASSIGN_STALE | REASSIGN_CROWDED))
		return false;

	if (likely(cpu)) {
		taken = cpu->ctx.sched.taken;
		if (likely(cpu->sched.task_ctx))
			taken |= cpu->sched.task_ctx->sched.taken;
	}
	if (is_exclusive(leader) && taken)
		return false;
	taken |= likely(cpu) ? cpu->hw.off_limits : ~READ_ONCE(perf_counter_type_slots[type]);

	for_each_in_group(inst, leader) {
		u32 free = inst->counter->source.encodings[type].slots & ~taken;

		if (unlikely(inst->sched.state != STATE_WAITING))
			continue;

		if (unlikely(inst->sched.slot_bit & ~free)) {
			if (!free)
				return false;
			perf_counter_set_slot(inst, __ffs(free));
		}
		taken |= inst->sched.slot_bit;
	}
	return true;
}

/* Leave an enabled group for the next assignment to place. */
static void queue_group(struct perf_counter_instance *leader)
{
	struct perf_counter_context *ctx = leader->ctx;
	bool bound = is_bound(leader);

	list_add_tail(&leader->sched.queue_node, leader->counter->event.pinned || bound ?
		      &ctx->sched.parked : &ctx->sched.waiting[queue_of(leader)]);
	ctx->sched.reassign |= REASSIGN_STALE | (bound ? REASSIGN_BOUND : 0);
	perf_counter_publish(leader);
}

/* Enable the members of a stopped group that have no reason to be off. */
__always_inline void perf_counter_start_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;
	struct perf_counter_instance *inst;
	u32 hardware = 0;

	if (unlikely(leader->sched.off)) {
		perf_counter_publish(leader);
		return;
	}

	for_each_in_group(inst, leader) {
		if (likely(!inst->sched.off)) {
			inst->sched.state = STATE_WAITING;
			inst->sched.enabled -= now;
			hardware |= inst->sched.slot_bit;
		}
	}
	if (unlikely(leader->sched.readable))
		hlist_add_head(&leader->sched.mapped_node, &ctx->sched.mapped);

	if (unlikely(is_bound(leader) || (hardware && !take_free_slots(leader)))) {
		queue_group(leader);
		return;
	}
	if (hardware)
		list_add_tail(&leader->sched.queue_node, &ctx->sched.placed);
	perf_counter_activate(leader, now);
}

/* The caller publishes the result, or starts the group again. */
__always_inline void perf_counter_stop_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_context *ctx = leader->ctx;

	if (leader->sched.state == STATE_OFF)
		return;

	list_del_init(&leader->sched.queue_node);
	if (unlikely(leader->sched.readable))
		hlist_del_init(&leader->sched.mapped_node);
	if (unlikely(ctx->sched.reassign & REASSIGN_CROWDED))
		ctx->sched.reassign |= REASSIGN_STALE;
	demote(leader, NULL, leader->sched.slots, STATE_OFF, now);
}

/* Some member has lost a reason to be off. The group must fit afresh. */
noinline void perf_counter_restart_group(struct perf_counter_instance *leader, u64 now)
{
	perf_counter_stop_group(leader, now);
	perf_counter_start_group(leader, now);
}

/* Stop the group for good. */
void perf_counter_end_group(struct perf_counter_instance *leader, u64 now)
{
	struct perf_counter_instance *member;

	for_each_in_group(member, leader)
		member->sched.off |= OFF_GONE;
	perf_counter_stop_group(leader, now);
}

static noinline void stop_member(struct perf_counter_instance *inst, u64 now)
{
	u32 slots = inst->sched.state == STATE_ACTIVE ? inst->sched.slot_bit : 0;

	demote(inst, inst->sched.next, slots, STATE_OFF, now);
	perf_counter_publish(inst->sched.leader);
}

/* Take @reasons to be off away from @inst. */
void perf_counter_turn_on(struct perf_counter_instance *inst, u8 reasons, u64 now)
{
	perf_counter_assert_owner(inst->ctx);
	if (unlikely(!(inst->sched.off & reasons)))
		return;

	inst->sched.off &= ~reasons;
	if (likely(is_leader(inst)))
		perf_counter_start_group(inst, now);
	else
		perf_counter_restart_group(inst->sched.leader, now);
}

/* This starts nothing and takes no lock, so an NMI may call it. */
void perf_counter_turn_off(struct perf_counter_instance *inst, u8 reason, u64 now)
{
	perf_counter_assert_owner(inst->ctx);
	inst->sched.off |= reason;
	if (unlikely(inst->sched.state == STATE_OFF))
		return;

	if (likely(is_leader(inst))) {
		perf_counter_stop_group(inst, now);
		perf_counter_publish(inst);
	} else {
		stop_member(inst, now);
	}
}

/* Stop the shared groups of @cpu that nobody follows. Returns false if there were none. */
bool perf_counter_stop_unfollowed(struct perf_counter_cpu *cpu, u64 now)
{
	struct perf_counter_instance *leader;
	bool found = false;

	list_for_each_entry(leader, &cpu->sched.shared, sched.copy_node) {
		if (!leader->sched.followers && leader->sched.state != STATE_OFF) {
			perf_counter_turn_off(leader, OFF_HELD, now);
			found = true;
		}
	}
	return found;
}

/* An overflow has used up the allowance of @inst. */
void perf_counter_stop_spent(struct perf_counter_instance *inst)
{
	perf_counter_turn_off(inst, DISABLE_SETS, perf_counter_now(inst->ctx));
	perf_counter_end_allowance(inst);
}
