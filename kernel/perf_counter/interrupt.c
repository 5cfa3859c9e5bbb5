// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts: the PMU's own, and everybody's for the sake of exclude_irq.
 */
#include <linux/jiffies.h>
#include <linux/ptrace.h>

#include "pmu.h"

DEFINE_STATIC_KEY_DEFERRED_FALSE(perf_counter_irqs, HZ);

/*
 * Counters that see the kernel stop for the handler, so that those of a group
 * stay in step. Where stopping costs a write for each, a lone one runs on; what
 * it counts between being read and being armed is dropped just the same.
 */
static __always_inline u32 slots_to_stop(u32 kernel)
{
	if (perf_counter_pmu.global)
		return ALL_SLOTS;
	return kernel & (kernel - 1) ? kernel : 0;
}

static __always_inline bool
handle_overflows(struct perf_counter_cpu *cpu, const struct perf_counter_site *site)
{
	u32 kernel = cpu->loaded & cpu->kernel;
	cycles_t start = get_cycles();
	u32 gate = perf_counter_pmu_freeze(cpu, slots_to_stop(kernel));
	bool ours = perf_counter_pmu.global && perf_counter_pmu.ack();
	bool feeds_itself = false;
	unsigned int slot;

	for_each_slot(slot, cpu->loaded) {
		struct perf_counter *counter = cpu->regs[slot].counter;

		/* An overflow can use up an allowance, and so stop a whole group. */
		if (unlikely(!(cpu->loaded & BIT(slot))))
			continue;

		perf_counter_pmu_update(counter);
		if (is_due(counter)) {
			/* What the way in has cost is a measure of the way out. */
			if (unlikely(counter->count - counter->due >= counter->period / 32))
				feeds_itself |= kernel & BIT(slot);
			perf_counter_overflow(counter, site);
		} else if (!perf_counter_has_wrapped(counter)) {
			continue;
		}

		ours = true;
		if (likely(counter->state == STATE_ACTIVE)) {
			perf_counter_pmu_arm(counter);
			perf_counter_publish_count(counter);
		}
	}

	if (ours)
		cpu->wrapped = jiffies;

	/* Unmask only now: Haswell interrupts again while a register is not rearmed. */
	perf_counter_pmu.route(cpu->by_nmi);
	perf_counter_pmu_thaw(cpu, gate);
	if (unlikely(feeds_itself))
		perf_counter_note_cost(cpu, start);
	return ours;
}

/**
 * perf_counter_interrupt - handle what may be an overflow interrupt
 * @regs: where it landed
 *
 * Context: hard interrupt or NMI.
 * Return: true if a register had overflowed.
 */
bool perf_counter_interrupt(struct pt_regs *regs)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	struct perf_counter_site site = { .regs = regs };
	bool ours;

	if (unlikely(!cpu->ready))
		return false;

	if (unlikely(READ_ONCE(cpu->busy))) {
		cpu->deferred_ip = instruction_pointer(regs);
		cpu->wrapped = jiffies;
		WRITE_ONCE(cpu->deferred, true);
		return false;
	}

	perf_counter_enter();
	ours = handle_overflows(cpu, &site);
	perf_counter_leave(cpu);
	return ours;
}

/* Do the work of the NMIs that found this CPU busy. */
void perf_counter_replay(struct perf_counter_cpu *cpu)
{
	do {
		struct perf_counter_site site = { .ip = cpu->deferred_ip };

		perf_counter_enter();
		WRITE_ONCE(cpu->deferred, false);
		if (cpu->ready)
			handle_overflows(cpu, &site);
		barrier();
		WRITE_ONCE(cpu->busy, false);
	} while (READ_ONCE(cpu->deferred));
}

/**
 * perf_counter_expects_interrupt - could an NMI that nobody claims be ours?
 *
 * An overflow is often dealt with before its interrupt arrives: along with
 * another, or when its counter leaves the CPU.
 *
 * Return: true if this CPU has seen an overflow lately.
 */
bool perf_counter_expects_interrupt(void)
{
	return jiffies - this_cpu_read(perf_counter_cpus.wrapped) <= HZ;
}

/*
 * Called as each hardware interrupt handler starts and ends, so it visits no
 * counter. The hooks can be turned off between the two, but not while a slot is
 * stopped, and the IPI that turns them on again clears @irq_since.
 */
void __perf_counter_irq(bool enter)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_context *ctx;

	cpu->in_irq = enter && (cpu->loaded & cpu->no_irq);
	if (enter) {
		if (cpu->in_irq)
			perf_counter_pmu_freeze(cpu, cpu->no_irq);
		cpu->irq_since = local_clock();
	} else if (cpu->irq_since) {
		u64 spent = local_clock() - cpu->irq_since;

		for_each_loaded(ctx, cpu)
			ctx->irq_time += spent;
		cpu->irq_since = 0;
		perf_counter_pmu_thaw(cpu, ALL_SLOTS);
	}
	perf_counter_leave(cpu);
}
