// SPDX-License-Identifier: GPL-2.0
/* From instructions to the fewest operations that have their chains of dependence. */
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "constants.h"

#define OPS_PER_INSN	16

/* Instructions that need the same unit queue for it. */
enum unit {
	NO_UNIT,
	INTEGER_UNIT,	/* the next two are among these */
	SHIFTER,
	MULTIPLIER,
	VECTOR_UNIT,
	SHUFFLER,
	FLOAT_UNIT,
	SEQUENCER,
	UNITS
};

static const struct class {
	uint8_t latency;	/* in cycles */
	uint8_t unit;
	uint16_t busy;		/* ticks until the next instruction can use the unit */
	uint8_t kind;
	bool is_vector;
} classes[] = {
	[CLASS_SIMPLE]		= { 1,	INTEGER_UNIT },
	[CLASS_MOVE]		= { 0 },
	[CLASS_STACK]		= { 0 },
	[CLASS_SHIFT]		= { 1,	SHIFTER,	TICKS(1) / 2 },
	[CLASS_MULTIPLY]	= { 3,	MULTIPLIER,	TICKS(1) },
	[CLASS_DIVIDE_32]	= { 12,	.busy = TICKS(6), OP_DIVIDE },
	[CLASS_DIVIDE_64]	= { 15,	.busy = TICKS(10), OP_DIVIDE },
	[CLASS_VECTOR]		= { 1,	VECTOR_UNIT,	TICKS(1) / 4, .is_vector = true },
	[CLASS_VECTOR_MOVE]	= { 0,	.is_vector = true },
	[CLASS_SHUFFLE]		= { 1,	SHUFFLER,	TICKS(1) / 2, .is_vector = true },
	[CLASS_CROSSING]	= { 4,	SHUFFLER,	TICKS(1), .is_vector = true },
	[CLASS_FLOAT]		= { 3,	FLOAT_UNIT,	TICKS(1) / 3, .is_vector = true },
	[CLASS_FUSED]		= { 4,	FLOAT_UNIT,	TICKS(1) / 2, .is_vector = true },
	[CLASS_DIVIDE_FLOAT]	= { 13,	.busy = TICKS(5), OP_DIVIDE, true },
	[CLASS_SQUARE_ROOT]	= { 21,	.busy = TICKS(9), OP_DIVIDE, true },
	[CLASS_COMPLEX]		= { 6,	SEQUENCER,	TICKS(2) },
	[CLASS_MICROCODE]	= { 60,	SEQUENCER,	TICKS(30) },
	[CLASS_LONG]		= { 20,	SEQUENCER,	TICKS(20) },
	[CLASS_SERIALISING]	= { 60,	.kind = OP_SERIALISE },
	[CLASS_ATOMIC]		= { ATOMIC_CYCLES },
	[CLASS_PREFETCH]	= { 0 },
	[CLASS_JUMP]		= { 0 },
	[CLASS_JUMP_IF]		= { 0 },
	[CLASS_JUMP_INDIRECT]	= { 0 },
};

struct draft {
	struct timing_op ops[TIMING_MAX_INSNS * OPS_PER_INSN];
	struct timing_step steps[TIMING_MAX_INSNS + 1];
	struct timing_step whole;
	uint8_t condition[2];
};

void *timing_allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		abort();
	return memory;
}

static void add_op(struct draft *draft, struct timing_op op)
{
	draft->ops[draft->whole.ops++] = op;
	draft->whole.accesses += op.kind >= OP_LOAD;
	draft->whole.stores += op.kind == OP_STORE || op.kind == OP_PUSH || op.kind == OP_CALL;
}

/* Leave at most @most registers in @sources, by waiting for the others first. */
static void gather_sources(struct draft *draft, const struct timing_insn *insn, int most,
			   uint8_t *sources)
{
	int count = 0;

	for (size_t i = 0; i < sizeof(insn->reads); i++) {
		uint8_t reg = insn->reads[i];

		if (!reg || memchr(insn->reads, reg, i))
			continue;
		if (count < most) {
			sources[count++] = reg;
			continue;
		}
		add_op(draft, (struct timing_op){ OP_COMPUTE, REG_SOURCES, sources[0], reg });
		sources[0] = REG_SOURCES;
	}
}

static struct timing_op access_op(const struct timing_insn *insn, int nr, uint8_t data)
{
	return (struct timing_op){
		.a = insn->base, .b = insn->index, .data = data, .size = insn->accesses[nr].bytes,
	};
}

static void add_load(struct draft *draft, const struct timing_insn *insn, int nr, uint8_t data,
		     uint8_t result)
{
	const struct class *class = &classes[insn->class];
	struct timing_op op = access_op(insn, nr, data);

	op.kind = insn->class == CLASS_ATOMIC ? OP_ATOMIC :
		  insn->class == CLASS_PREFETCH ? OP_PREFETCH :
		  insn->class == CLASS_STACK ? OP_POP :
		  OP_LOAD;
	op.result = result;
	op.latency = class->kind == OP_COMPUTE ? TICKS(class->latency) : 0;
	/* A chain through the other operand does not wait for the load's way to the vector unit. */
	if (class->is_vector && !data)
		op.latency += TICKS(VECTOR_LOAD_CYCLES);
	add_op(draft, op);
}

static void add_store(struct draft *draft, const struct timing_insn *insn, int nr, uint8_t data)
{
	struct timing_op op = access_op(insn, nr, data);

	op.kind = insn->class == CLASS_STACK ? OP_PUSH :
		  insn->class >= CLASS_JUMP ? OP_CALL :
		  OP_STORE;
	op.result = REG_UNUSED;
	op.latency = TICKS(classes[insn->class].is_vector ? FORWARD_VECTOR_CYCLES :
			   op.size < 4 ? FORWARD_BYTE_CYCLES : FORWARD_WORD_CYCLES);
	add_op(draft, op);
}

static void add_insn(struct draft *draft, const struct timing_insn *insn)
{
	const struct class *class = &classes[insn->class];
	bool loads = insn->nr_accesses && !insn->accesses[0].is_store;
	uint8_t result = insn->writes[0] ?: REG_RESULT, sources[2] = {};
	int nr = 0;

	draft->whole.bytes += insn->bytes;
	/* Nothing waits for the load of a return, which is the block's last. */
	if (loads && insn->class == CLASS_JUMP) {
		draft->whole.accesses += insn->nr_accesses;
		return;
	}
	if (result == REG_FLAGS && insn->nr_accesses > 1)
		result = REG_RESULT;
	gather_sources(draft, insn, loads ? 1 : 2, sources);
	for (; nr < insn->nr_accesses && !insn->accesses[nr].is_store; nr++) {
		add_load(draft, insn, nr, sources[0], result);
		sources[0] = result;
	}
	if (!loads && !class->latency && !insn->writes[0] && !sources[1])
		result = sources[0];
	else if (!loads || class->kind != OP_COMPUTE)
		add_op(draft, (struct timing_op){
			class->kind, result, sources[0], sources[1],
			.size = class->busy / TICKS(1), .latency = TICKS(class->latency),
		});
	for (; nr < insn->nr_accesses; nr++) {
		if (insn->accesses[nr].is_store)
			add_store(draft, insn, nr, result);
		else
			add_load(draft, insn, nr, REG_NONE, REG_UNUSED);
	}
	for (size_t i = 0; i < sizeof(insn->writes); i++)
		if (insn->writes[i] && insn->writes[i] != result)
			add_op(draft, (struct timing_op){ OP_COMPUTE, insn->writes[i], result });
}

static uint64_t bit(uint8_t reg)
{
	return 1ULL << reg;
}

/* An operation that computes REG_NONE is left out of the block. */
static void drop(struct timing_op *op)
{
	*op = (struct timing_op){ OP_COMPUTE, REG_NONE };
}

static bool is_dropped(const struct timing_op *op)
{
	return op->kind == OP_COMPUTE && op->result == REG_NONE;
}

/* When a branch is decided matters only if it is mispredicted, and can be worked out then. */
static void lift_condition(struct draft *draft)
{
	uint64_t overwritten = 0;

	draft->condition[0] = REG_FLAGS;
	for (int i = draft->whole.ops; i--;) {
		struct timing_op *op = &draft->ops[i];

		if (op->a == REG_FLAGS || op->b == REG_FLAGS || op->data == REG_FLAGS)
			return;
		if (op->result != REG_FLAGS) {
			overwritten |= bit(op->result) & ~bit(REG_NONE);
			continue;
		}
		if (op->kind != OP_COMPUTE || op->latency > TICKS(1) ||
		    overwritten & (bit(op->a) | bit(op->b)))
			return;
		draft->condition[0] = op->a;
		draft->condition[1] = op->b;
		op->a = REG_NONE;
		op->b = REG_NONE;
		return;
	}
}

/* Flags are seldom used outside their block, and are taken never to be. */
static void drop_unused(struct draft *draft)
{
	uint64_t used = (bit(REG_FLAGS) - 1) | bit(draft->condition[0]) | bit(draft->condition[1]);

	for (int i = draft->whole.ops; i--;) {
		struct timing_op *op = &draft->ops[i];

		if (op->kind == OP_COMPUTE && !(used & bit(op->result)))
			drop(op);
		used = (used & ~bit(op->result)) | bit(op->a) | bit(op->b) | bit(op->data);
	}
}

/* What only goes on with a value that nothing else has read adds to that value's latency. */
static void join_chains(struct draft *draft)
{
	struct timing_op *unread[TIMING_REGS] = {};

	for (int i = 0; i < draft->whole.ops; i++) {
		struct timing_op *op = &draft->ops[i], *before = unread[op->result];

		if (op->kind == OP_COMPUTE && before && op->a == op->result && !op->b &&
		    before->latency + op->latency <= UINT16_MAX) {
			before->latency += op->latency;
			drop(op);
			continue;
		}
		unread[op->result] = op->kind == OP_COMPUTE || op->kind == OP_LOAD ? op : NULL;
		if (op->a != op->result)
			unread[op->a] = NULL;
		if (op->b != op->result)
			unread[op->b] = NULL;
		if (op->data != op->result)
			unread[op->data] = NULL;
		unread[REG_NONE] = NULL;
	}
}

static void close_gaps(struct draft *draft, int insns)
{
	int from = 0, to = 0;

	draft->steps[insns] = draft->whole;
	for (int i = 0; i <= insns; i++) {
		for (; from < draft->steps[i].ops; from++)
			if (!is_dropped(&draft->ops[from]))
				draft->ops[to++] = draft->ops[from];
		draft->steps[i].ops = to;
	}
	draft->whole.ops = to;
}

static unsigned int larger(unsigned int a, unsigned int b)
{
	return a > b ? a : b;
}

/* The least time in which the block can follow itself, if nothing in it waits for a result */
static uint32_t issue_ticks(const struct timing_insn *insns, int count, struct timing_step whole)
{
	unsigned int busy[UNITS] = {}, ticks = TICKS(count) / ISSUE_WIDTH;

	for (int i = 0; i < count; i++) {
		const struct class *class = &classes[insns[i].class];

		if (class->kind == OP_COMPUTE)
			busy[class->unit] += class->busy;
		if (class->unit >= INTEGER_UNIT && class->unit <= MULTIPLIER)
			busy[INTEGER_UNIT] += TICKS(1) / INTEGER_PORTS;
	}
	for (int unit = 0; unit < UNITS; unit++)
		ticks = larger(ticks, busy[unit]);
	ticks = larger(ticks, TICKS(whole.accesses) / LOAD_PORTS);
	ticks = larger(ticks, TICKS(whole.stores) / STORE_PORTS);
	return ticks;
}

struct timing_block *timing_make_block(const struct timing_insn *insns, int count)
{
	uint8_t last_class = insns[count - 1].class;
	size_t ops_size, steps_size = (count + 1) * sizeof(struct timing_step);
	struct timing_block *block;
	static struct draft draft;

	draft.whole = (struct timing_step){};
	memset(draft.condition, REG_NONE, sizeof(draft.condition));
	for (int i = 0; i < count; i++) {
		draft.steps[i] = draft.whole;
		add_insn(&draft, &insns[i]);
	}
	if (last_class == CLASS_JUMP_IF || last_class == CLASS_JUMP_INDIRECT)
		lift_condition(&draft);
	drop_unused(&draft);
	join_chains(&draft);
	close_gaps(&draft, count);

	ops_size = draft.whole.ops * sizeof(*draft.ops);
	block = timing_allocate(sizeof(*block) + ops_size + steps_size);
	block->whole = draft.whole;
	block->work = (struct timing_work){
		count, draft.whole.accesses - draft.whole.stores, draft.whole.stores,
		issue_ticks(insns, count, draft.whole),
	};
	block->last_class = last_class;
	memcpy(block->condition, draft.condition, sizeof(draft.condition));
	memcpy(block->ops, draft.ops, ops_size);
	memcpy(block->ops + draft.whole.ops, draft.steps, steps_size);
	return block;
}
