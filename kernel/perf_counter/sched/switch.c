// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "hw/count.h"
#include "hw/hand_over.h"
#include "sched/advance.h"
#include "sched/dormant.h"
#include "sched/switch.h"
#include "sched/turns.h"
#include "sched/wait.h"

/* @ctx has just been loaded: set its timer going, and tell its thread. */
static inline void restart_readers(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst, *leader;

	for_each_active(inst, ctx, SOURCE_TIMER)
		if (!perf_counter_clock_is_armed(ctx->sched.cpu, inst) &&
		    !(inst->counts_waits && is_due(inst)))	/* that is left to catch_up() */
			perf_counter_arm_clock(inst);
	hlist_for_each_entry(leader, &ctx->sched.mapped, sched.mapped_node)
		__perf_counter_publish(leader);
}

static void load_and_reassign(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	u64 clock = perf_counter_clock();

	perf_counter_unplace(ctx, ctx->sched.time);
	ctx->sched.cpu = cpu;
	ctx->sched.time -= clock;
	if (ctx->task)
		cpu->sched.task_ctx = ctx;
	else
		cpu->sched.cpu_ctx = ctx;
	perf_counter_reassign(cpu, clock);
	restart_readers(ctx);
}

static u32
conflicts(const struct perf_counter_cpu *cpu, const struct perf_counter_context *ctx)
{
	return (ctx->sched.taken & cpu->ctx.sched.taken) | (ctx->sched.slots & cpu->hw.off_limits) |
	       (ctx->sched.cpu_type ^ cpu->hw.cpu_type);
}

/* Can a thread go on with the slots that it had when it last ran? */
static noinline bool slots_still_fit(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	if (conflicts(cpu, ctx) || (ctx->sched.reassign & REASSIGN_STALE))
		return false;
	if ((ctx->sched.reassign & REASSIGN_BOUND) && ctx->sched.assigned_on != cpu->id)
		return false;
	if (!(ctx->sched.reassign & REASSIGN_CROWDED))
		return true;

	/* The tick may never find a thread that runs in short bursts. */
	if (ctx->sched.time - ctx->sched.turn >= TICK_NSEC) {
		perf_counter_end_turn(ctx, ctx->sched.time, true);
		cpu->sched.thread_first = !cpu->sched.thread_first;
		return false;
	}
	if (ctx->sched.others != (cpu->ctx.sched.taken | cpu->hw.off_limits))
		return false;

	cpu->sched.crowded = true;
	perf_counter_start_tick(cpu);
	return true;
}

static __always_inline void
load_thread(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	if (unlikely(ctx->sched.has_dormant))
		perf_counter_wake_context(ctx);
	if (perf_counter_times_waits(ctx))
		perf_counter_end_wait(ctx);

	raw_write_seqcount_begin(&ctx->sched.seq);
	if (unlikely(conflicts(cpu, ctx) | ctx->sched.reassign) && !slots_still_fit(cpu, ctx)) {
		load_and_reassign(cpu, ctx);
		return;
	}

	ctx->sched.cpu = cpu;
	ctx->sched.time -= perf_counter_clock();
	cpu->sched.task_ctx = ctx;
	for_each_active(inst, ctx, SOURCE_PMU)
		perf_counter_pmu_load(cpu, inst);
	restart_readers(ctx);
	perf_counter_pmu_start(cpu, ctx->sched.slots);
}

static void flush_clocks(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_TIMER) {
		perf_counter_update_clock(inst, perf_counter_now(ctx));
		if (is_due(inst) || is_throttled(inst))
			perf_counter_handle_stopped(inst);
	}
}

/* What the interrupts of sampling counters have not delivered cannot wait. */
static void flush_overflows(struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_PMU)
		if (is_due(inst) || is_throttled(inst))
			perf_counter_handle_stopped(inst);
	flush_clocks(ctx);
}

static __always_inline void unload(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	struct perf_counter_instance *inst;
	bool needs_slow_path = false;

	perf_counter_pmu_stop(cpu, ctx->sched.slots);
	for_each_active(inst, ctx, SOURCE_PMU) {
		perf_counter_pmu_unload(cpu, inst);
		needs_slow_path |= inst->sched.needs_slow_path;
	}
	if (unlikely(needs_slow_path || !hlist_empty(&ctx->sched.active[SOURCE_TIMER])))
		flush_overflows(ctx);

	ctx->sched.time += perf_counter_clock();
	ctx->sched.cpu = NULL;
}

static inline void
unload_thread(struct perf_counter_cpu *cpu, struct perf_counter_context *ctx)
{
	unload(cpu, ctx);
	if (perf_counter_times_waits(ctx))
		perf_counter_begin_wait(ctx);
	raw_write_seqcount_end(&ctx->sched.seq);
	cpu->sched.task_ctx = NULL;

	/* Let the CPU's own groups have the slots. */
	if (unlikely(cpu->sched.crowded) && ctx->sched.taken &&
	    (cpu->ctx.sched.reassign & REASSIGN_CROWDED))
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
	struct perf_counter_cpu *cpu = ctx->sched.cpu;

	perf_counter_assert_owner(ctx);
	if (ctx->task) {
		unload_thread(cpu, ctx);
	} else {
		unload(cpu, ctx);
		cpu->sched.cpu_ctx = NULL;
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

	if (cpu->sched.task_ctx)
		hlist_for_each_entry(leader, &cpu->sched.task_ctx->sched.mapped, sched.mapped_node)
			__perf_counter_publish(leader);
	perf_counter_leave(cpu);
}

/* Could @to simply go on where @from leaves off? */
static bool can_follow(const struct perf_counter_context *from,
		       const struct perf_counter_context *to)
{
	/* A tracepoint would count the rest of the switch for the wrong thread. */
	return to->sched.slots == from->sched.slots && to->sched.taken == from->sched.taken &&
	       to->sched.cpu_type == from->sched.cpu_type &&
	       !(from->sched.reassign | to->sched.reassign |
		 to->sample.overdue | to->sched.has_dormant) &&
	       to->sched.migrations == (u32)to->task->se.nr_migrations &&
	       hlist_empty(&to->sched.active[SOURCE_TRACEPOINT]);
}

/* Unload @from and load @to at one instant, if their registers need not stop for that. */
static bool switch_directly(struct perf_counter_cpu *cpu,
			    struct perf_counter_context *from,
			    struct perf_counter_context *to)
{
	u64 clock;

	if (unlikely((from->sched.hooks | to->sched.hooks) & HOOK_WAIT))
		return false;
	if (unlikely(!hlist_empty(&from->sched.active[SOURCE_TIMER])))
		flush_clocks(from);
	if (!can_follow(from, to) || !perf_counter_hand_over(cpu, to))
		return false;

	clock = perf_counter_clock();
	raw_write_seqcount_begin(&to->sched.seq);
	to->sched.time -= clock;
	to->sched.cpu = cpu;
	cpu->sched.task_ctx = to;
	from->sched.time += clock;
	from->sched.cpu = NULL;
	raw_write_seqcount_end(&from->sched.seq);
	return true;
}

/* The thread's control pages are published when it comes back. */
static void count_switch(struct perf_counter_context *ctx, unsigned long ip)
{
	struct perf_counter_instance *inst;

	for_each_active(inst, ctx, SOURCE_SWITCHES) {
		perf_counter_add_events(inst, 1);
		if (unlikely(is_due(inst)))
			perf_counter_advanced(inst, &(struct perf_counter_site){ .ip = ip });
	}
}

/* Both hooks run under the lock of the run queue, where @next is current already. */
void __perf_counter_sched_out(struct perf_counter_context *ctx, struct task_struct *next)
{
	struct perf_counter_context *to = next->perf_counter_ctx;
	struct perf_counter_cpu *cpu = perf_counter_enter();

	cpu->sched.switching = true;
	count_switch(ctx, _RET_IP_);
	if (!to || !switch_directly(cpu, ctx, to))
		unload_thread(cpu, ctx);
	cpu->sched.switching = false;
	perf_counter_leave(cpu);
}

/* Tell a thread of what has happened to it while it was away. */
static void catch_up(struct perf_counter_context *ctx, unsigned long ip)
{
	u32 moves = ctx->task->se.nr_migrations - ctx->sched.migrations;

	/* Registers and timers interrupt for what they were owed, but this cannot. */
	if (perf_counter_take_overdue(ctx))
		perf_counter_advance(ctx, SOURCE_SWITCHES, 0, ip);
	if (perf_counter_times_waits(ctx))
		perf_counter_sample_waits(ctx, ip);
	if (unlikely(moves)) {
		ctx->sched.migrations += moves;
		perf_counter_advance(ctx, SOURCE_MIGRATIONS, moves, ip);
	}
}

static noinline void switch_in(struct perf_counter_context *ctx, unsigned long ip)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (ctx->sched.cpu) {
		restart_readers(ctx);
	} else {
		load_thread(cpu, ctx);
		catch_up(ctx, ip);
	}
	perf_counter_leave(cpu);
}

/* After a direct switch, most contexts need nothing more. */
void __perf_counter_sched_in(struct perf_counter_context *ctx)
{
	if (!ctx->sched.cpu || !hlist_empty(&ctx->sched.active[SOURCE_TIMER]) ||
	    !hlist_empty(&ctx->sched.mapped))
		switch_in(ctx, _RET_IP_);
}
