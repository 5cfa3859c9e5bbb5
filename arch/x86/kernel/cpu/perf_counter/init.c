// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters on x86: finding the PMU, and telling the core of it.
 */
#define pr_fmt(fmt) "perf_counter: " fmt

#include <linux/init.h>
#include <linux/printk.h>

#include <asm/cpufeature.h>
#include <asm/perf_counter_share.h>

#include "amd.h"
#include "intel.h"
#include "interrupt.h"
#include "registers.h"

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

/* After perf_events' driver, by the order of linking, and before the watchdog starts. */
static int __init x86_perf_counter_init(void)
{
	struct perf_counter_pmu pmu = { };
	const char *problem = detect(&pmu);

	/* NMIs reach us by way of its handler. */
	if (!problem && !x86_share_has_perf())
		problem = "perf_events has found it broken";
	if (problem) {
		pr_info("no usable PMU (%s), software events only\n", problem);
		return 0;
	}

	x86_use_registers(&pmu);
	x86_use_interrupts(&pmu);
	perf_counter_register_pmu(&pmu);
	pr_info("%s PMU version %u, %u general and %u fixed counters of %u bits%s\n", pmu.name,
		pmu.version, hweight32(pmu.slots & ~pmu.fixed), hweight32(pmu.slots & pmu.fixed),
		pmu.width, pmu.nr_cpu_types > 1 ? " on both kinds of core" : "");
	return 0;
}
early_initcall(x86_perf_counter_init);
