// SPDX-License-Identifier: GPL-2.0
/*
 * A guest that has the whole PMU while it runs. All hardware counters leave guests out
 * then (hw/claim.h), so they merely stand aside.
 *
 * Their groups keep their places, and start again as of the instant when they stopped.
 * So the times are those of any other counter that leaves guests out, and a clock in
 * such a group misses nothing. The hypervisor keeps interrupts off in between.
 */
#include <linux/export.h>

#include "hw/regs.h"
#include "sched/group.h"

/**
 * perf_counter_lend_pmu - leave this CPU's PMU to a guest, with nothing of ours in it
 *
 * Context: interrupts off, until perf_counter_reclaim_pmu().
 */
void perf_counter_lend_pmu(void)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	u32 runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	struct perf_counter_instance *leader, *next;
	struct perf_counter_context *ctx;

	cpu->sched.lent_at = perf_counter_clock();
	for_each_loaded(ctx, cpu)
		list_for_each_entry_safe(leader, next, &ctx->sched.placed, sched.queue_node)
			if (leader->sched.slots)
				perf_counter_deactivate(leader,
							ctx->sched.time + cpu->sched.lent_at);
	perf_counter_pmu_give_up(cpu, ALL_SLOTS);
	perf_counter_pmu_thaw(cpu, runnable);
	perf_counter_leave(cpu);
}
EXPORT_SYMBOL_GPL(perf_counter_lend_pmu);

/**
 * perf_counter_reclaim_pmu - take it back, with all of its counters stopped
 *
 * Context: interrupts off.
 */
void perf_counter_reclaim_pmu(void)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	u32 runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	struct perf_counter_instance *leader;
	struct perf_counter_context *ctx;

	/* The guest has had the route of overflows too. */
	if (cpu->hw.joined)
		perf_counter_pmu.route(cpu->hw.by_nmi);

	for_each_loaded(ctx, cpu)
		list_for_each_entry(leader, &ctx->sched.placed, sched.queue_node)
			if (leader->sched.state == STATE_WAITING)
				perf_counter_activate(leader, ctx->sched.time + cpu->sched.lent_at);
	perf_counter_pmu_thaw(cpu, runnable);
	perf_counter_leave(cpu);
}
EXPORT_SYMBOL_GPL(perf_counter_reclaim_pmu);
