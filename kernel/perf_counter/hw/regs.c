// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>

#include "hw/regs.h"

/*
 * Overflows are NMIs while the peer is here, or a counter of ours asks for that.
 * An idle PMU keeps its route, which is likely to be wanted again.
 */
void perf_counter_pmu_route(struct perf_counter_cpu *cpu)
{
	bool nmi = cpu->peer.present || (cpu->loaded ? cpu->loaded & cpu->nmi : cpu->by_nmi);

	if (nmi != cpu->by_nmi) {
		cpu->by_nmi = nmi;
		perf_counter_pmu.route(nmi);
	}
	cpu->reroutes = !cpu->peer.present && (nmi || cpu->nmi);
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

static noinline void set_up(struct perf_counter_cpu *cpu, const struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;
	struct perf_counter_reg *reg = &cpu->regs[inst->slot];
	u32 bit = inst->slot_bit;

	if (reg->config != counter->hw[cpu->kind].config) {
		reg->config = counter->hw[cpu->kind].config;
		perf_counter_pmu.program(inst->slot, reg->config);
		cpu->programmed |= bit;
	}
	cpu->slot_use[inst->slot] = counter->slot_use;
	assign_slot(&cpu->nmi, bit, counter->event.nmi);
	assign_slot(&cpu->no_irq, bit, counter->event.exclude_irq);
	assign_slot(&cpu->kernel, bit, !counter->event.exclude_kernel);
	if (counter->event.exclude_irq && cpu->in_irq)
		cpu->runnable &= ~bit;
	if (counter->event.nmi)
		cpu->reroutes = true;
}

void __perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;
	struct perf_counter_reg *reg = &cpu->regs[inst->slot];

	if (unlikely(reg->config != counter->hw[cpu->kind].config ||
		     cpu->slot_use[inst->slot] != counter->slot_use ||
		     (counter->slot_use & (SLOT_NMI | SLOT_NO_IRQ))))
		set_up(cpu, inst);

	reg->inst = inst;
	reg->process = arch_perf_counter_process();
	inst->reg = reg;
	cpu->dirty |= inst->slot_bit;
	perf_counter_pmu_arm(inst);
}

static void wipe(struct perf_counter_cpu *cpu, unsigned int slot)
{
	perf_counter_pmu.write(slot, 0);
	cpu->regs[slot].inst = NULL;
	cpu->regs[slot].stopped_at = 0;
	cpu->dirty &= ~BIT(slot);
}

/* Leave nothing of ours in @slots, which are not loaded. */
void perf_counter_pmu_give_up(struct perf_counter_cpu *cpu, u32 slots)
{
	unsigned int slot;

	for_each_slot(slot, slots & cpu->programmed) {
		perf_counter_pmu.program(slot, 0);
		cpu->regs[slot].config = 0;
		wipe(cpu, slot);
	}
	cpu->programmed &= ~slots;
	cpu->nmi &= ~slots;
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
 * Context: interrupts off. The caller has the control pages published afterwards.
 * Return: the slots that are ours, and that nobody else may clear.
 */
u32 perf_counter_scrub(u64 process)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	unsigned int slot;

	for_each_slot(slot, cpu->programmed & ~cpu->loaded)
		if (((cpu->dirty & BIT(slot)) && cpu->regs[slot].process != process) ||
		    perf_counter_pmu_has_strayed(cpu, slot))
			wipe(cpu, slot);

	/* A thread may have taken its registers over, values and all. */
	for_each_slot(slot, cpu->task_ctx ? cpu->task_ctx->slots : 0) {
		if (cpu->regs[slot].process == NO_PROCESS) {
			perf_counter_pmu_rearm(cpu->regs[slot].inst);
			cpu->regs[slot].process = process;
		}
	}
	perf_counter_leave(cpu);
	return cpu->programmed;
}

void perf_counter_print_debug(void)
{
	const struct perf_counter_cpu *cpu;

	guard(irqsave)();
	cpu = this_cpu_ptr(&perf_counter_cpus);
	if (!cpu->slots)
		return;

	pr_info("perf_counter: CPU#%d: slots loaded %#x, programmed %#x\n", cpu->id, cpu->loaded,
		cpu->programmed);
	perf_counter_pmu.dump(cpu->slots);
}
