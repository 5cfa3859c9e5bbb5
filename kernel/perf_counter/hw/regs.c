// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>

#include "hw/regs.h"

/* Assume nothing of the hardware from now on. No slot may be loaded. */
void perf_counter_pmu_forget(struct perf_counter_cpu *cpu)
{
	memset(cpu->regs, 0, sizeof(cpu->regs));
	cpu->dirty = 0;
	cpu->nmi = 0;
	cpu->no_irq = 0;
	cpu->kernel = 0;
	cpu->by_nmi = false;
	cpu->ready = false;
}

void perf_counter_pmu_reset(struct perf_counter_cpu *cpu, bool ours)
{
	if (cpu->ready == ours)
		return;

	perf_counter_pmu_forget(cpu);
	perf_counter_pmu.reset(ours);
	perf_counter_pmu.route(!ours);
	cpu->ready = ours;
}

/* An idle PMU keeps its route, which is likely to be wanted again. */
void perf_counter_pmu_route(struct perf_counter_cpu *cpu)
{
	bool nmi = cpu->loaded & cpu->nmi;

	if (cpu->loaded && nmi != cpu->by_nmi) {
		cpu->by_nmi = nmi;
		perf_counter_pmu.route(nmi);
	}
}

/* The next overflow of @inst has moved. It may be in any state. The caller publishes. */
void perf_counter_pmu_rearm(struct perf_counter_instance *inst)
{
	struct perf_counter_cpu *cpu = inst->ctx->cpu;
	u32 runnable;

	if (!cpu || inst->state != STATE_ACTIVE) {
		inst->reg = NULL;
		return;
	}

	runnable = perf_counter_pmu_freeze(cpu, inst->slot_bit);
	perf_counter_pmu_update(inst);
	if (perf_counter_has_wrapped(inst))
		cpu->wrapped = jiffies;
	perf_counter_pmu_arm(inst);
	perf_counter_pmu_thaw(cpu, runnable);
}

static void assign_slot(u32 *set, u32 bit, bool member)
{
	*set = member ? *set | bit : *set & ~bit;
}

void __perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;
	struct perf_counter_reg *reg = &cpu->regs[inst->slot];
	u32 bit = inst->slot_bit;

	/* A CPU runs some threads before it is online, and after. */
	if (unlikely(!cpu->ready))
		perf_counter_pmu_reset(cpu, true);

	if (reg->config != counter->hw.config) {
		reg->config = counter->hw.config;
		perf_counter_pmu.program(inst->slot, reg->config);
	}
	perf_counter_pmu_arm(inst);

	reg->inst = inst;
	reg->process = arch_perf_counter_process();
	inst->reg = reg;

	cpu->dirty |= bit;
	assign_slot(&cpu->nmi, bit, counter->event.nmi);
	assign_slot(&cpu->no_irq, bit, counter->event.exclude_irq);
	assign_slot(&cpu->kernel, bit, !counter->event.exclude_kernel);
	if (counter->event.exclude_irq && cpu->in_irq)
		cpu->runnable &= ~bit;
}

static void wipe(struct perf_counter_cpu *cpu, unsigned int slot)
{
	perf_counter_pmu.write(slot, 0);
	cpu->regs[slot].inst = NULL;
	cpu->dirty &= ~BIT(slot);
}

void __perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	struct task_struct *task = inst->ctx->task;

	/* Its interrupt may be on the way, and will find the slot gone. */
	if (perf_counter_has_wrapped(inst))
		cpu->wrapped = jiffies;

	if (perf_counter_has_wrapped(inst) || is_due(inst) || inst->throttled)
		inst->reg = NULL;

	/* No change of address space need come before user code runs here. */
	if (!task || (task->flags & PF_KTHREAD)) {
		wipe(cpu, inst->slot);
		inst->prev = 0;
	}
}

/**
 * perf_counter_scrub - clear the values that others left in this CPU's registers
 * @process: who is about to be able to read them, as arch_perf_counter_process()
 *
 * Context: interrupts off.
 */
void perf_counter_scrub(u64 process)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	unsigned int slot;

	for_each_slot(slot, cpu->dirty & ~cpu->loaded)
		if (cpu->regs[slot].process != process)
			wipe(cpu, slot);
	perf_counter_leave(cpu);
}

void perf_counter_print_debug(void)
{
	if (!perf_counter_pmu.slots)
		return;

	guard(irqsave)();
	pr_info("perf_counter: CPU#%d: %s, slots loaded %#x\n", smp_processor_id(),
		__this_cpu_read(perf_counter_cpus.ready) ? "ours" : "not ours",
		__this_cpu_read(perf_counter_cpus.loaded));
	perf_counter_pmu.dump();
}
