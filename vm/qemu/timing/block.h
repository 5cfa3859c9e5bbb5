/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A block is straight-line code, reduced to what its timing depends on. It is made once,
 * from a description of each instruction, and played each time the code runs.
 */
#ifndef TIMING_BLOCK_H
#define TIMING_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "costs.h"

#define TIMING_MAX_INSNS	512
#define TIMING_INSN_ACCESSES	4

/* Whatever an instruction can wait for. REG_NONE is always ready. */
enum timing_reg {
	REG_NONE,
	REG_INTEGER,
	REG_VECTOR = REG_INTEGER + 16,
	REG_X87 = REG_VECTOR + 16,
	REG_FLAGS,
	REG_SOURCES,	/* these two hold values within one instruction */
	REG_RESULT,
	REG_UNUSED,	/* the result of what has none */
	TIMING_REGS
};

/* Instructions of one class take the same time. */
enum timing_class {
	CLASS_SIMPLE,
	CLASS_MOVE,
	CLASS_STACK,		/* a push or a pop of a register */
	CLASS_SHIFT,
	CLASS_MULTIPLY,
	CLASS_DIVIDE_32,
	CLASS_DIVIDE_64,
	CLASS_VECTOR,
	CLASS_VECTOR_MOVE,
	CLASS_SHUFFLE,
	CLASS_CROSSING,		/* between lanes, or between vector and integer registers */
	CLASS_FLOAT,
	CLASS_FUSED,
	CLASS_DIVIDE_FLOAT,
	CLASS_SQUARE_ROOT,
	CLASS_COMPLEX,
	CLASS_MICROCODE,
	CLASS_LONG,		/* a gather, or the start of a REP string */
	CLASS_SERIALISING,
	CLASS_ATOMIC,
	CLASS_PREFETCH,
	CLASS_JUMP,		/* a branch that is always predicted */
	CLASS_JUMP_IF,
	CLASS_JUMP_INDIRECT,
};

struct timing_insn {
	uint8_t class;
	uint8_t bytes;
	uint8_t reads[6];	/* each of these two lists ends with REG_NONE */
	uint8_t writes[4];
	uint8_t base, index;	/* of its address */
	uint8_t nr_accesses;
	struct timing_operand {
		uint8_t bytes;
		bool is_store;
	} accesses[TIMING_INSN_ACCESSES];
};

/* Each of the kinds from OP_LOAD on takes one address when it is played. */
enum timing_op_kind {
	OP_COMPUTE,
	OP_DIVIDE,
	OP_SERIALISE,
	OP_LOAD,
	OP_STORE,
	OP_POP,		/* these two are taken to hit the first level */
	OP_PUSH,
	OP_CALL,	/* stores its return address */
	OP_ATOMIC,
	OP_PREFETCH,
};

/* @result is ready @latency ticks after @a, @b and any access. Those two make an address. */
struct timing_op {
	uint8_t kind;
	uint8_t result;
	uint8_t a, b;
	uint8_t data;		/* what is stored, or combined with what is loaded */
	uint8_t size;		/* in bytes, or the cycles for which the divider is busy */
	uint16_t latency;
};

/* What comes before an instruction in its block */
struct timing_step {
	uint16_t bytes;
	uint16_t ops;
	uint16_t accesses;
	uint16_t stores;
};

/* What playing some code adds to a CPU's counts */
struct timing_work {
	uint32_t insns, loads, stores, issue_ticks;
};

struct timing_calls;

struct timing_block {
	/* See timing_touch(). */
	struct timing_block *next_touched;
	bool is_touched;

	/* What the block has cost since it was last collected, and where it last ran */
	struct timing_calls *calls;
	uint64_t costs[TIMING_COSTS];
	uint64_t address;
	uint64_t fetched;	/* see has_code() in core.c */

	/* From here on it is constant. */
	uint64_t identity;	/* for the caller, to tell apart blocks of the same shape */
	struct timing_work work;
	struct timing_step whole;
	uint8_t last_class;
	uint8_t condition[2];	/* the registers that its branch waits for */
	uint8_t unused[5];
	struct timing_op ops[];	/* and then a step for each instruction, and for the end */
};

static inline const struct timing_step *timing_steps(const struct timing_block *block)
{
	return (const struct timing_step *)&block->ops[block->whole.ops];
}

static inline size_t timing_block_size(const struct timing_block *block)
{
	return (const char *)&timing_steps(block)[block->work.insns + 1] - (const char *)block;
}

/* The caller frees it. */
struct timing_block *timing_make_block(const struct timing_insn *insns, int count);

/* Return zeroed memory, or end the program. */
void *timing_allocate(size_t size);

#endif
