// SPDX-License-Identifier: GPL-2.0
/*
 * The way of an overflow through the local APIC.
 */
#include <linux/hardirq.h>
#include <linux/perf_counter_pmu.h>

#include <asm/apic.h>
#include <asm/idtentry.h>
#include <asm/nmi.h>

#include "interrupt.h"

/* The entry masks itself when it delivers: on Intel, and under some hypervisors. */
void x86_perf_counter_route(bool nmi)
{
	apic_write(APIC_LVTPC, nmi ? APIC_DM_NMI : PERF_COUNTER_VECTOR);
}

DEFINE_IDTENTRY_SYSVEC(sysvec_perf_counter)
{
	apic_eoi();
	inc_irq_stat(perf_counter_irqs);
	perf_counter_interrupt(regs);
}

/* A late NMI is claimed here: every NMI_UNKNOWN handler would run, and some panic. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!perf_counter_interrupt(regs) && !perf_counter_expects_interrupt())
		return NMI_DONE;

	inc_irq_stat(perf_counter_irqs);
	return NMI_HANDLED;
}

/* Each registered handler costs every NMI, so ours takes the place of the lender's. */
void x86_perf_counter_listen_nmi(bool on)
{
	if (on)
		register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "perf_counter");
	else
		unregister_nmi_handler(NMI_LOCAL, "perf_counter");
	x86_pmu_listen_nmi(!on);
}
