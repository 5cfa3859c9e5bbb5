// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/ptrace.h>

#include "buffer/page.h"
#include "core/refuse.h"
#include "hw/claim.h"
#include "hw/regs.h"
#include "sample/cost.h"
#include "sched/assign.h"
#include "sched/group.h"
#include "source/pmu.h"

static int encode(const struct perf_counter_hw_event *event, struct perf_counter_hw *hw,
		  enum perf_counter_reason *why)
{
	bool generic = !(event->config & PERF_COUNTER_RAW_FLAG);
	int err;

	if (generic && event->config >= PERF_COUNTER_HW_MAX)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_UNKNOWN_EVENT);
	if (!perf_counter_pmu.slots)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NO_PMU);
	if (event->core_type)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NO_SUCH_CORE);
	if (generic && !(perf_counter_pmu.events & BIT(event->config)))
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);

	err = perf_counter_pmu.encode(event, hw);
	if (err == -EINVAL)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_RAW_RESERVED);
	if (err || !hw->slots)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);
	return 0;
}

int perf_counter_open_pmu(struct perf_counter *counter, bool on_thread,
			  enum perf_counter_reason *why)
{
	int err = encode(&counter->event, &counter->hw, why);

	if (err)
		return err;

	perf_counter_set_slot(&counter->original, __ffs(counter->hw.slots));
	return perf_counter_claim(counter, on_thread, why);
}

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
	u32 runnable = perf_counter_pmu_freeze(cpu, slots_to_stop(kernel));
	bool ours = perf_counter_pmu.global && perf_counter_pmu.ack();
	unsigned int slot;

	for_each_slot(slot, cpu->loaded) {
		struct perf_counter_instance *inst = cpu->regs[slot].inst;

		/* An overflow can use up an allowance, and so stop a whole group. */
		if (unlikely(!(cpu->loaded & BIT(slot))))
			continue;

		perf_counter_pmu_update(inst);
		if (is_due(inst)) {
			/* What the way in has cost is a measure of the way out. */
			bool feeds_itself = (kernel & BIT(slot)) &&
					    inst->count - inst->due >= inst->period / 32;

			perf_counter_handle_due(inst, site);
			if (unlikely(feeds_itself))
				start = perf_counter_charge_irq(inst->counter, start);
		} else if (!perf_counter_has_wrapped(inst)) {
			continue;
		}

		ours = true;
		if (likely(inst->state == STATE_ACTIVE)) {
			perf_counter_pmu_arm(inst);
			perf_counter_publish_count(inst);
		}
	}

	if (ours)
		cpu->wrapped = jiffies;

	/* Unmask only now: Haswell interrupts again while a register is not rearmed. */
	perf_counter_pmu.route(cpu->by_nmi);
	perf_counter_pmu_thaw(cpu, runnable);
	return ours;
}

/* The work of an NMI that found this CPU busy. */
static void handle_deferred(struct perf_counter_cpu *cpu)
{
	struct perf_counter_site site = { .ip = cpu->deferred_ip };

	if (cpu->ready)
		handle_overflows(cpu, &site);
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
		WRITE_ONCE(cpu->deferred, handle_deferred);
		return false;
	}

	perf_counter_enter();
	ours = handle_overflows(cpu, &site);
	perf_counter_leave(cpu);
	return ours;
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
