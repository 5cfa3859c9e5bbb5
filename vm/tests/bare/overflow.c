// SPDX-License-Identifier: GPL-2.0
/* When and how an overflow interrupts. */
#include "bare.h"

#define SAMPLE		(USER | INTERRUPT | ENABLE)
#define TURNS		100000

static void arm(__u32 lvt, __u64 select, int period)
{
	traps = (struct traps){};
	write_lvt(lvt);
	start_counter(0, select, -period);
}

static void check_pmi(int vector, const char *ip)
{
	CHECK_EQ(traps.pmis, 1);
	CHECK_EQ(traps.pmi_vector, vector);
	CHECK_EQ((__u32)traps.pmi_ip, (__u32)ip);
}

static const int periods[] = { 1, 2, 3, 100, 511, 512, 513, 1024, 1100 };

TEST(by_vector, has_pmu())
{
	for (unsigned int i = 0; i < ARRAY_SIZE(periods); i++) {
		arm(VECTOR_PMI, INSTRUCTIONS | SAMPLE, periods[i]);
		run(nops, 0, 3, INTERRUPTS_ON);
		check_pmi(VECTOR_PMI, nops + periods[i] + skid);
		CHECK_EQ(rdpmc(0), NOPS + 1 - periods[i]);
	}
}

TEST(by_nmi_in_ring_0, has_pmu())
{
	for (unsigned int i = 0; i < ARRAY_SIZE(periods); i++) {
		arm(LVT_NMI, 0, periods[i]);
		run(armed_nops, select_msr(0), 0, 0);
		check_pmi(VECTOR_NMI, armed_nops_start + periods[i] - 1 + skid);
	}
}

/* The interrupt comes after @insns of the loop, and then the skid. */
static void check_pmi_in_loop(int insns)
{
	insns += skid;
	check_pmi(VECTOR_PMI, loop + insns % 2);
	CHECK_EQ(traps.pmi_ecx, TURNS - (insns + 1) / 2);
}

TEST(in_a_loop, has_pmu())
{
	for (int period = 77776; period <= 77777; period++) {
		arm(VECTOR_PMI, INSTRUCTIONS | SAMPLE, period);
		run(loop, TURNS, 3, INTERRUPTS_ON);
		check_pmi_in_loop(period);

		arm(VECTOR_PMI, branches_event() | SAMPLE, period);
		run(loop, TURNS, 3, INTERRUPTS_ON);
		check_pmi_in_loop(2 * period);

		if (simulated)
			continue;
		arm(VECTOR_PMI, cycles_event() | SAMPLE, 3 * period);
		run(loop, TURNS, 3, INTERRUPTS_ON);
		check_pmi_in_loop(2 * period);
	}
}

TEST(fixed_counter, has_pmu() && model->fixed)
{
	write_lvt(VECTOR_PMI);
	wrmsr(INTEL_FIXED0, -5000 & value_mask());
	wrmsr(INTEL_FIXED_CONTROL, 0xa);
	wrmsr(INTEL_CONTROL, BIT(32));
	run(loop, TURNS, 3, INTERRUPTS_ON);
	check_pmi_in_loop(5000);
	CHECK_EQ(rdmsr(INTEL_STATUS), BIT(32));
}

TEST(vector_waits_for_sti, has_pmu())
{
	arm(VECTOR_PMI, 0, 10);
	run(armed_sti, select_msr(0), 0, 0);
	check_pmi(VECTOR_PMI, armed_sti_end);
}

TEST(halt_ends_the_skid, has_pmu() && skid)
{
	arm(VECTOR_PMI, 0, 2);
	run(armed_halt, select_msr(0), 0, INTERRUPTS_ON);
	check_pmi(VECTOR_PMI, armed_halt_end);
}

TEST(only_intel_masks_the_lvt, has_pmu())
{
	arm(VECTOR_PMI, INSTRUCTIONS | SAMPLE, 10);
	start_counter(1, INSTRUCTIONS | SAMPLE, -500);
	run(nops, 0, 3, INTERRUPTS_ON);
	CHECK_EQ(traps.pmis, model->intel ? 1 : 2);
	CHECK_EQ(read_lvt(), model->intel ? VECTOR_PMI | LVT_MASKED : VECTOR_PMI);
}

TEST(masked_lvt_loses_it, has_pmu())
{
	arm(VECTOR_PMI | LVT_MASKED, INSTRUCTIONS | SAMPLE, 10);
	run(nops, 0, 3, INTERRUPTS_ON);
	write_lvt(VECTOR_PMI);
	run(nops, 0, 3, INTERRUPTS_ON);
	CHECK_EQ(traps.pmis, 0);
}

TEST(needs_the_interrupt_bit, has_pmu())
{
	arm(VECTOR_PMI, INSTRUCTIONS | USER | ENABLE, 10);
	run(nops, 0, 3, INTERRUPTS_ON);
	CHECK_EQ(traps.pmis, 0);
}

TEST(status_stays_until_cleared, has_global())
{
	start_counter(0, INSTRUCTIONS | SAMPLE, -10);
	start_counter(1, INSTRUCTIONS | SAMPLE, -20);
	run(nops, 0, 3, 0);
	start_counter(0, 0, 0);
	CHECK_EQ(rdmsr(status_msr()), 3);
	wrmsr(status_clear_msr(), 1);
	CHECK_EQ(rdmsr(status_msr()), 2);
}
