// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters on x86: what Intel and AMD have in common. That is the
 * way of an overflow through the local APIC, and borrowing the PMU.
 */
#define pr_fmt(fmt) "perf_counter: " fmt

#include <linux/hardirq.h>
#include <linux/init.h>
#include <linux/nmi.h>
#include <linux/nospec.h>
#include <linux/printk.h>

#include <asm/apic.h>
#include <asm/idtentry.h>
#include <asm/msr.h>
#include <asm/nmi.h>

#include "perf_counter.h"

/* The entry masks itself when it delivers: on Intel, and under some hypervisors. */
static void route(bool nmi)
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
static void listen_nmi(bool on)
{
	if (on)
		register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "perf_counter");
	else
		unregister_nmi_handler(NMI_LOCAL, "perf_counter");
	x86_pmu_listen_nmi(!on);
}

static int claim(void)
{
	int err;

	hardlockup_detector_perf_yield(true);
	err = x86_pmu_borrow();
	if (err)
		hardlockup_detector_perf_yield(false);
	return err;
}

static void release(void)
{
	x86_pmu_return();
	hardlockup_detector_perf_yield(false);
}

/* Make an event select. @generic has the codes of the generic events. */
int x86_perf_counter_encode(const struct perf_counter_hw_event *event, const u64 *generic,
			    u64 raw_bits, struct perf_counter_hw *hw)
{
	u64 code = event->config & ~PERF_COUNTER_RAW_FLAG;

	if (!(event->config & PERF_COUNTER_RAW_FLAG))
		code = generic[array_index_nospec((unsigned long)code, PERF_COUNTER_HW_MAX)];
	else if (code & ~raw_bits)
		return -EINVAL;

	/* Even a counter without a period interrupts, so that we can widen it. */
	hw->config = code | EVSEL_INTERRUPT | (event->exclude_user ? 0 : EVSEL_USER) |
		     (event->exclude_kernel ? 0 : EVSEL_KERNEL);
	return 0;
}

/* Some hypervisors announce registers that fault, or that forget what is written. */
bool __init x86_perf_counter_probe(u32 evsel, u32 counter)
{
	const u64 pattern = 0x5a5a;
	u64 value;

	return !wrmsrl_safe(evsel, 0) && !wrmsrl_safe(counter, pattern) &&
	       !rdmsrl_safe(counter, &value) && value == pattern && !wrmsrl_safe(counter, 0);
}

void x86_perf_counter_dump_msr(const char *name, unsigned int nr, u32 msr)
{
	u64 value;

	rdmsrl(msr, value);
	pr_info("CPU#%d: %-13s %2u: %016llx\n", smp_processor_id(), name, nr, value);
}

static const char *__init detect(struct perf_counter_pmu *pmu)
{
	if (!boot_cpu_has(X86_FEATURE_APIC))
		return "no local APIC";
	if (cpu_feature_enabled(X86_FEATURE_XENPV))
		return "Xen PV, which gives overflows to perf_events alone";

	switch (boot_cpu_data.x86_vendor) {
	case X86_VENDOR_INTEL:
		return intel_perf_counter_init(pmu);
	case X86_VENDOR_AMD:
	case X86_VENDOR_HYGON:
		return amd_perf_counter_init(pmu);
	default:
		return "unknown vendor";
	}
}

/* Early, so as to probe the registers before the NMI watchdog uses them. */
static int __init x86_perf_counter_init(void)
{
	struct perf_counter_pmu pmu = {
		.claim		= claim,
		.release	= release,
		.expose		= x86_perf_counter_expose,
		.listen_nmi	= listen_nmi,
		.route		= route,
	};
	const char *problem = detect(&pmu);

	if (problem) {
		pr_info("no usable PMU (%s), software events only\n", problem);
		return 0;
	}

	perf_counter_register_pmu(&pmu);
	pr_info("%s PMU version %u, %u general and %u fixed counters of %u bits\n", pmu.name,
		pmu.version, hweight32(pmu.slots & ~pmu.fixed), hweight32(pmu.fixed), pmu.width);
	return 0;
}
early_initcall(x86_perf_counter_init);
