/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Caches, TLBs and prefetching, as one CPU sees them. Each function takes the time at
 * which an access starts, and returns that at which it is done.
 *
 * All of it goes by virtual addresses, since which physical pages a program gets depends
 * on everything that the kernel has done before. The caller adds a different offset to
 * the addresses of each process. Lines and pages are known by 32 bits of their number.
 */
#ifndef TIMING_MEMORY_H
#define TIMING_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "constants.h"
#include "stacks.h"

#define TIMING_MAX_CPUS		64

#define L1_LINES		(L1_BYTES / LINE_BYTES)
#define L1_SETS			(L1_LINES / L1_WAYS)
#define L1_HINTS		2048
#define STREAM_BITS		8
#define LL_PIECE_LINES		1024

enum timing_access { TIMING_FETCH, TIMING_LOAD, TIMING_STORE };

/* What a CPU has done, for its PMU */
enum timing_event {
	/* Each of these three is followed by its twins, as in enum timing_access. */
	EVENT_L1_MISSES,
	EVENT_LL_MISSES = EVENT_L1_MISSES + 3,
	EVENT_TLB_MISSES = EVENT_LL_MISSES + 3,
	EVENT_MISPREDICTIONS = EVENT_TLB_MISSES + 3,
	EVENT_LOADS,
	EVENT_STORES,

	/* The ticks of a CPU are split into these four. */
	EVENT_ISSUE_TICKS,
	EVENT_RECOVERY_TICKS,
	EVENT_FETCH_TICKS,
	EVENT_STALL_TICKS,
	TIMING_EVENTS
};

/* What all CPUs share. Each set of a cache has the line that was used last at its front. */
struct timing_shared {
	_Alignas(LINE_BYTES) uint32_t last_level[LL_BYTES / LINE_BYTES];
	bool is_piece_used[LL_BYTES / LINE_BYTES / LL_PIECE_LINES];	/* to empty it quickly */

	/* Pages that the kernel has just filled, with a bit for each line that is yet to be used */
	struct timing_fresh_page {
		uint32_t page;
		uint64_t lines;
	} fresh[LL_BYTES / PAGE_BYTES];

	struct timing_memory *cpus[TIMING_MAX_CPUS];
	uint64_t transfers;
	uint64_t code_versions;
	struct timing_block *touched;
	struct timing_stacks stacks;
};

struct timing_memory {
	struct timing_shared *shared;
	uint64_t peers;		/* a bit for each other CPU that has run this process */
	uint64_t *costs;	/* of the block that is being played */
	uint64_t code_version;	/* changes whenever code may have left the first level */
	uint64_t events[TIMING_EVENTS];

	/* The first level for data. A line stays in its slot, which a hint finds at once. */
	_Alignas(LINE_BYTES) uint32_t lines[L1_LINES];
	struct timing_slot {
		uint64_t last_use, arrival;
	} slots[L1_LINES];
	bool is_modified[L1_LINES];	/* so that no other CPU has the line */
	uint16_t hints[L1_HINTS];

	_Alignas(LINE_BYTES) uint32_t code[L1_LINES];
	uint32_t tlb1[2][TLB1_ENTRIES];	/* for code, and for data */
	uint32_t tlb2[TLB2_ENTRIES];
	uint32_t second_level[L2_BYTES / LINE_BYTES];

	/* The latest miss in each of the pages that had one lately */
	struct timing_stream {
		uint32_t line;
		int32_t stride;
	} streams[1 << STREAM_BITS];
	uint64_t streamed;		/* when the latest line of any stream arrived */

	uint64_t misses[MISSES_IN_FLIGHT];	/* when each of the latest was done */
	unsigned int next_miss;
};

static inline uint64_t timing_later(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

uint64_t timing_access_data(struct timing_memory *memory, uint64_t address, unsigned int size,
			    enum timing_access access, uint64_t start);
uint64_t timing_access_code(struct timing_memory *memory, uint64_t address, unsigned int size,
			    uint64_t start);

/* Give @memory a version of its code that no CPU has had before. */
void timing_change_code(struct timing_memory *memory);

/* These two make the caches and TLBs as they were at the start. */
void timing_empty_memory(struct timing_memory *memory);
void timing_empty_last_level(struct timing_shared *shared);

/* The kernel has written or read this page, and so left it in the last level. */
void timing_note_fresh_page(struct timing_shared *shared, uint64_t address);

/* As timing_access_data(), and quick for a hit within one line. */
static inline uint64_t timing_use_data(struct timing_memory *memory, uint64_t address,
				       unsigned int size, enum timing_access access, uint64_t start)
{
	unsigned int slot = memory->hints[address / LINE_BYTES % L1_HINTS];

	if (__builtin_expect(memory->lines[slot] != (uint32_t)((address + size - 1) / LINE_BYTES) ||
			     (access == TIMING_STORE && !memory->is_modified[slot]), false))
		return timing_access_data(memory, address, size, access, start);
	memory->slots[slot].last_use = start;
	if (access == TIMING_STORE)
		return start;
	return timing_later(start + TICKS(L1_CYCLES), memory->slots[slot].arrival);
}

/* Whether fetching this code would change nothing, since its lines lead their sets */
static inline bool timing_has_code(const struct timing_memory *memory, uint64_t address,
				   unsigned int size)
{
	uint32_t first = address / LINE_BYTES, last = (address + size - 1) / LINE_BYTES;

	return !((memory->code[first % L1_SETS * L1_WAYS] ^ first) |
		 (memory->code[last % L1_SETS * L1_WAYS] ^ last) | (last - first) >> 1);
}

#endif
