// SPDX-License-Identifier: GPL-2.0
/*
 * The way of an overflow through the local APIC, to the side whose counter it is.
 *
 * There is one entry for all counters. On Intel, and under some hypervisors, it
 * masks itself when it delivers, and loses what comes while it is masked. So whoever
 * unmasks it must have looked at the counters of both sides.
 */
#include <linux/hardirq.h>

#include <asm/apic.h>
#include <asm/idtentry.h>
#include <asm/nmi.h>
#include <asm/perf_counter_share.h>
#include <asm/perf_event.h>

#include "interrupt.h"
#include "registers.h"

/* What a handler found: how many overflows of ours, and how many of perf_events' */
struct found {
	int ours, peers;
};

void x86_perf_counter_route(bool nmi)
{
	u32 lvt = nmi ? APIC_DM_NMI : PERF_COUNTER_VECTOR;

	__this_cpu_write(x86_share.lvt, lvt);
	apic_write(APIC_LVTPC, lvt);
}

/*
 * Everything stands still from before the status is read until the entry is open
 * again. So no overflow is lost, and perf_events never sees one of ours.
 */
static __always_inline struct found handle_paused(struct x86_share *share, struct pt_regs *regs)
{
	struct found found = { };
	u64 status;

	share->unpaused = 0;
	barrier();
	wrmsrl(x86_registers.global_control, 0);

	rdmsrl(x86_registers.status, status);
	status &= x86_slots_to_bits(GENMASK(PERF_COUNTER_MAX_SLOTS - 1, 0)) & ~share->peer_bits;
	if (likely(status)) {
		wrmsrl(x86_registers.status_clear, status);
		found.ours = status & (status - 1) ? 2 : 1;
		perf_counter_interrupt(regs);
		/* Read it late: a trace of Intel PT has not been standing still. */
		rdmsrl(x86_registers.status, status);
	}
	if (unlikely(!found.ours || (status & ~GLOBAL_STATUS_COND_CHG) || share->peer_wants_all))
		found.peers = x86_share_call_peer(regs);

	/* Unmask only now: Haswell interrupts again while an overflow is pending. */
	apic_write(APIC_LVTPC, share->lvt);
	barrier();
	share->unpaused = ~0ULL;
	x86_share_write_global(share, x86_registers.global_control);
	return found;
}

/* With no status to ask: a counter starts with its top bit set. */
static __always_inline bool peer_has_overflowed(const struct x86_share *share)
{
	u32 left;

	for (left = share->peer_bits; left; left &= left - 1)
		if (!(arch_perf_counter_read(__ffs(left)) & BIT_ULL(AMD_COUNTER_WIDTH - 1)))
			return true;
	return false;
}

DEFINE_IDTENTRY_SYSVEC(sysvec_perf_counter)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);

	apic_eoi();
	inc_irq_stat(perf_counter_irqs);
	if (unlikely(!share->joined))
		return;

	if (x86_registers.global_control) {
		handle_paused(share, regs);
	} else {
		perf_counter_interrupt(regs);
		apic_write(APIC_LVTPC, share->lvt);
	}
}

/* perf_events' handler passes every NMI here, on a CPU that we have joined. */
int x86_perf_counter_nmi(struct pt_regs *regs)
{
	struct x86_share *share = this_cpu_ptr(&x86_share);
	bool routed_here = share->lvt == APIC_DM_NMI;
	struct found found = { };

	if (!x86_registers.global_control) {
		found.ours = perf_counter_interrupt(regs);
		apic_write(APIC_LVTPC, share->lvt);
		if (unlikely(!found.ours || peer_has_overflowed(share))) {
			found.peers = x86_share_call_peer(regs);
			apic_write(APIC_LVTPC, share->lvt);
		}
	} else if (likely(share->unpaused)) {
		found = handle_paused(share, regs);
	} else {
		/* The route changed under an interrupt, whose handler sees to both sides. */
		return routed_here;
	}

	/* An overflow that is on its way by vector has not caused this NMI. */
	if (unlikely(!routed_here))
		return found.peers;
	if (unlikely(!found.ours))
		return found.peers ?: x86_registers.late_nmis && perf_counter_wrapped_lately();

	inc_irq_stat(perf_counter_irqs);
	return found.ours + found.peers;
}
