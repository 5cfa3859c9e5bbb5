// SPDX-License-Identifier: GPL-2.0
#include "hw/regs.h"

/* This CPU is coming online or is dying. The first time, find out what it has. */
void perf_counter_pmu_set_usable(struct perf_counter_cpu *cpu, bool usable)
{
	u32 slots;

	if (usable && !cpu->hw.slots) {
		WRITE_ONCE(cpu->hw.cpu_type, perf_counter_identify(&slots));
		WRITE_ONCE(cpu->hw.slots, slots);
	}
	cpu->hw.usable = usable;
}

/*
 * Overflows are NMIs while perf_events is here, or a counter of ours asks for that.
 * An idle PMU keeps its route, which is likely to be wanted again.
 */
void perf_counter_pmu_route(struct perf_counter_cpu *cpu)
{
	bool nmi = cpu->hw.perf.present ||
		   (cpu->hw.loaded ? cpu->hw.loaded & cpu->hw.nmi : cpu->hw.by_nmi);

	if (nmi != cpu->hw.by_nmi) {
		cpu->hw.by_nmi = nmi;
		perf_counter_pmu.route(nmi);
	}
	cpu->hw.reroutes = !cpu->hw.perf.present && (nmi || cpu->hw.nmi);
}

/* The next overflow of @inst has moved. It may be in any state. The caller publishes. */
void perf_counter_pmu_rearm(struct perf_counter_instance *inst)
{
	struct perf_counter_cpu *cpu = inst->ctx->sched.cpu;
	u32 runnable;

	if (!cpu || inst->sched.state != STATE_ACTIVE) {
		perf_counter_pmu_forget(inst);
		return;
	}

	runnable = perf_counter_pmu_freeze(cpu, inst->sched.slot_bit);
	perf_counter_pmu_update(inst);
	perf_counter_note_wrap(cpu, inst);
	perf_counter_pmu_arm(inst);
	perf_counter_pmu_thaw(cpu, runnable);
}

static void assign_slot(u32 *set, u32 bit, bool member)
{
	*set = member ? *set | bit : *set & ~bit;
}

static void set_up(struct perf_counter_cpu *cpu, const struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;
	struct perf_counter_reg *reg = &cpu->hw.regs[inst->sched.slot];
	u32 bit = inst->sched.slot_bit;

	if (reg->config != counter->source.encodings[cpu->hw.cpu_type].config) {
		reg->config = counter->source.encodings[cpu->hw.cpu_type].config;
		perf_counter_pmu.program(inst->sched.slot, reg->config);
		cpu->hw.programmed |= bit;
	}
	cpu->hw.slot_use[inst->sched.slot] = counter->slot_use;
	assign_slot(&cpu->hw.nmi, bit, counter->event.nmi);
	assign_slot(&cpu->hw.no_irq, bit, counter->event.exclude_irq);
	assign_slot(&cpu->hw.kernel, bit, !counter->event.exclude_kernel);
	if (counter->event.exclude_irq && cpu->hw.in_irq)
		cpu->hw.runnable &= ~bit;
	if (counter->event.nmi)
		cpu->hw.reroutes = true;
}

void __perf_counter_pmu_load(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;
	struct perf_counter_reg *reg = &cpu->hw.regs[inst->sched.slot];

	if (unlikely(reg->config != counter->source.encodings[cpu->hw.cpu_type].config ||
		     cpu->hw.slot_use[inst->sched.slot] != counter->slot_use ||
		     (counter->slot_use & (SLOT_NMI | SLOT_NO_IRQ))))
		set_up(cpu, inst);

	reg->inst = inst;
	reg->process = arch_perf_counter_process();
	inst->hw.reg = reg;
	cpu->hw.dirty |= inst->sched.slot_bit;
	perf_counter_pmu_arm(inst);
}

static void wipe(struct perf_counter_cpu *cpu, unsigned int slot)
{
	perf_counter_pmu.write(slot, 0);
	cpu->hw.regs[slot].inst = NULL;
	cpu->hw.regs[slot].stopped_at = 0;
	cpu->hw.dirty &= ~BIT(slot);
}

/* Leave nothing of ours in @slots, which are not loaded. */
void perf_counter_pmu_give_up(struct perf_counter_cpu *cpu, u32 slots)
{
	unsigned int slot;

	for_each_slot(slot, slots & cpu->hw.programmed) {
		perf_counter_pmu.program(slot, 0);
		cpu->hw.regs[slot].config = 0;
		wipe(cpu, slot);
	}
	cpu->hw.programmed &= ~slots;
	cpu->hw.nmi &= ~slots;
}

void __perf_counter_pmu_unload(struct perf_counter_cpu *cpu, struct perf_counter_instance *inst)
{
	struct task_struct *task = inst->ctx->task;

	if (perf_counter_note_wrap(cpu, inst) || is_due(inst) || is_throttled(inst))
		perf_counter_pmu_forget(inst);

	/* No change of address space need come before user code runs here. */
	if (!task || (task->flags & PF_KTHREAD)) {
		wipe(cpu, inst->sched.slot);
		inst->hw.prev = 0;
	}
}

/* The registers that we have stopped may run again behind our back. */
void perf_counter_pmu_forget_stopped(struct perf_counter_cpu *cpu)
{
	unsigned int slot;

	for_each_slot(slot, cpu->hw.programmed & ~cpu->hw.loaded)
		cpu->hw.regs[slot].inst = NULL;
}

/* The old address space may live on. It must not see what @slots count for the new one. */
void perf_counter_pmu_note_exec(struct perf_counter_cpu *cpu, u32 slots)
{
	unsigned int slot;

	for_each_slot(slot, slots)
		if (cpu->hw.regs[slot].process != NO_PROCESS)
			cpu->hw.regs[slot].process = arch_perf_counter_process();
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

	for_each_slot(slot, cpu->hw.programmed & ~cpu->hw.loaded)
		if (((cpu->hw.dirty & BIT(slot)) && cpu->hw.regs[slot].process != process) ||
		    perf_counter_pmu_has_restarted(cpu, slot))
			wipe(cpu, slot);

	/* A thread may have taken its registers over, values and all. */
	for_each_slot(slot, cpu->sched.task_ctx ? cpu->sched.task_ctx->sched.slots : 0) {
		if (cpu->hw.regs[slot].process == NO_PROCESS) {
			perf_counter_pmu_rearm(cpu->hw.regs[slot].inst);
			cpu->hw.regs[slot].process = process;
		}
	}
	perf_counter_leave(cpu);
	return cpu->hw.programmed;
}

/**
 * perf_counter_reprogram - have the back end set up this CPU's slots again
 *
 * Context: interrupts off.
 */
void perf_counter_reprogram(void)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	u32 runnable = perf_counter_pmu_freeze(cpu, ALL_SLOTS);
	unsigned int slot;

	for_each_slot(slot, cpu->hw.programmed)
		perf_counter_pmu.program(slot, cpu->hw.regs[slot].config);
	perf_counter_pmu_thaw(cpu, runnable);
	perf_counter_leave(cpu);
}

void perf_counter_print_debug(void)
{
	const struct perf_counter_cpu *cpu;

	guard(irqsave)();
	cpu = this_cpu_ptr(&perf_counter_cpus);
	if (!cpu->hw.slots)
		return;

	pr_info("perf_counter: CPU#%d: slots loaded %#x, programmed %#x\n", cpu->id, cpu->hw.loaded,
		cpu->hw.programmed);
	perf_counter_pmu.dump(cpu->hw.slots);
}
