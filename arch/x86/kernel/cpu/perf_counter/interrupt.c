// SPDX-License-Identifier: GPL-2.0
/*
 * The way of an overflow through the local APIC, to the side whose counter it is.
 *
 * There is one entry for all counters. On Intel, and under some hypervisors, it
 * masks itself when it delivers, and loses what comes while it is masked. So whoever
 * unmasks it must see to the counters of both sides.
 */
#include <linux/hardirq.h>
#include <linux/init.h>
#include <linux/jiffies.h>

#include <asm/apic.h>
#include <asm/idtentry.h>
#include <asm/nmi.h>
#include <asm/perf_counter_share.h>
#include <asm/perf_event.h>

#include "interrupt.h"
#include "registers.h"

/* What a handler found: how many overflows of ours, and how many of perf_events' */
struct found {
	int ours, perf;
};

/* When the entry was last changed, in jiffies */
static DEFINE_PER_CPU(unsigned long, rerouted);

static void route(bool nmi)
{
	u32 lvt = nmi ? APIC_DM_NMI : PERF_COUNTER_VECTOR;

	__this_cpu_write(rerouted, jiffies);
	barrier();
	__this_cpu_write(x86_share.lvt, lvt);
	apic_write(APIC_LVTPC, lvt);
}

static void unmask(void)
{
	apic_write(APIC_LVTPC, __this_cpu_read(x86_share.lvt));
}

static inline u64 read_status(void)
{
	u64 status;

	rdmsrl(x86_registers.status, status);
	return status & ~GLOBAL_STATUS_COND_CHG;
}

/* perf_events routes the entry as it would alone. */
static noinline int call_perf(struct pt_regs *regs)
{
	int handled = x86_share_call_perf(regs);

	unmask();
	return handled;
}

/* Intel's processor trace can do so with no counter running. */
static bool perf_may_interrupt(const struct x86_share *share)
{
	return !x86_registers.late_nmis || share->perf_running;
}

/*
 * The counters in @pause, which has all of ours, stand still from before the status
 * is read until the entry is open again. So perf_events never sees an overflow of ours.
 */
static __always_inline struct found
handle_paused(struct x86_share *share, struct pt_regs *regs, u64 pause, bool nmi)
{
	const u64 counters = x86_slots_to_bits(GENMASK(PERF_COUNTER_MAX_SLOTS - 1, 0));
	struct found found = { };
	u64 status, ours;
	bool done;

	share->paused = pause;
	barrier();
	wrmsrl(x86_registers.global_control, share->perf_running & ~pause);

	status = read_status();
	ours = status & counters & ~share->perf_bits;
	if (likely(ours)) {
		wrmsrl(x86_registers.status_clear, ours);
		found.ours = ours & (ours - 1) ? 2 : 1;
		perf_counter_interrupt(regs);
	}

	/* Unmask late: Haswell interrupts again while an overflow is pending. */
	done = ours && status == ours && !share->perf_wants_all;
	if (likely(done))
		unmask();
	if (unlikely(!done || (perf_may_interrupt(share) && read_status())))
		found.perf = call_perf(regs);

	barrier();
	share->paused = 0;
	if (unlikely(!(share->running | (share->perf_running & pause))))
		return found;
	if (nmi)
		wrmsrl(x86_registers.global_control, share->perf_running | share->running);
	else
		x86_share_write_global(share, x86_registers.global_control);
	return found;
}

DEFINE_IDTENTRY_SYSVEC(sysvec_perf_counter)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);

	apic_eoi();
	inc_irq_stat(perf_counter_irqs);
	if (unlikely(!share->joined))
		return;

	/* perf_events may have come since this was raised, and must cause no NMI in it. */
	if (x86_registers.global_control) {
		handle_paused(share, regs, ~0ULL, false);
	} else {
		perf_counter_interrupt(regs);
		unmask();
	}
}

/* Could an NMI that was raised at @then, in jiffies, still come? perf_events waits as long. */
static bool may_be_late(unsigned long then)
{
	return x86_registers.late_nmis && jiffies - then <= HZ / 10;
}

/* On AMD, an NMI can still be on its way when the entry has been changed to our vector. */
static inline bool routed_as_nmi(void)
{
	return likely(__this_cpu_read(x86_share.lvt) == APIC_DM_NMI) ||
	       may_be_late(__this_cpu_read(rerouted));
}

/* How many NMIs @found accounts for. An overflow that was @routed by vector is none. */
static inline int claim(struct found found, bool routed)
{
	if (unlikely(!routed))
		return found.perf;
	if (unlikely(!found.ours))
		return found.perf ?: may_be_late(perf_counter_last_overflow());

	inc_irq_stat(perf_counter_irqs);
	return found.ours + found.perf;
}

static int nmi_with_status(struct pt_regs *regs)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);
	bool routed = routed_as_nmi();

	/* It has landed in the handler of our vector, which sees to both sides. */
	if (unlikely(share->paused))
		return routed;
	return claim(handle_paused(share, regs, ~share->perf_bits, true), routed);
}

/* With no status to ask: a counter starts with its top bit set. */
static bool perf_has_overflowed(void)
{
	u32 left;

	for (left = __this_cpu_read(x86_share.perf_bits); left; left &= left - 1)
		if (!(arch_perf_counter_read(__ffs(left)) & BIT_ULL(AMD_COUNTER_WIDTH - 1)))
			return true;
	return false;
}

static int nmi_without_status(struct pt_regs *regs)
{
	bool routed = routed_as_nmi();
	bool ours = perf_counter_interrupt(regs);

	unmask();
	if (likely(ours && !perf_has_overflowed()))
		return claim((struct found){ 1, 0 }, routed);
	return claim((struct found){ ours, call_perf(regs) }, routed);
}

DEFINE_STATIC_CALL(x86_perf_counter_nmi, nmi_with_status);

/* Call once the registers are described. */
void __init x86_use_interrupts(struct perf_counter_pmu *pmu)
{
	pmu->route = route;
	if (!x86_registers.global_control)
		static_call_update(x86_perf_counter_nmi, nmi_without_status);
}
