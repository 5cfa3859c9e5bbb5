// SPDX-License-Identifier: GPL-2.0
/* What a run cost, and which of many was the cheapest. */
#include <cpuid.h>
#include <limits.h>
#include <sys/param.h>

#include "bench.h"

#define LEAF_EMULATOR		0x40000f00
#define EMULATOR_SIGNATURE	0x554d5045	/* "EPMU" */
#define CALIBRATION_RUNS	100

bool emulated;
int nr_runs = 30;

static long timing_overhead;

/* So far on this CPU. scripts/bench-profile finds a run by these calls, and meter_add(). */
__attribute__((__noipa__)) struct tally tally(void)
{
	struct tally now = {};
	__u32 ebx, edx;

	if (emulated)
		__cpuid(LEAF_EMULATOR, now.msr_writes, ebx, now.rdpmcs, edx);
	return now;
}

struct cost cost_since(struct tally before, __u32 ticks)
{
	struct tally now = tally();

	return (struct cost){
		.ticks = ticks - timing_overhead,
		.msr_writes = now.msr_writes - before.msr_writes,
		.rdpmcs = now.rdpmcs - before.rdpmcs,
	};
}

struct meter meter_for(int runs)
{
	return (struct meter){ .runs_left = runs, .best.ticks = LONG_MAX };
}

void meter_add(struct meter *meter, struct cost cost)
{
	if (cost.ticks < meter->best.ticks)
		meter->best = cost;
	meter->runs_left--;
}

struct cost meter_result(const struct meter *meter)
{
	return meter->best;
}

static long ticks_of_loop(unsigned long turns)
{
	long least = LONG_MAX;

	for (int i = 0; i < CALIBRATION_RUNS; i++) {
		long ticks = turns ? TIMED(spin(turns)).ticks : TIMED((void)0).ticks;

		least = MIN(least, ticks);
	}
	return least;
}

void meter_calibrate(void)
{
	__u32 eax, ebx, ecx, signature;

	__cpuid(LEAF_EMULATOR, eax, ebx, ecx, signature);
	emulated = signature == EMULATOR_SIGNATURE;
	timing_overhead = ticks_of_loop(0);
	require(!emulated || ticks_of_loop(1100) - ticks_of_loop(100) == 2000,
		"the TSC does not count instructions: give perf-counter-vm --icount");
}
