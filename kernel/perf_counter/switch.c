// SPDX-License-Identifier: GPL-2.0
/*
 * Putting a context on a CPU and taking it off: the context switch.
 *
 * Counters stay active and keep their slots while their thread is away. A switch
 * therefore costs the same however many others are disabled or waiting.
 */
#include "pmu.h"

/* @ctx has just been loaded: set its timer going, and tell its thread. */
static __always_inline void announce(struct perf_counter_context *ctx)
{
	struct perf_counter *counter, *leader;

	for_each_active(counter, ctx, SOURCE_TIMER)
		perf_counter_arm_clock(counter);
	hlist_for_each_entry(leader, &ctx->mapped, mapped_node)
		__perf_counter_publish(leader);
}

static void load_and_replan(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	u64 clock = local_clock();

	perf_counter_unplace(ctx, ctx->time);
	ctx->cpu = cpu;
	ctx->time -= clock;
	if (ctx->task)
		cpu->thread = ctx;
	else
		cpu->wide = ctx;
	perf_counter_replan(cpu, clock);
	announce(ctx);
}

static __always_inline u32
clashes(const struct perf_counter_cpu *cpu, const struct perf_counter_context *ctx)
{
	return (ctx->taken & cpu->ctx.taken) | (ctx->slots & perf_counter_reserved);
}

/* Can a thread go on with the slots that it had when it last ran? */
static noinline bool plan_holds(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	if (clashes(cpu, ctx) || (ctx->plan & PLAN_STALE))
		return false;
	if ((ctx->plan & PLAN_BOUND) && ctx->planned_on != cpu->id)
		return false;
	if (!(ctx->plan & PLAN_CROWDED))
		return true;

	/* The tick may never find a thread that runs in short bursts. */
	if (ctx->time - ctx->turn >= TICK_NSEC) {
		perf_counter_end_turn(ctx, ctx->time, true);
		cpu->thread_first = !cpu->thread_first;
		return false;
	}
	if (ctx->beside != cpu->ctx.taken)
		return false;

	cpu->crowded = true;
	perf_counter_start_tick(cpu);
	return true;
}

static __always_inline void
load_thread(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	struct perf_counter *counter;

	raw_write_seqcount_begin(&ctx->away);
	if (unlikely(clashes(cpu, ctx) | ctx->plan) && !plan_holds(cpu, ctx)) {
		load_and_replan(cpu, ctx);
		return;
	}

	ctx->cpu = cpu;
	ctx->time -= local_clock();
	cpu->thread = ctx;
	for_each_active(counter, ctx, SOURCE_PMU)
		perf_counter_pmu_load(cpu, counter);
	announce(ctx);
	perf_counter_pmu_start(cpu, ctx->slots);
}

/* What the interrupts of sampling counters have not delivered cannot wait. */
static noinline void settle(struct perf_counter_context *ctx)
{
	struct perf_counter *counter;

	for_each_active(counter, ctx, SOURCE_PMU)
		perf_counter_settle(counter);
	for_each_active(counter, ctx, SOURCE_TIMER) {
		perf_counter_update(counter);
		perf_counter_settle(counter);
	}
}

static __always_inline void unload(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	struct perf_counter *counter;
	bool attend = false;

	perf_counter_pmu_stop(cpu, ctx->slots);
	for_each_active(counter, ctx, SOURCE_PMU) {
		perf_counter_pmu_unload(cpu, counter);
		attend |= counter->attend;
	}
	if (unlikely(attend || !hlist_empty(&ctx->active[SOURCE_TIMER])))
		settle(ctx);

	ctx->time += local_clock();
	ctx->cpu = NULL;
}

static __always_inline void
unload_thread(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	unload(cpu, ctx);
	raw_write_seqcount_end(&ctx->away);
	cpu->thread = NULL;

	/* Let the CPU's own groups have the slots. */
	if (unlikely(cpu->crowded) && ctx->taken && (cpu->ctx.plan & PLAN_CROWDED))
		perf_counter_replan(cpu, local_clock());
}

void perf_counter_ctx_load(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	perf_counter_assert_entered();
	if (ctx->task)
		load_thread(cpu, ctx);
	else
		load_and_replan(cpu, ctx);
}

void perf_counter_ctx_unload(struct perf_counter_context *ctx)
{
	struct perf_counter_cpu *cpu = ctx->cpu;

	perf_counter_assert_entered();
	if (ctx->task) {
		unload_thread(cpu, ctx);
	} else {
		unload(cpu, ctx);
		cpu->wide = NULL;
	}
}

/* Both hooks run under the lock of the run queue. */
void __perf_counter_sched_out(struct perf_counter_context *ctx)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (unlikely(!hlist_empty(&ctx->active[SOURCE_SWITCHES])))
		perf_counter_hit(ctx, SOURCE_SWITCHES, 1, _RET_IP_);
	unload_thread(cpu, ctx);
	perf_counter_leave(cpu);
}

void __perf_counter_sched_in(struct perf_counter_context *ctx)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	u64 moves;

	load_thread(cpu, ctx);

	moves = ctx->task->se.nr_migrations - ctx->migrations;
	if (unlikely(moves)) {
		ctx->migrations += moves;
		perf_counter_hit(ctx, SOURCE_MIGRATIONS, moves, _RET_IP_);
	}
	perf_counter_leave(cpu);
}
