// SPDX-License-Identifier: GPL-2.0
/* What a run cost, and which of many was the cheapest. */
#include <cpuid.h>
#include <limits.h>
#include <sys/param.h>

#include "bench.h"

#define LEAF_EMULATOR		0x40000f00
#define EMULATOR_SIGNATURE	0x554d5045	/* "EPMU" */
#define LEAF_LINES		0x40000f03
#define CALIBRATION_RUNS	100

enum lines_request { LINES_READ, LINES_ON, LINES_OFF };

bool emulated;
int nr_runs = 30;

static long timing_overhead;
static bool lines_are_metered;

/* The emulator is slower while this is on. Each turning on empties all caches. */
void meter_lines(bool on)
{
	__u32 error, ebx, ecx, edx;

	if (!emulated || !(on || lines_are_metered))
		return;
	lines_are_metered = on;
	__cpuid_count(LEAF_LINES, on ? LINES_ON : LINES_OFF, error, ebx, ecx, edx);
	require(!error, "the emulator cannot count the lines of more than 64 CPUs");
}

/* Between this CPU's first and last RDTSC since the call before */
static struct lines take_lines(void)
{
	__u32 code = 0, data = 0, locked = 0, taken = 0;

	if (lines_are_metered)
		__cpuid_count(LEAF_LINES, LINES_READ, code, data, locked, taken);
	return (struct lines){ code, data, locked, taken };
}

/* So far on this CPU. scripts/bench-profile finds a run by these calls, and meter_add(). */
__attribute__((__noipa__)) struct tally tally(void)
{
	struct tally now = {};
	__u32 ebx, edx;

	take_lines();
	if (emulated)
		__cpuid(LEAF_EMULATOR, now.msr_writes, ebx, now.rdpmcs, edx);
	return now;
}

struct cost cost_since(struct tally before, __u32 ticks)
{
	struct lines lines = take_lines();
	struct tally now = tally();

	return (struct cost){
		.ticks = ticks - timing_overhead,
		.msr_writes = now.msr_writes - before.msr_writes,
		.rdpmcs = now.rdpmcs - before.rdpmcs,
		.lines = lines,
	};
}

struct cost cost_plus(struct cost cost, int factor, struct cost other)
{
	cost.ticks += factor * other.ticks;
	cost.msr_writes += factor * other.msr_writes;
	cost.rdpmcs += factor * other.rdpmcs;
	cost.lines.code += factor * other.lines.code;
	cost.lines.data += factor * other.lines.data;
	cost.lines.locked += factor * other.lines.locked;
	cost.lines.taken += factor * other.lines.taken;
	return cost;
}

struct meter meter_for(int runs)
{
	pass_turn();
	return (struct meter){ .runs_left = runs, .best.ticks = INT_MAX };
}

/* Of runs with the same instructions, the one with the fewest lines is kept. */
void meter_add(struct meter *meter, struct cost cost)
{
	struct cost more = cost_plus(cost, -1, meter->best);

	if ((more.ticks ?: more.lines.code + more.lines.data + more.lines.taken) < 0)
		meter->best = cost;
	meter->runs_left--;
	pass_turn();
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
