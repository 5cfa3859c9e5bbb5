/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timing model estimates how long a program would take on a current x86 server. It
 * uses nothing of QEMU's. This is what it reports of each block of code.
 */
#ifndef TIMING_COSTS_H
#define TIMING_COSTS_H

/* Raise this with any change that gives a program other estimates. Baselines record it. */
#define TIMING_VERSION		2

/* Time is kept in ticks, so that an instruction can take a part of a cycle. */
#define TICKS_PER_CYCLE		16
#define CYCLES_PER_NS		4
#define TICKS_PER_NS		(TICKS_PER_CYCLE * CYCLES_PER_NS)
#define TICKS(cycles)		((cycles) * TICKS_PER_CYCLE)

/* The last two change whenever a block runs, and so lie next to its operations. */
enum timing_cost {
	TIMING_KERNEL_TICKS,
	TIMING_IDLE_NS,		/* for which no CPU had work, until a call of this block returned */
	TIMING_L1_MISSES,
	TIMING_L2_MISSES,
	TIMING_LL_MISSES,
	TIMING_UNPREFETCHED,	/* misses of the second level that belong to no stream */
	TIMING_TLB_MISSES,
	TIMING_TRANSFERS,	/* lines that were taken from another CPU */
	TIMING_MISPREDICTIONS,
	TIMING_DIVISIONS,
	TIMING_ATOMICS,
	TIMING_FAILED_FORWARDS,
	TIMING_REP_BYTES,
	TIMING_PAGE_FAULTS,
	TIMING_SWITCHES,
	TIMING_KERNEL_BYTES,
	TIMING_USER_TICKS,
	TIMING_INSTRUCTIONS,
	TIMING_COSTS
};

#endif
