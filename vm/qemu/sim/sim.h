/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Caches and branch predictors, for user mode.
 *
 * A block of translated code only leaves a trace, with the address of each
 * access. A call wherever the block is left plays that trace through the caches,
 * guided by the block's outline, which is all that was known at translation.
 * Only instructions that have retired are played, so a fault or a restart
 * simulates nothing twice.
 */
#ifndef I386_SIM_H
#define I386_SIM_H

#include "cpu.h"
#include "guest.h"

#define SIM_LL_LINES		(SIM_LL_BYTES / SIM_LINE_BYTES)

#define SIM_PAGE_BYTES		4096
#define SIM_TLB_ENTRIES		2048
#define SIM_TLB_WAYS		8

#define SIM_COUNTER_BITS	16	/* of an index to the conditional predictor */
#define SIM_HISTORY_BITS	10
#define SIM_TARGETS		4096

/* QEMU ends a block soon after 4000 operations. */
#define SIM_MAX_ACCESSES	4096

#define SIM_NO_SPACE		UINT64_MAX

enum sim_access { SIM_FETCH, SIM_LOAD, SIM_STORE };

enum sim_event {
	/* Each of these three is followed by its twins, as in enum sim_access. */
	SIM_L1_MISSES,
	SIM_LL_MISSES = SIM_L1_MISSES + 3,
	SIM_TLB_MISSES = SIM_LL_MISSES + 3,
	SIM_LOADS = SIM_TLB_MISSES + 3,
	SIM_STORES,
	SIM_MISPREDICTIONS,
	SIM_REP_BYTES,
	SIM_EVENTS
};

struct sim_totals {
	uint64_t address;
	uint64_t instructions;
	uint64_t l1_misses;
	uint64_t ll_misses;
	uint64_t mispredictions;
	uint64_t rep_bytes;
};

/* What comes before an instruction in its block */
struct sim_step {
	uint16_t bytes;
	uint16_t accesses;
	uint16_t stores;
};

struct sim_operand {
	uint8_t last_byte;	/* its size, less one */
	uint8_t access;
};

enum sim_branch { SIM_NO_BRANCH, SIM_CONDITIONAL, SIM_INDIRECT };

/* How a REP string uses memory */
#define SIM_READS_SI		BIT(0)
#define SIM_READS_DI		BIT(1)
#define SIM_WRITES_DI		BIT(2)

struct sim_outline {
	struct sim_totals totals;

	/* Blocks that agree in all that follows share an outline. */
	uint32_t page_crc;	/* these two are 0 unless totals are kept */
	uint16_t page_offset;
	uint16_t insns;
	uint8_t branch;		/* these four describe the last instruction */
	uint8_t string;
	uint8_t element_bytes;
	uint8_t address_bits;
	struct sim_step steps[];	/* insns + 1, and then the operands */
};

static inline struct sim_operand *sim_operands(struct sim_outline *outline)
{
	return (struct sim_operand *)&outline->steps[outline->insns + 1];
}

/* What translated code stores */
struct sim_trace {
	struct sim_outline *block;
	uint64_t address;	/* of the block */
	uint32_t played;	/* of its instructions */
	int32_t direction;	/* of a REP string; 0 until one starts */
	uint64_t si, di, count;	/* at its start */
	uint64_t left;		/* the count when the block was left */
	uint64_t addresses[SIM_MAX_ACCESSES];
};

/*
 * Most blocks are short and run to their end. Each number of accesses and kind of
 * branch has a function for those, which finds the rest in a constant.
 */
#define SIM_SHORT_ACCESSES	8
#define SIM_SIZE_BITS		5

union sim_shape {
	struct {
		uint64_t last_byte : 8;		/* of the code; less than a line on */
		uint64_t insns : 8;
		uint64_t stores : 8;
		uint64_t last_bytes : SIM_SHORT_ACCESSES * SIM_SIZE_BITS;
	};
	uint64_t bits;
};

/* @outcome is whether the branch was taken, or its target. */
typedef void sim_player(CPUX86State *env, uint64_t shape, uint64_t outcome);

/* One CPU's simulation */
struct sim {
	bool enabled;
	char *totals_path;

	struct sim_totals untotalled;
	uint64_t space;			/* CR3, when @ignored was worked out */
	bool ignored;
	uint64_t plain_space;		/* @space, if it may take the short way */

	/* For the PMU, which takes the events and says when it wants to look. */
	uint64_t events[SIM_EVENTS];
	int64_t room;			/* no event comes faster than this falls */
	void (*out_of_room)(CPUX86State *env);

	/*
	 * Each set holds numbers of lines or pages, the latest used first. They are
	 * cut to 32 bits, so lines that are a multiple of 256 GiB apart pass for one.
	 */
	uint32_t code[SIM_L1_BYTES / SIM_LINE_BYTES] QEMU_ALIGNED(64);
	uint32_t data[SIM_L1_BYTES / SIM_LINE_BYTES];
	uint32_t tlb[SIM_TLB_ENTRIES];
	uint32_t *last_level;

	uint64_t history;
	uint8_t counters[1 << SIM_COUNTER_BITS];
	uint64_t targets[SIM_TARGETS];

	struct sim_trace trace;
};

/* play.c */
void sim_empty(struct sim *sim);
void sim_set_room(struct sim *sim, int64_t room);
void sim_unwind(CPUX86State *env, unsigned int retired);
void sim_play_int(struct sim *sim);
sim_player *sim_short_player(int accesses, enum sim_branch branch);

/* totals.c */
struct sim_outline *sim_share_outline(struct sim_outline *outline);
bool sim_ignores(uint64_t space);
int sim_ignore(uint64_t space);
void sim_clear_totals(void);
int sim_write_totals(const char *path);

/* request.c */
int sim_request(CPUX86State *env, uint32_t request);

/* translate.c */
struct pmu_gen;
void sim_gen_rep(struct pmu_gen *gen);
void sim_gen_play(struct pmu_gen *gen, int retired);
void sim_gen_block_end(struct pmu_gen *gen);

#endif
