// SPDX-License-Identifier: GPL-2.0
#include <linux/bitfield.h>
#include <linux/ptrace.h>

#include "buffer/page.h"
#include "core/refuse.h"
#include "hw/claim.h"
#include "hw/regs.h"
#include "sample/cost.h"
#include "sample/notify.h"
#include "sched/assign.h"
#include "sched/group.h"
#include "source/pmu.h"

/* The parts of PERF_COUNTER_HW_CACHE() */
#define ID_CACHE	GENMASK(15, 8)
#define ID_OP		GENMASK(7, 4)
#define ID_RESULT	GENMASK(3, 0)

static bool is_known(u64 config)
{
	const u64 fields = ID_CACHE | ID_OP | ID_RESULT;

	if (config < PERF_COUNTER_HW_MAX || (config & PERF_COUNTER_RAW_FLAG))
		return true;
	return (config & ~fields) == PERF_COUNTER_HW_CACHE(0, 0, 0) &&
	       FIELD_GET(ID_CACHE, config) < PERF_COUNTER_CACHE_MAX &&
	       FIELD_GET(ID_OP, config) < PERF_COUNTER_CACHE_OP_MAX &&
	       FIELD_GET(ID_RESULT, config) < PERF_COUNTER_CACHE_RESULT_MAX;
}

/* One kind of core is enough here: sched/fit.h knows which ones the counter needs. */
static enum perf_counter_reason encode(struct perf_counter *counter)
{
	unsigned int only = counter->event.core_type, type;
	enum perf_counter_reason reason = 0;

	if (!is_known(counter->event.config))
		return PERF_COUNTER_REASON_UNKNOWN_EVENT;
	if (!perf_counter_pmu.slots)
		return PERF_COUNTER_REASON_NO_PMU;
	if (only && (perf_counter_pmu.nr_cpu_types == 1 ||
		     !test_bit(only - 1, &perf_counter_types_seen)))
		return PERF_COUNTER_REASON_NO_SUCH_CORE;

	for (type = 0; type < perf_counter_pmu.nr_cpu_types; type++) {
		struct perf_counter_hw *hw = &counter->source.encodings[type];

		if (only && type != only - 1)
			continue;
		reason = perf_counter_encode(&counter->event, type, hw);
		if (!reason)
			perf_counter_set_slot(&counter->original, __ffs(hw->slots));
	}
	return counter->original.sched.slot_bit ? 0 : reason;
}

int perf_counter_open_pmu(struct perf_counter *counter, bool on_thread,
			  enum perf_counter_reason *why)
{
	enum perf_counter_reason reason = encode(counter);

	if (reason)
		return perf_counter_refuse(why, reason);
	return perf_counter_claim(counter, on_thread, why);
}

/*
 * Counters that see the kernel stop for the handler, so that those of a group
 * stay in step. Where stopping costs a write for each, a single one runs on; what
 * it counts between being read and being armed is dropped just the same.
 */
static u32 slots_to_stop(const struct perf_counter_cpu *cpu)
{
	u32 kernel;

	if (perf_counter_pmu.global)
		return 0;

	kernel = cpu->hw.loaded & cpu->hw.kernel;
	return kernel & (kernel - 1) ? kernel : 0;
}

/* What the way in has cost is a measure of the way out. */
static bool feeds_itself(const struct perf_counter_cpu *cpu,
			 const struct perf_counter_instance *inst)
{
	return inst->hw.count - inst->sample.due >= inst->sample.period / 32 &&
	       (cpu->hw.kernel & inst->sched.slot_bit);
}

static noinline void handle_and_charge(struct perf_counter_instance *inst,
				       const struct perf_counter_site *site)
{
	cycles_t start = get_cycles();

	perf_counter_handle_due(inst, site);
	perf_counter_charge_irq(inst->counter, start);
}

/* Returns true if a register had passed zero. */
static __always_inline bool
handle_overflows(struct perf_counter_cpu *cpu, const struct perf_counter_site *site)
{
	bool wrapped = false;
	unsigned long left;

	/* An overflow can use up an allowance, and so stop a whole group. */
	for (left = cpu->hw.loaded; left; left &= (left - 1) & cpu->hw.loaded) {
		struct perf_counter_instance *inst = cpu->hw.regs[__ffs(left)].inst;

		perf_counter_pmu_update(inst);
		if (likely(perf_counter_note_wrap(cpu, inst)))
			wrapped = true;
		else if (!is_due(inst))
			continue;

		if (likely(is_due(inst))) {
			if (unlikely(feeds_itself(cpu, inst)))
				handle_and_charge(inst, site);
			else
				perf_counter_handle_due(inst, site);
		}

		if (likely(inst->sched.state == STATE_ACTIVE)) {
			perf_counter_pmu_arm(inst);
			perf_counter_publish_count(inst);
		} else if (in_nmi()) {
			/* KVM may be about to load a global control that it worked out before. */
			perf_counter_pmu_forget_stopped(cpu);
		}
	}
	return wrapped;
}

static noinline bool
stop_and_handle(struct perf_counter_cpu *cpu, const struct perf_counter_site *site, u32 stop)
{
	u32 runnable = perf_counter_pmu_freeze(cpu, stop);
	bool wrapped = handle_overflows(cpu, site);

	perf_counter_pmu_thaw(cpu, runnable);
	return wrapped;
}

/* The work of an NMI that found this CPU in a section. */
static void handle_deferred(struct perf_counter_cpu *cpu)
{
	struct perf_counter_site site = { .ip = cpu->deferred_ip };

	stop_and_handle(cpu, &site, perf_counter_pmu.global ? ALL_SLOTS : slots_to_stop(cpu));
}

/* A slot may have been stopped a moment ago, and not yet been read. */
static noinline bool defer(struct perf_counter_cpu *cpu, struct pt_regs *regs)
{
	unsigned int slot;

	cpu->deferred_ip = instruction_pointer(regs);
	WRITE_ONCE(cpu->deferred, handle_deferred);

	for_each_slot(slot, READ_ONCE(cpu->hw.dirty))
		if (perf_counter_pmu_read(slot) >= 0)
			return true;
	return false;
}

/**
 * perf_counter_interrupt - handle what may be an overflow interrupt
 * @regs: where it landed
 *
 * Context: hard interrupt or NMI.
 * Return: true if one of our registers had overflowed.
 */
bool perf_counter_interrupt(struct pt_regs *regs)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	struct perf_counter_site site = { .regs = regs };
	bool wrapped;
	u32 stop;

	if (unlikely(READ_ONCE(cpu->section)))
		return defer(cpu, regs);

	perf_counter_enter_handler();
	stop = slots_to_stop(cpu);
	wrapped = unlikely(stop) ? stop_and_handle(cpu, &site, stop) : handle_overflows(cpu, &site);
	perf_counter_leave_handler(cpu);
	return wrapped;
}

/**
 * perf_counter_last_overflow - when this CPU last saw one of our registers pass zero
 *
 * An overflow is often dealt with before its interrupt arrives: along with
 * another, or when its counter leaves the CPU.
 *
 * Return: a time in jiffies.
 */
unsigned long perf_counter_last_overflow(void)
{
	return this_cpu_read(perf_counter_cpus.hw.last_overflow);
}
