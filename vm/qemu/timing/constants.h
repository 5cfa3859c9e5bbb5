/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The machine that is modelled. Times are in cycles. block.c has those of instructions,
 * syscalls.c those of system calls, and Documentation/perf_counter/model.rst their sources.
 */
#ifndef TIMING_CONSTANTS_H
#define TIMING_CONSTANTS_H

#include "costs.h"

/* The core */
#define ISSUE_WIDTH		6	/* instructions in a cycle */
#define INTEGER_PORTS		4
#define LOAD_PORTS		3
#define STORE_PORTS		2
#define WINDOW_SIZE		256	/* instructions in flight */
#define MISPREDICTION_CYCLES	16
#define ATOMIC_CYCLES		18
#define VECTOR_LOAD_CYCLES	3	/* on top of the cache's latency */
#define FORWARD_WORD_CYCLES	1	/* from a store to a load of the same bytes */
#define FORWARD_BYTE_CYCLES	6
#define FORWARD_VECTOR_CYCLES	6
#define FAILED_FORWARD_CYCLES	14	/* on top of those */
#define REP_BYTES_PER_CYCLE	32

/* The caches. There is a first level for code, and one for data. */
#define LINE_BYTES		64
#define L1_BYTES		(32 << 10)
#define L1_WAYS			8
#define L2_BYTES		(1 << 20)
#define L2_WAYS			8
#define LL_BYTES		(32 << 20)
#define LL_WAYS			16

/* The latency of a load from each place, and the time between the lines of a stream from it */
#define L1_CYCLES		4
#define L2_CYCLES		14
#define L2_STREAM_CYCLES	2
#define LL_CYCLES		50
#define LL_STREAM_CYCLES	5
#define MEMORY_CYCLES		400
#define MEMORY_STREAM_CYCLES	14
#define TRANSFER_CYCLES		100

#define MISSES_IN_FLIGHT	12
#define PREFETCH_LINES		16	/* by which a stream can be ahead of its reader */
#define FETCH_AHEAD_CYCLES	10	/* of a miss of code that nothing waits for */
#define STORE_BUFFER_CYCLES	200	/* of a store's miss that nothing waits for */

#define PAGE_BYTES		4096
#define TLB1_ENTRIES		64
#define TLB1_WAYS		4
#define TLB2_ENTRIES		2048
#define TLB2_WAYS		8
#define TLB2_CYCLES		7
#define PAGE_WALK_CYCLES	20	/* and the time to load the page's entry */

/* The kernel. A page's price includes freeing it. */
#define SYSCALL_CYCLES		500
#define READ_BYTES_PER_CYCLE	4
#define WRITE_BYTES_PER_CYCLE	1
#define PAGE_FAULT_CYCLES	5000
#define NEW_PAGE_CYCLES		3000	/* without a fault */
#define MAPPED_PAGE_CYCLES	100	/* for one that exists, in a file or in a parent */
#define PROCESS_CYCLES		200000	/* on top of the price of a thread */
#define SWITCH_CYCLES		4000

/* These two are waits, which take no CPU time. */
#define WAKE_UP_CYCLES		12000
#define SYNC_CYCLES		800000

#endif
