// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters on x86: finding the PMU, and telling the core of it.
 */
#define pr_fmt(fmt) "perf_counter: " fmt

#include <linux/init.h>
#include <linux/nmi.h>
#include <linux/perf_counter_pmu.h>
#include <linux/printk.h>

#include <asm/cpufeature.h>

#include "amd.h"
#include "intel.h"
#include "interrupt.h"
#include "rdpmc.h"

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
		.listen_nmi	= x86_perf_counter_listen_nmi,
		.route		= x86_perf_counter_route,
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
