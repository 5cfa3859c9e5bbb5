// SPDX-License-Identifier: GPL-2.0
/* The simulated caches and predictors, on intel-v5, where arithmetic gives the answer. */
#include "../../qemu/sim/guest.h"
#include "../../qemu/timing/constants.h"
#include "bare.h"

#define LOADS			0x81d0
#define STORES			0x82d0
#define L1_DATA_MISSES		0x0151
#define L1_CODE_MISSES		0xe424
#define LL_LOAD_MISSES		0x20d1
#define TLB_LOAD_MISSES		0x0e12
#define L1_MISSES		0x4f2e
#define LL_MISSES		0x412e
#define MISPREDICTIONS		0x00c5

#define L1_LINES		512
#define LL_LINES		524288

static void request(enum sim_request what)
{
	CHECK_EQ(cpuid_at(SIM_LEAF, what).eax, 0);
}

static __u64 count_cold(__u64 event, const char *routine, __u32 ecx)
{
	request(SIM_START);
	return count(event, routine, ecx);
}

/* Pages are scattered over the last level's sets, which so do not all fill at once. */
TEST(capacity, simulated)
{
	CHECK_EQ(count_cold(LOADS, walk, 100), 200);
	CHECK_EQ(count_cold(STORES, walk, 100), 0);
	CHECK_EQ(count_cold(L1_DATA_MISSES, walk, L1_LINES), L1_LINES);
	CHECK_EQ(count_cold(L1_DATA_MISSES, walk, L1_LINES + 64), 2 * (L1_LINES + 64));
	CHECK_EQ(count_cold(LL_LOAD_MISSES, walk, LL_LINES * 7 / 8), LL_LINES * 7 / 8);
	CHECK_EQ(count_cold(LL_LOAD_MISSES, walk, LL_LINES * 5 / 4), 2 * LL_LINES * 5 / 4);
	CHECK_EQ(count_cold(TLB_LOAD_MISSES, walk, 6400), 100);
}

TEST(associativity, simulated)
{
	CHECK_EQ(count_cold(L1_DATA_MISSES, walk_one_set, 8), 8);
	CHECK_EQ(count_cold(L1_DATA_MISSES, walk_one_set, 9), 18);
}

TEST(code_misses, simulated)
{
	__u32 first = (__u32)nops / 64, last = (__u32)(nops + NOPS - 1) / 64;

	CHECK_EQ(count_cold(L1_CODE_MISSES, nops, 0), last - first + 1);
	CHECK_EQ(count(L1_CODE_MISSES, nops, 0), 0);
}

/* A coin is guessed right half the time. The rest is the time that learning takes. */
TEST(predictors, simulated)
{
	CHECK_RANGE(count_cold(MISPREDICTIONS, branches_on_bits, 0), 1, 20);
	CHECK_RANGE(count_cold(MISPREDICTIONS, branches_on_bits, 1), 450, 650);
	CHECK_RANGE(count_cold(MISPREDICTIONS, jumps_on_bits, 0), 1, 20);
	CHECK_RANGE(count_cold(MISPREDICTIONS, jumps_on_bits, 1), 450, 650);
}

TEST(cycles, simulated)
{
	/* 6400 bytes are 100 lines, and the code is one more. */
	CHECK_EQ(count_cold(L1_MISSES, fill, 1600), 101);
	CHECK_EQ(count_cold(LL_MISSES, fill, 1600), 101);

	/* A string takes 20 cycles to start. Under -icount it starts again, for half of that. */
	run(fill, 1600, 3, 0);
	CHECK_RANGE(count(cycles_event(), fill, 1600) - 6400 / REP_BYTES_PER_CYCLE, 20, 30);

	/* A trained loop takes a cycle for each turn, and has one misprediction, at its end. */
	for (int i = 0; i < 3; i++)
		run(loop, 1000, 3, 0);
	CHECK_EQ(count(cycles_event(), loop, 1000), 1000 + MISPREDICTION_CYCLES);
}

TEST(misses_overflow, simulated)
{
	request(SIM_START);
	write_lvt(VECTOR_PMI);
	start_counter(0, L1_DATA_MISSES | USER | INTERRUPT | ENABLE, -1000);
	run(walk, 5000, 3, INTERRUPTS_ON);
	CHECK_EQ(traps.pmis, 1);
	CHECK_EQ(traps.pmi_esi, (5000 - 1000) * 64);
}

TEST(cycles_overflow, simulated)
{
	count_cold(cycles_event(), loop, 1000);
	write_lvt(VECTOR_PMI);
	start_counter(0, cycles_event() | USER | INTERRUPT | ENABLE, -1000);
	run(loop, 5000, 3, INTERRUPTS_ON);
	CHECK_EQ(traps.pmis, 1);
	CHECK_EQ(traps.pmi_ecx, 5000 - 1000);
}

/* bare-metal.bats reads the file. */
TEST(totals, simulated)
{
	request(SIM_START);
	run(loop, 1000, 3, 0);
	request(SIM_STOP);
}
