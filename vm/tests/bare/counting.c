// SPDX-License-Identifier: GPL-2.0
/* What counts, on which counter, and in which ring. */
#include "bare.h"

#define TURNS		1000
#define LOOP_LENGTH	(2 * TURNS + 1)

static __u32 timed(__u64 rings, int ring)
{
	allow_user_rdpmc(true);
	start_counter(0, INSTRUCTIONS | rings | ENABLE, 0);
	run(timed_loop, TURNS, ring, 0);
	return readings[1] - readings[0];
}

TEST(instructions, has_pmu())
{
	for (int i = 0; i < model->general; i++)
		CHECK_EQ(count_on(i, INSTRUCTIONS, loop, TURNS), LOOP_LENGTH);
	CHECK_EQ(count(INSTRUCTIONS, nops, 0), NOPS + 1);
	CHECK_EQ(count(INSTRUCTIONS, each_branch, 0), 15);
}

TEST(long_run, has_pmu())
{
	start_counter(1, branches_event() | USER | ENABLE, 0);
	CHECK_EQ(count(INSTRUCTIONS, loop, 5000000), 10000001);
	CHECK_EQ(rdpmc(1), 5000001);
}

TEST(rings, has_pmu())
{
	CHECK_EQ(timed(KERNEL, 0), 2 * TURNS + 3);
	CHECK_EQ(timed(KERNEL, 3), 0);
	CHECK_EQ(timed(USER, 0), 0);
	CHECK_EQ(timed(USER, 3), 2 * TURNS + 3);
	CHECK_EQ(timed(KERNEL | USER, 0), 2 * TURNS + 3);
	CHECK_EQ(timed(KERNEL | USER, 3), 2 * TURNS + 3);
	CHECK_EQ(timed(0, 3), 0);
}

TEST(branches, has_pmu())
{
	CHECK_EQ(count(branches_event(), loop, TURNS), TURNS + 1);
	CHECK_EQ(count(branches_event(), each_branch, 0), 12);
	CHECK_EQ(count(branches_event(), strings, TURNS), 1);
}

TEST(conditional_branches, has_pmu() && (model->version >= 4 || model->family >= 0x17))
{
	CHECK_EQ(count(is_intel(5) ? 0x11c4 : model->intel ? 0x1c4 : 0xd1, each_branch, 0), 5);
}

TEST(faults_do_not_retire, has_pmu())
{
	CHECK_EQ(count(INSTRUCTIONS, faulting, 0), 5);
	CHECK_EQ(traps.faults, 3);
	traps.faults = 0;
}

TEST(rep_counts_once, has_pmu())
{
	CHECK_EQ(count(INSTRUCTIONS, strings, 0), 11);
	CHECK_EQ(count(INSTRUCTIONS, strings, 1), 11);
	CHECK_EQ(count(INSTRUCTIONS, strings, 5000), 11);
}

/* A multiple of 256 runs leaves no fraction of any event. */
#define RUNS		256
#define RUNS_INSNS	(RUNS * 21)
#define RUNS_BRANCHES	(RUNS * 11)
#define RUNS_CYCLES	(RUNS_INSNS + RUNS_BRANCHES)

static void run_loops(void)
{
	for (int i = 0; i < RUNS; i++)
		run(loop, 10, 3, 0);
}

static __u64 count_loops(__u64 event)
{
	start_counter(0, event | USER | ENABLE, 0);
	run_loops();
	return rdpmc(0);
}

TEST(intel_stand_ins, has_stand_ins() && model->intel)
{
	CHECK_EQ(count_loops(0x003c), RUNS_CYCLES);
	CHECK_EQ(count_loops(0x4f2e), RUNS_INSNS / 16);
	CHECK_EQ(count_loops(0x412e), RUNS_INSNS / 256);
	CHECK_EQ(count_loops(0x00c5), RUNS_BRANCHES / 32);
	CHECK_EQ(count_loops(0x0076), 0);
	CHECK_EQ(count_loops(0x00c2), 0);
}

TEST(amd_stand_ins, has_stand_ins() && !model->intel)
{
	bool zen = model->family >= 0x17;

	CHECK_EQ(count_loops(0x0076), RUNS_CYCLES);
	CHECK_EQ(count_loops(zen ? 0xff60 : 0x077d), RUNS_INSNS / 16);
	CHECK_EQ(count_loops(zen ? 0x0964 : 0x077e), RUNS_INSNS / 256);
	CHECK_EQ(count_loops(0x00c3), RUNS_BRANCHES / 32);
	CHECK_EQ(count_loops(zen ? 0x077d : 0xff60), 0);
	CHECK_EQ(count_loops(0x003c), 0);
	CHECK_EQ(count_loops(0x00c4), 0);
	if (model->family >= 0x19)
		CHECK_EQ(count_loops(0x100000120), RUNS_CYCLES * 3 / 4);
}

TEST(fixed_counters, has_stand_ins() && model->fixed)
{
	wrmsr(INTEL_FIXED_CONTROL, 0x222);
	run_loops();
	CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED), 0);

	wrmsr(INTEL_CONTROL, 7ULL << 32);
	run_loops();
	CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED), RUNS_INSNS);
	CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED + 1), RUNS_CYCLES);
	if (!is_intel(5))
		CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED + 2), RUNS_CYCLES * 3 / 4);
}

TEST(wiring, has_stand_ins())
{
	for (int i = 0; i < model->general; i++) {
		bool wired = model->family != 0x15 || i < 3;

		CHECK_EQ(count_on(i, cycles_event(), loop, TURNS), wired ? 3 * TURNS + 2 : 0);
		CHECK_EQ(count_on(i, branches_event(), loop, TURNS), TURNS + 1);
	}
}

TEST(golden_cove_wiring, has_stand_ins() && is_intel(5))
{
	for (int i = 0; i < model->general; i++) {
		CHECK_EQ(count_on(i, 0x81d0, loop, TURNS) > 0, i < 4);
		CHECK_EQ(count_on(i, 0x0e12, loop, TURNS) > 0, i < 4 || is_intel(6));
		CHECK_EQ(count_on(i, 0x04a4, loop, TURNS) > 0, i == 0);
		CHECK_EQ(count_on(i, 0x412e, loop, TURNS) > 0, true);
	}
}

TEST(top_down, has_stand_ins() && is_intel(5))
{
	__u64 slots = (is_intel(6) ? 8 : 6) * RUNS_CYCLES, metrics;

	CHECK_EQ(count_loops(0x01a4), slots);
	CHECK_EQ(count_loops(0x02c2), slots / 2);
	CHECK_EQ(count_loops(0x04a4), slots / 16);
	CHECK_EQ(count_loops(0x019c), slots * 3 / 16);
	CHECK_EQ(count_loops(0x02a4), slots / 4);

	wrmsr(INTEL_METRICS, 0);
	wrmsr(INTEL_FIXED_CONTROL, 0x2000);
	wrmsr(INTEL_CONTROL, BIT(35) | BIT(48));
	run_loops();
	CHECK_EQ(rdpmc(INTEL_RDPMC_FIXED + 3), slots);

	/* The same four shares, of 255, with the first in the lowest byte */
	metrics = rdpmc(BIT(29));
	CHECK_EQ((__u32)metrics, 128 | 15 << 8 | 48 << 16 | 64 << 24);
	CHECK_EQ(rdmsr(INTEL_METRICS), metrics);
	wrmsr(INTEL_METRICS, 0);
	CHECK_EQ(rdmsr(INTEL_METRICS), 0);
	wrmsr(INTEL_METRICS, metrics);
	CHECK_EQ(rdmsr(INTEL_METRICS), metrics);
}

TEST(needs_enable, has_pmu())
{
	start_counter(0, INSTRUCTIONS | USER, 0);
	run(loop, TURNS, 3, 0);
	CHECK_EQ(rdpmc(0), 0);
}

TEST(needs_global_control, has_global())
{
	wrmsr(control_msr(), BIT(1));
	CHECK_EQ(count_on(0, INSTRUCTIONS, loop, TURNS), 0);
	CHECK_EQ(count_on(1, INSTRUCTIONS, loop, TURNS), LOOP_LENGTH);
}

TEST(host_only_needs_svm, !model->intel && model->version)
{
	CHECK_EQ(count(INSTRUCTIONS | BIT(41), loop, TURNS), 0);
}

TEST(wraps_at_the_width, has_pmu())
{
	start_counter(0, INSTRUCTIONS | USER | ENABLE, -LOOP_LENGTH - 1);
	run(loop, TURNS, 3, 0);
	CHECK_EQ(rdpmc(0), value_mask());
	run(loop, TURNS, 3, 0);
	CHECK_EQ(rdpmc(0), LOOP_LENGTH - 1);
}
