// SPDX-License-Identifier: GPL-2.0
/* Intel's events that follow a clock, against a clock of the same rate. */
#include "bare.h"

#define HPET_CONTROL	((__u32 *)0xfed00010)
#define HPET_COUNTER	((__u32 *)0xfed000f0)	/* 100 MHz */

#define CLOCK		0x013c
#define TURNS		100000

static __u32 now(void)
{
	if (is_intel(5))
		return __builtin_ia32_rdtsc();
	__atomic_store_n(HPET_CONTROL, 1, __ATOMIC_RELAXED);
	return __atomic_load_n(HPET_COUNTER, __ATOMIC_RELAXED);
}

/* Start a counter by a write to @msr. It must keep time, however little retires. */
static void check_keeps_time(__u32 msr, __u64 value, __u32 counter)
{
	__u32 outer = now(), inner, ticks;

	wrmsr(msr, value);
	inner = now();
	for (int i = 0; i < 1000; i++)
		cpuid(0);
	inner = now() - inner;
	ticks = rdpmc(counter);
	outer = now() - outer;
	CHECK_RANGE(ticks, inner - 1, outer + 1);
}

TEST(keeps_time, is_intel(1))
{
	check_keeps_time(select_msr(0), CLOCK | KERNEL | ENABLE, 0);
}

TEST(reference_cycles_keep_time, is_intel(5))
{
	wrmsr(INTEL_FIXED_CONTROL, 0x100);
	check_keeps_time(INTEL_CONTROL, BIT(34), INTEL_RDPMC_FIXED + 2);
}

TEST(time_goes_by_ring, is_intel(1))
{
	start_counter(0, CLOCK | USER | ENABLE, 0);
	run(loop, TURNS, 0, 0);
	CHECK_EQ(rdpmc(0), 0);
	run(loop, TURNS, 3, 0);
	CHECK_RANGE(rdpmc(0), TURNS / 1000, value_mask() / 2);
}

TEST(time_overflows, is_intel(1))
{
	write_lvt(VECTOR_PMI);
	start_counter(0, CLOCK | USER | INTERRUPT | ENABLE, -100);
	run(loop, TURNS, 3, INTERRUPTS_ON);
	CHECK_EQ(traps.pmis, 1);
	CHECK_RANGE(traps.pmi_ecx, TURNS / 2, TURNS);
}
