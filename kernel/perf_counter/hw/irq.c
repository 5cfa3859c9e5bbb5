// SPDX-License-Identifier: GPL-2.0
/*
 * Everybody's interrupts, for the sake of exclude_irq.
 */
#include "hw/regs.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_irqs, HZ);

/*
 * Called as each hardware interrupt handler starts and ends, so it visits no
 * counter. The hooks can be turned off between the two, but not while a slot is
 * stopped. That leaves @irq_since set, so it means nothing outside a handler.
 */
void __perf_counter_irq(bool enter)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	struct perf_counter_context *ctx;

	if (enter ? !perf_counter_hook_is_used(HOOK_IRQ) : !cpu->hw.irq_since) {
		cpu->hw.irq_since = 0;
		return;
	}

	perf_counter_enter();
	cpu->hw.in_irq = enter && (cpu->hw.loaded & cpu->hw.no_irq);
	if (enter) {
		if (cpu->hw.in_irq)
			perf_counter_pmu_freeze(cpu, cpu->hw.no_irq);
		cpu->hw.irq_since = perf_counter_clock();
	} else {
		u64 spent = perf_counter_clock() - cpu->hw.irq_since;

		for_each_loaded(ctx, cpu)
			ctx->hw.irq_time += spent;
		cpu->hw.irq_since = 0;
		perf_counter_pmu_thaw(cpu, ALL_SLOTS);
	}
	perf_counter_leave(cpu);
}
