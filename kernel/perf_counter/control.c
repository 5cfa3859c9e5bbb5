// SPDX-License-Identifier: GPL-2.0
/*
 * What the ioctls and the prctl do to counters.
 */
#include "pmu.h"

static noinline void call_each_copy(struct perf_counter_desc *desc, perf_counter_fn fn, void *arg)
{
	struct perf_counter *copy;

	guard(mutex)(&root_of(desc)->mutex);
	perf_counter_call(&desc->counter, fn, arg);
	list_for_each_entry(copy, &desc->copies, copy_node) {
		perf_counter_call(copy, fn, arg);
		cond_resched();
	}
}

/* Call @fn on the original and on each copy. A thread's own counter needs no lock. */
static __always_inline void apply(struct perf_counter_desc *desc, perf_counter_fn fn, void *arg)
{
	struct perf_counter_cpu *cpu;

	if (unlikely(desc->sole_task != current)) {
		call_each_copy(desc, fn, arg);
		return;
	}

	local_irq_disable();
	cpu = perf_counter_enter();
	fn(&desc->counter, arg);
	perf_counter_leave(cpu);
	local_irq_enable();
}

static __always_inline void enable(struct perf_counter *counter, void *unused)
{
	counter->desc->exited.error = false;
	perf_counter_toggle(counter, true, OFF_DISABLED | OFF_ERROR);
}

int perf_counter_enable(struct perf_counter_desc *desc)
{
	apply(desc, enable, NULL);
	return 0;
}

static __always_inline void disable(struct perf_counter *counter, void *unused)
{
	perf_counter_toggle(counter, false, OFF_DISABLED);
}

int perf_counter_disable(struct perf_counter_desc *desc)
{
	apply(desc, disable, NULL);
	return 0;
}

/* Drop the rest of this period, and overflow @length events from now. */
void perf_counter_begin_period(struct perf_counter *counter, u64 length)
{
	counter->odd_period = perf_counter_clamp_period(counter, length);
	counter->due = perf_counter_update(counter) + counter->odd_period;
	if (counter->source == SOURCE_PMU)
		perf_counter_pmu_rearm(counter);
	else if (counter->source == SOURCE_TIMER && counter->state == STATE_ACTIVE)
		perf_counter_arm_clock(counter);
}

static void refresh(struct perf_counter *counter, void *info)
{
	struct perf_counter_desc *desc = counter->desc;
	int *overflows = info;

	if (*overflows > INT_MAX - desc->allowance) {
		*overflows = -EINVAL;
		return;
	}

	desc->allowance += *overflows;
	if (*overflows && desc->event.restart_period)
		perf_counter_begin_period(counter, desc->event.restart_period);
	enable(counter, NULL);
}

int perf_counter_refresh(struct perf_counter_desc *desc, int overflows)
{
	apply(desc, refresh, &overflows);
	return min(overflows, 0);
}

static void set_period(struct perf_counter *counter, void *period)
{
	counter->period = perf_counter_clamp_period(counter, *(u64 *)period);
	perf_counter_begin_period(counter, counter->period);
}

int perf_counter_set_period(struct perf_counter_desc *desc, u64 period)
{
	apply(desc, set_period, &period);
	return 0;
}

/* The period goes on as if nothing had happened. */
static void change_count(struct perf_counter *counter, u64 count, u64 now)
{
	counter->due += count - perf_counter_update_at(counter, now);
	counter->count = count;
}

static void set_count(struct perf_counter *counter, void *count)
{
	change_count(counter, is_original(counter) ? *(u64 *)count : 0,
		     perf_counter_now(counter->ctx));
	counter->desc->exited.count = 0;
	perf_counter_publish(counter->leader);
}

int perf_counter_set_count(struct perf_counter_desc *desc, u64 count)
{
	apply(desc, set_count, &count);
	return 0;
}

static void reset(struct perf_counter *counter, void *unused)
{
	struct perf_counter *member, *end = is_leader(counter) ? NULL : counter->next;
	u64 now = perf_counter_now(counter->ctx);

	for (member = counter; member != end; member = member->next) {
		change_count(member, 0, now);
		member->enabled = member->state != STATE_OFF ? -now : 0;
		member->running = member->state == STATE_ACTIVE ? -now : 0;
		if (is_original(member)) {
			member->desc->exited.count = 0;
			member->desc->exited.enabled = 0;
			member->desc->exited.running = 0;
		}
	}
	perf_counter_publish(counter->leader);
}

int perf_counter_reset(struct perf_counter_desc *desc)
{
	apply(desc, reset, NULL);
	return 0;
}

static __always_inline void enable_group(struct perf_counter *leader, u64 now)
{
	struct perf_counter *member;
	u8 reasons = 0;

	for_each_in_group(member, leader) {
		reasons |= member->off;
		member->off &= ~(OFF_DISABLED | OFF_ERROR);
	}
	if (reasons & (OFF_DISABLED | OFF_ERROR)) {
		perf_counter_stop_group(leader, now);
		perf_counter_start_group(leader, now);
	}
}

/* A leader stays on for the sake of a member that the thread may not turn off. */
static __always_inline void disable_group(struct perf_counter *leader, u64 now)
{
	struct perf_counter *member;
	bool imposed = false;

	for_each_in_group(member, leader)
		imposed |= perf_counter_is_imposed(member->desc);

	for (member = imposed ? leader->next : leader; member; member = member->next)
		if (!imposed || !perf_counter_is_imposed(member->desc))
			perf_counter_turn_off(member, OFF_DISABLED, now);
}

void __perf_counter_prctl(bool enable)
{
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;
	struct perf_counter *leader;
	u32 gate;
	u64 now;

	guard(irq)();
	ctx = current->perf_counter_ctx;
	if (!ctx)
		return;

	cpu = perf_counter_enter();
	gate = perf_counter_pmu_freeze(cpu, enable ? ~cpu->loaded : ctx->slots);
	now = perf_counter_now(ctx);

	/* Groups will queue again in this order, and regions may be shorter than a turn. */
	leader = list_first_entry_or_null(&ctx->waiting, struct perf_counter, queue_node);
	if (unlikely(leader))
		list_rotate_to_front(&leader->group_node, &ctx->groups);

	for_each_group(leader, ctx) {
		if (enable)
			enable_group(leader, now);
		else
			disable_group(leader, now);
	}
	perf_counter_resched(ctx, now);
	perf_counter_pmu_thaw(cpu, gate);
	perf_counter_leave(cpu);
}
