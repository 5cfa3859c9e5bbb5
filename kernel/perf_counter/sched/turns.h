/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which groups are on the PMU, when that is not simply all of them.
 *
 * Groups choose by rank: those of privileged users before all others, and among
 * either, pinned ones first, the CPU's before the thread's. The rest queue, and a
 * queue is served until a group does not fit. So the cost of assigning follows
 * the number of slots, not of groups, and a large group cannot be starved.
 *
 * The scheduler's tick may be off, so turns and throttling have their own. It is
 * never cancelled: it lapses when it finds nothing to do.
 */
#ifndef _PERF_COUNTER_SCHED_TURNS_H
#define _PERF_COUNTER_SCHED_TURNS_H

#include "core/cpu.h"
#include "sched/group.h"

void perf_counter_unplace(struct perf_counter_context *ctx, u64 now);
void perf_counter_evict(struct perf_counter_context *ctx, u32 slots, u64 now);
struct perf_counter_instance *perf_counter_next_in_line(struct perf_counter_context *ctx);
void perf_counter_end_turn(struct perf_counter_context *ctx, u64 now, bool chose_first);
void perf_counter_reassign(struct perf_counter_cpu *cpu, u64 clock);
void perf_counter_start_tick(struct perf_counter_cpu *cpu);
void perf_counter_reserve(unsigned int nr);
void perf_counter_init_tick(struct perf_counter_cpu *cpu);

static inline bool perf_counter_needs_resched(const struct perf_counter_cpu *cpu,
					      const struct perf_counter_context *ctx)
{
	return unlikely(ctx->sched.reassign & REASSIGN_STALE) || unlikely(cpu->sched.crowded);
}

/* Follows each change to the groups of @ctx, except in an overflow. */
static inline void perf_counter_resched(struct perf_counter_context *ctx, u64 now)
{
	struct perf_counter_cpu *cpu = ctx->sched.cpu;

	if (cpu && perf_counter_needs_resched(cpu, ctx))
		perf_counter_reassign(cpu, now - ctx->sched.time);
}

/* Give @inst a reason to be off, or take reasons away, with all that follows. */
static inline void perf_counter_toggle(struct perf_counter_instance *inst, bool on,
				       u8 reasons)
{
	struct perf_counter_context *ctx = inst->ctx;
	u64 now = perf_counter_now(ctx);

	if (on)
		perf_counter_turn_on(inst, reasons, now);
	else
		perf_counter_turn_off(inst, reasons, now);
	perf_counter_resched(ctx, now);
}

#endif /* _PERF_COUNTER_SCHED_TURNS_H */
