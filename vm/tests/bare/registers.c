// SPDX-License-Identifier: GPL-2.0
/* Which registers exist, which bits they hold, and what raises #GP. */
#include "bare.h"

#define LEAF_EMULATOR	0x40000f00
#define V6_GENERAL0	0x1900
#define V6_FIXED0	0x1980
#define V6_CFG_B	2
#define V6_CFG_C	3
#define PDCM		BIT(15)
#define HYPERVISOR	BIT(31)
#define SYSCALL		BIT(11)
#define PERFCTR_CORE	BIT(23)

static void check_absent(__u32 msr)
{
	CHECK_GP(rdmsr(msr));
	CHECK_GP(wrmsr(msr, 0));
}

/* Each bit outside @valid must fault, and leave the register as it was. */
static void check_bits(__u32 msr, __u64 valid)
{
	for (int bit = 0; bit < 64; bit++) {
		wrmsr(msr, 0);
		if (valid & BIT(bit))
			wrmsr(msr, BIT(bit));
		else
			CHECK_GP(wrmsr(msr, BIT(bit)));
		CHECK_EQ(rdmsr(msr), valid & BIT(bit));
	}
}

TEST(identity, true)
{
	struct cpuid leaf = cpuid(1);

	CHECK_EQ(cpuid(0).ecx, model->intel ? 0x6c65746e : 0x444d4163);	/* "ntel", "cAMD" */
	CHECK_EQ((leaf.eax >> 8 & 0xf) + (leaf.eax >> 20 & 0xff), model->family);
	CHECK_EQ(leaf.ecx & HYPERVISOR, HYPERVISOR);
	CHECK_EQ(cpuid(LEAF_EMULATOR).edx, 0x554d5045);			/* "EPMU" */
}

TEST(intel_cpuid, model->intel)
{
	int fixed = model->lesser_general ? 3 : model->fixed;
	struct cpuid leaf = cpuid(0xa);

	CHECK_EQ(leaf.eax & 0xff, model->version);
	CHECK_EQ(leaf.eax >> 8 & 0xff, model->lesser_general ?: model->general);
	CHECK_EQ(leaf.eax >> 16 & 0xff, model->width);
	CHECK_EQ(leaf.ebx & 0x7f, 0);
	CHECK_EQ(leaf.ecx, is_intel(5) ? BIT(fixed) - 1 : 0);
	CHECK_EQ(leaf.edx & 0x1f, fixed);
	CHECK_EQ(leaf.edx >> 5 & 0xff, model->fixed ? model->width : 0);
	CHECK_EQ(cpuid(1).ecx & PDCM, model->version >= 2 ? PDCM : 0);
}

TEST(hybrid_cpuid, is_intel(5))
{
	CHECK_EQ(cpuid(7).edx >> 15 & 1, model->lesser_general > 0);
	CHECK_EQ(cpuid(0x1a).eax >> 24, model->lesser_general ? 0x40 : 0);
	CHECK_EQ(cpuid_at(7, 1).eax >> 8 & 1, is_intel(6));
}

TEST(leaf_0x23, is_intel(6))
{
	CHECK_EQ(cpuid(0).eax, 0x23);
	CHECK_EQ(cpuid(0x23).eax, 0xb);
	CHECK_EQ(cpuid_at(0x23, 1).eax, BIT(model->general) - 1);
	CHECK_EQ(cpuid_at(0x23, 1).ebx, BIT(model->fixed) - 1);
	CHECK_EQ(cpuid_at(0x23, 3).eax, 0xdff);
}

/* Baselines depend on these. */
TEST(instruction_set, model->intel || model->family > 6)
{
	bool v3 = is_intel(5) || model->family >= 0x1a;

	CHECK_EQ(cpuid(1).ecx & ~PDCM, v3 ? 0xb6d83203 : 0x80982201);
	CHECK_EQ(cpuid(7).ebx, v3 ? 0x328 : 0);
	CHECK_EQ(cpuid(0x80000001).edx & SYSCALL, SYSCALL);
}

TEST(amd_cpuid, !model->intel)
{
	CHECK_EQ(cpuid(0x80000001).ecx & PERFCTR_CORE, model->version ? PERFCTR_CORE : 0);
	CHECK_EQ(cpuid(0x80000000).eax >= 0x80000022, model->version == 2);
	if (model->version == 2) {
		CHECK_EQ(cpuid(0x80000022).eax, 1);
		CHECK_EQ(cpuid(0x80000022).ebx, model->general);
	}
}

TEST(counters_are_distinct, has_pmu())
{
	for (int i = 0; i < model->general; i++)
		start_counter(i, 0x10 + i, 100 + i);
	for (int i = 0; i < model->fixed; i++)
		wrmsr(INTEL_FIXED0 + i, 200 + i);

	for (int i = 0; i < model->general; i++) {
		CHECK_EQ(rdmsr(select_msr(i)), 0x10 + i);
		CHECK_EQ(rdmsr(counter_msr(i)), 100 + i);
		CHECK_EQ(rdpmc(i), 100 + i);
	}
	for (int i = 0; i < model->fixed; i++) {
		CHECK_EQ(rdmsr(INTEL_FIXED0 + i), 200 + i);
		CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED + i), 200 + i);
	}
}

TEST(absent_intel_registers, !model->fake)
{
	int general = model->intel ? model->general : 0;

	check_absent(INTEL_SELECT0 + general);
	check_absent(INTEL_PMC0 + general);
	if (!is_intel(5))
		check_absent(INTEL_METRICS);
	check_absent(V6_GENERAL0 + (is_intel(6) ? 4 * general : 0));
	check_absent(V6_FIXED0 + (is_intel(6) ? 4 * model->fixed : 0));
	check_absent(INTEL_FIXED0 + model->fixed);
	check_absent(INTEL_ALIAS0 + (is_intel(4) ? general : 0));
	if (!model->intel || model->version < 2)
		for (__u32 msr = INTEL_FIXED_CONTROL; msr <= INTEL_STATUS_CLEAR; msr++)
			check_absent(msr);
}

TEST(absent_amd_registers, !model->fake)
{
	bool core = !model->intel && model->version;

	if (model->intel)
		check_absent(AMD_LEGACY_SELECT0);
	check_absent(AMD_CORE_SELECT0 + (core ? 2 * model->general : 0));
	if (model->intel || model->version < 2)
		for (__u32 msr = AMD_STATUS; msr <= AMD_STATUS_CLEAR; msr++)
			check_absent(msr);
}

TEST(select_bits, has_pmu())
{
	__u64 valid = 0xffdfffff;

	if (model->intel && model->version >= 3)
		valid |= BIT(21);		/* AnyThread */
	if (is_intel(6))
		valid |= 0xff1000000000;	/* a second unit mask, and EQ */
	if (!model->intel && model->version)
		valid |= 0x30f00000000;		/* host, guest, and more of the event */
	check_bits(select_msr(0), valid);
}

TEST(global_bits, has_global())
{
	check_bits(control_msr(), (BIT(model->general) - 1) | (BIT(model->fixed) - 1) << 32 |
				  (is_intel(5) ? BIT(48) : 0));
	CHECK_EQ(control_at_reset, BIT(model->general) - 1);
	CHECK_GP(wrmsr(status_msr(), 0));
}

TEST(fixed_bits, has_pmu() && model->fixed)
{
	check_bits(INTEL_FIXED_CONTROL, is_intel(5) ? 0xffff : is_intel(3) ? 0xfff : 0xbbb);
	check_bits(INTEL_FIXED0, value_mask());
	CHECK_GP(wrmsr(INTEL_STATUS_CLEAR, BIT(model->general)));
	CHECK_GP(wrmsr(INTEL_CAPABILITIES, 0));
	CHECK_EQ(rdmsr(INTEL_CAPABILITIES), is_intel(5) ? 0xb000 : is_intel(4) ? 0x3000 : 0x1000);
}

TEST(pebs_stays_off, has_global() && model->intel)
{
	check_bits(INTEL_PEBS_ENABLE, 0);
}

TEST(intel_writes_extend_bit_31, has_pmu() && model->intel)
{
	wrmsr(INTEL_PMC0, 0x127fffffff);
	CHECK_EQ(rdpmc(0), 0x7fffffff);
	wrmsr(INTEL_PMC0, 0x80000000);
	CHECK_EQ(rdpmc(0), value_mask() - 0x7fffffff);
}

TEST(intel_aliases_take_every_bit, is_intel(4))
{
	check_bits(INTEL_ALIAS0, value_mask());
	wrmsr(INTEL_ALIAS0 + 1, 0x1280000000);
	CHECK_EQ(rdmsr(INTEL_PMC0 + 1), 0x1280000000);
}

TEST(v6_addresses, is_intel(6))
{
	check_bits(V6_GENERAL0, value_mask());
	for (int i = 0; i < model->general; i++) {
		wrmsr(V6_GENERAL0 + 4 * i, 100 + i);
		wrmsr(V6_GENERAL0 + 4 * i + 1, 0x10 + i);
		CHECK_EQ(rdpmc(i), 100 + i);
		CHECK_EQ(rdmsr(select_msr(i)), 0x10 + i);
	}
	for (int i = 0; i < model->fixed; i++) {
		wrmsr(V6_FIXED0 + 4 * i, 200 + i);
		CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED + i), 200 + i);
	}
	check_absent(V6_GENERAL0 + 4 * model->general + V6_CFG_B);
	check_absent(V6_FIXED0 + 1);
}

/* Counter 0 overflows early in a loop of 100 instructions, and that reloads both. */
TEST(v6_reload, is_intel(6))
{
	for (int i = 0; i < 2; i++) {
		wrmsr(V6_GENERAL0 + 4 * i + V6_CFG_B, BIT(0));
		wrmsr(V6_GENERAL0 + 4 * i + V6_CFG_C, (__u32)(i ? -5000 : -1000));
		start_counter(i, INSTRUCTIONS | USER | ENABLE | (i ? 0 : INTERRUPT),
			      i ? 0 : -10);
	}
	run(loop, 50, 3, 0);
	CHECK_RANGE(rdpmc(0), value_mask() - 1000, value_mask() - 900);
	CHECK_RANGE(rdpmc(1), value_mask() - 5000, value_mask() - 4900);
	for (int i = 0; i < 2; i++)
		wrmsr(V6_GENERAL0 + 4 * i + V6_CFG_B, 0);
}

TEST(amd_writes_take_the_width, !model->intel)
{
	wrmsr(counter_msr(0), 0xffff123480000000);
	CHECK_EQ(rdpmc(0), 0x123480000000);
}

TEST(amd_legacy_names_stay, !model->intel)
{
	start_counter(3, 0x13, 103);
	CHECK_EQ(rdmsr(AMD_LEGACY_SELECT0 + 3), 0x13);
	CHECK_EQ(rdmsr(AMD_LEGACY_COUNTER0 + 3), 103);
}

TEST(rdpmc_index, true)
{
	CHECK_GP(rdpmc(model->general));
	CHECK_GP(rdpmc(INTEL_RDPMC_FIXED + model->fixed));
}

TEST(rdpmc_permission, has_pmu())
{
	CHECK_GP(run(reads_pmc, 0, 3, 0));
	allow_user_rdpmc(true);
	run(reads_pmc, 0, 3, 0);
}

TEST(msr_tally, has_pmu())
{
	struct cpuid before = cpuid(LEAF_EMULATOR), after;

	start_counter(0, 0, 0);
	rdmsr(counter_msr(0));
	rdpmc(0);
	wrmsr(0x174, rdmsr(0x174));	/* SYSENTER_CS */
	after = cpuid(LEAF_EMULATOR);
	CHECK_EQ(after.eax - before.eax, 3);
	CHECK_EQ(after.ebx - before.ebx, 1);
	CHECK_EQ(after.ecx - before.ecx, 1);
}

TEST(fake_only_pretends, model->fake)
{
	start_counter(0, INSTRUCTIONS | USER | ENABLE, 5);
	run(loop, 1000, 3, 0);
	CHECK_EQ(rdmsr(select_msr(0)), 0);
	CHECK_EQ(rdmsr(counter_msr(0)), 0);
	CHECK_EQ(rdpmc(0), 0);
}
