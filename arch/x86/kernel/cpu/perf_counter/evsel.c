// SPDX-License-Identifier: GPL-2.0
/*
 * An event select and its counter, which have the same form on Intel and AMD.
 */
#define pr_fmt(fmt) "perf_counter: " fmt

#include <linux/errno.h>
#include <linux/init.h>
#include <linux/nospec.h>
#include <linux/printk.h>
#include <linux/smp.h>

#include <asm/msr.h>

#include "evsel.h"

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
