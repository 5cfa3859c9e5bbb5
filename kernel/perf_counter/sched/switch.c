// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "hw/count.h"
#include "sched/advance.h"
#include "sched/dormant.h"
#include "sched/hand_over.h"
#include "sched/switch.h"
#include "sched/turns.h"

/* @ctx has just been loaded: set its timer going, and tell its thread. */
static __always_inline void restart_readers(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst, *leader;

	for_each_active(inst, ctx, SOURCE_TIMER)
		if (!perf_counter_clock_is_armed(ctx->cpu, inst))
			perf_counter_arm_clock(inst);
	hlist_for_each_entry(leader, &ctx->mapped, mapped_node)
		__perf_counter_publish(leader);
}

static void load_and_reassign(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	u64 clock = perf_counter_clock();

	perf_counter_unplace(ctx, ctx->time);
	ctx->cpu = cpu;
	ctx->time -= clock;
	if (ctx->task)
		cpu->task_ctx = ctx;
	else
		cpu->cpu_ctx = ctx;
	perf_counter_reassign(cpu, clock);
	restart_readers(ctx);
}

static __always_inline u32
conflicts(const struct perf_counter_cpu *cpu, const struct perf_counter_context *ctx)
{
	return (ctx->taken & cpu->ctx.taken) | (ctx->slots & cpu->off_limits) |
	       (ctx->kind ^ cpu->kind);
}

/* Can a thread go on with the slots that it had when it last ran? */
static noinline bool slots_still_fit(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	if (conflicts(cpu, ctx) || (ctx->reassign & REASSIGN_STALE))
		return false;
	if ((ctx->reassign & REASSIGN_BOUND) && ctx->assigned_on != cpu->id)
		return false;
	if (!(ctx->reassign & REASSIGN_CROWDED))
		return true;

	/* The tick may never find a thread that runs in short bursts. */
	if (ctx->time - ctx->turn >= TICK_NSEC) {
		perf_counter_end_turn(ctx, ctx->time, true);
		cpu->thread_first = !cpu->thread_first;
		return false;
	}
	if (ctx->beside != (cpu->ctx.taken | cpu->off_limits))
		return false;

	cpu->crowded = true;
	perf_counter_start_tick(cpu);
	return true;
}

static __always_inline void
load_thread(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	if (unlikely(ctx->has_dormant))
		perf_counter_wake_context(ctx);

	raw_write_seqcount_begin(&ctx->seq);
	if (unlikely(conflicts(cpu, ctx) | ctx->reassign) && !slots_still_fit(cpu, ctx)) {
		load_and_reassign(cpu, ctx);
		return;
	}

	ctx->cpu = cpu;
	ctx->time -= perf_counter_clock();
	cpu->task_ctx = ctx;
	for_each_active(inst, ctx, SOURCE_PMU)
		perf_counter_pmu_load(cpu, inst);
	restart_readers(ctx);
	perf_counter_pmu_start(cpu, ctx->slots);
}

static noinline void flush_clocks(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_TIMER) {
		perf_counter_update(inst);
		if (is_due(inst) || inst->throttled)
			perf_counter_handle_stopped(inst);
	}
}

/* Most are far from due, which a glance can tell. */
static noinline void check_clocks(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_TIMER) {
		u64 count = inst->count + ctx->time + perf_counter_clock() - inst->prev;

		if ((s64)(count - inst->due) >= 0 || inst->throttled || (inst->excluded & MODE_IRQ))
			return flush_clocks(ctx);
	}
}

/* What the interrupts of sampling counters have not delivered cannot wait. */
static noinline void flush_overflows(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_PMU)
		if (is_due(inst) || inst->throttled)
			perf_counter_handle_stopped(inst);
	check_clocks(ctx);
}

static __always_inline void unload(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;
	bool needs_slow_path = false;

	perf_counter_pmu_stop(cpu, ctx->slots);
	for_each_active(inst, ctx, SOURCE_PMU) {
		perf_counter_pmu_unload(cpu, inst);
		needs_slow_path |= inst->needs_slow_path;
	}
	if (unlikely(needs_slow_path || !hlist_empty(&ctx->active[SOURCE_TIMER])))
		flush_overflows(ctx);

	ctx->time += perf_counter_clock();
	ctx->cpu = NULL;
}

static __always_inline void
unload_thread(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	unload(cpu, ctx);
	raw_write_seqcount_end(&ctx->seq);
	cpu->task_ctx = NULL;

	/* Let the CPU's own groups have the slots. */
	if (unlikely(cpu->crowded) && ctx->taken && (cpu->ctx.reassign & REASSIGN_CROWDED))
		perf_counter_reassign(cpu, perf_counter_clock());
}

void perf_counter_ctx_load(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	perf_counter_assert_entered();
	if (ctx->task)
		load_thread(cpu, ctx);
	else
		load_and_reassign(cpu, ctx);
}

void perf_counter_ctx_unload(struct perf_counter_context *ctx)
{
	struct perf_counter_cpu *cpu = ctx->cpu;

	perf_counter_assert_owner(ctx);
	if (ctx->task) {
		unload_thread(cpu, ctx);
	} else {
		unload(cpu, ctx);
		cpu->cpu_ctx = NULL;
	}
}

/**
 * perf_counter_republish - tell the running thread whether it may read registers
 *
 * Context: interrupts off.
 */
void perf_counter_republish(void)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_instance *leader;

	if (cpu->task_ctx)
		hlist_for_each_entry(leader, &cpu->task_ctx->mapped, mapped_node)
			__perf_counter_publish(leader);
	perf_counter_leave(cpu);
}

/* Could @to simply go on where @from leaves off? */
static __always_inline bool can_follow(const struct perf_counter_context *from,
				       const struct perf_counter_context *to)
{
	/* A tracepoint would count the rest of the switch for the wrong thread. */
	return to->slots == from->slots && to->taken == from->taken && to->kind == from->kind &&
	       !(from->reassign | to->reassign | to->overdue | to->has_dormant) &&
	       to->migrations == (u32)to->task->se.nr_migrations &&
	       hlist_empty(&to->active[SOURCE_TRACEPOINT]);
}

/* Unload @from and load @to at one instant, if their registers need not stop for that. */
static __always_inline bool switch_directly(struct perf_counter_cpu *cpu,
					    struct perf_counter_context *from,
					    struct perf_counter_context *to)
{
	u64 clock;

	if (unlikely(!hlist_empty(&from->active[SOURCE_TIMER])))
		check_clocks(from);
	if (!can_follow(from, to) || !perf_counter_hand_over(cpu, to))
		return false;

	clock = perf_counter_clock();
	raw_write_seqcount_begin(&to->seq);
	to->time -= clock;
	to->cpu = cpu;
	cpu->task_ctx = to;
	from->time += clock;
	from->cpu = NULL;
	raw_write_seqcount_end(&from->seq);
	return true;
}

/* The thread's control pages are published when it comes back. */
static __always_inline void count_switch(struct perf_counter_context *ctx, unsigned long ip)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_SWITCHES) {
		inst->count++;
		if (unlikely(is_due(inst)))
			perf_counter_advanced(inst, &(struct perf_counter_site){ .ip = ip });
	}
}

/* Both hooks run under the lock of the run queue, where @next is current already. */
void __perf_counter_sched_out(struct perf_counter_context *ctx, struct task_struct *next)
{
	struct perf_counter_context *to = next->perf_counter_ctx;
	struct perf_counter_cpu *cpu = perf_counter_enter();

	cpu->switching = true;
	count_switch(ctx, _RET_IP_);
	if (!to || !switch_directly(cpu, ctx, to))
		unload_thread(cpu, ctx);
	cpu->switching = false;
	perf_counter_leave(cpu);
}

/* Tell a thread of what has happened to it while it was away. */
static __always_inline void catch_up(struct perf_counter_context *ctx, unsigned long ip)
{
	u32 moves = ctx->task->se.nr_migrations - ctx->migrations;

	/* Registers and timers interrupt for what they were owed, but this cannot. */
	if (unlikely(ctx->overdue)) {
		ctx->overdue = false;
		perf_counter_advance(ctx, SOURCE_SWITCHES, 0, ip);
	}
	if (unlikely(moves)) {
		ctx->migrations += moves;
		perf_counter_advance(ctx, SOURCE_MIGRATIONS, moves, ip);
	}
}

static noinline void switch_in(struct perf_counter_context *ctx, unsigned long ip)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (ctx->cpu) {
		restart_readers(ctx);
	} else {
		load_thread(cpu, ctx);
		catch_up(ctx, ip);
	}
	perf_counter_leave(cpu);
}

/* An NMI may update a clock or stop it, but does not move its next overflow. */
static __always_inline bool clocks_are_armed(const struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_TIMER)
		if (!perf_counter_clock_is_armed(ctx->cpu, inst))
			return false;
	return true;
}

static noinline void switch_in_if_needed(struct perf_counter_context *ctx, unsigned long ip)
{
	if (!ctx->cpu || !hlist_empty(&ctx->mapped) || !clocks_are_armed(ctx))
		switch_in(ctx, ip);
}

void __perf_counter_sched_in(struct perf_counter_context *ctx)
{
	if (!ctx->cpu || !hlist_empty(&ctx->active[SOURCE_TIMER]) || !hlist_empty(&ctx->mapped))
		switch_in_if_needed(ctx, _RET_IP_);
}
