// SPDX-License-Identifier: GPL-2.0
/* What a system-management interrupt does to Intel's counters. */
#include <sys/io.h>

#include "bare.h"

#define SMI_PORT		0xb2
#define FREEZE_WHILE_SMM	BIT(14)

/* The instructions that counter 0 sees of an SMI, the firmware's handler included */
static __u64 count_smi(__u64 debugctl)
{
	wrmsr(INTEL_DEBUGCTL, debugctl);
	CHECK_EQ(rdmsr(INTEL_DEBUGCTL), debugctl);
	wrmsr(INTEL_CONTROL, 1);
	start_counter(0, INSTRUCTIONS | KERNEL | ENABLE, 0);
	outb(0, SMI_PORT);
	return rdpmc(0);
}

TEST(freeze_while_smm, is_intel(2))
{
	__u64 frozen = count_smi(FREEZE_WHILE_SMM), all = rdmsr(INTEL_CONTROL);

	CHECK_EQ(all & ~BIT(48), (BIT(model->general) - 1) | (BIT(model->fixed) - 1) << 32);
	CHECK_RANGE(count_smi(0), frozen + 10, frozen + 1000);
	CHECK_EQ(rdmsr(INTEL_CONTROL), 1);
}
