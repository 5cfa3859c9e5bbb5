// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "unwind/instruction.h"
#include "unwind/prologue.h"

/* A prologue is looked for no further back. */
#define MAX_DISTANCE	(32 << 10)

/* The processor's numbers of two registers, and of three operations on an immediate. */
enum { SP = 4, BP = 5 };
enum { ADD = 0, SUB = 5, CMP = 7 };

/* How far sp is below bp, as the code is read in the order in which it lies. */
struct depth {
	int64_t now;
	int64_t of_body;	/* at the first jump, and so wherever one leads; -1 before it */
};

/* Return: where in @code "mov %sp, %bp" last makes the table turn to bp, or 0. */
static size_t find_body(const struct walk *walk, const uint8_t *code, size_t size, uint64_t start)
{
	for (size_t end = size; end > 2; end--) {
		const uint8_t *move = code + end - 2;

		if ((!memcmp(move, "\x89\xe5", 2) || !memcmp(move, "\x8b\xec", 2)) &&
		    !walk_rule(walk, start + end - 1)->cfa_from_bp)
			return end;
	}
	return 0;
}

static bool never_falls_through(const struct instruction *instruction)
{
	unsigned int opcode = instruction->opcode;

	return opcode == 0xc2 || opcode == 0xc3 || opcode == 0xe9 || opcode == 0xeb ||
	       (opcode == 0xff && (instruction->reg & 7) == 4);
}

static bool may_jump(const struct instruction *instruction)
{
	return instruction->opcode >> 4 == 7 || instruction->opcode >> 4 == (OPCODE_0F + 0x80) >> 4;
}

/* Return: false if @instruction moves sp by an amount that is not in the code. */
static bool move_sp(struct depth *depth, const struct instruction *instruction, int word_size)
{
	unsigned int opcode = instruction->opcode, operation = instruction->reg & 7;

	switch (opcode) {
	case 0x50 ... 0x57:	/* push */
	case 0x68:
	case 0x6a:
		depth->now += word_size;
		return true;
	case 0x58 ... 0x5f:	/* pop */
		depth->now -= word_size;
		return true;
	case 0xff:		/* push, among others */
		depth->now += operation == 6 ? word_size : 0;
		return true;
	case 0x81:
	case 0x83:
		if (instruction->rm != SP || operation == CMP)
			return true;
		depth->now += operation == SUB ? instruction->immediate : -instruction->immediate;
		return operation == ADD || operation == SUB;
	case 0x29:		/* sub and mov, from a register */
	case 0x89:
		return instruction->rm != SP || instruction->reg == BP;
	case 0x2b:		/* the same and lea, to a register */
	case 0x8b:
	case 0x8d:
		return instruction->reg != SP || (opcode == 0x8d && instruction->base == BP);
	default:
		return true;
	}
}

int64_t prologue_measure(const struct walk *walk, uint64_t ip)
{
	const struct mapping *mapping = space_find(walk->space, ip - 1);
	size_t size = mapping ? MIN(ip - mapping->start, MAX_DISTANCE) : 0, at;
	uint8_t code[MAX_DISTANCE + INSTRUCTION_ROOM] = {};
	bool is_32bit = walk->state->is_32bit;
	struct depth depth = { .of_body = -1 };
	struct instruction instruction;

	if (walk_read_code(walk, ip - size, code, size) != size)
		return -1;
	at = find_body(walk, code, size, ip - size);
	if (!at)
		return -1;
	for (; at < size; at += instruction.size) {
		if (!instruction_decode(&instruction, code + at, is_32bit) ||
		    !move_sp(&depth, &instruction, architecture(is_32bit).word_size))
			return -1;
		if (depth.of_body < 0 &&
		    (may_jump(&instruction) || never_falls_through(&instruction)))
			depth.of_body = depth.now;
		if (never_falls_through(&instruction))
			depth.now = depth.of_body;
	}
	return at == size ? MAX(depth.now, -1) : -1;
}
