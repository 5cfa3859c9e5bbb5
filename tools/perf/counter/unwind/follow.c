// SPDX-License-Identifier: GPL-2.0
/*
 * Each way through the code is tried, the shortest first, and only sp and bp are kept
 * track of. All ways that return must agree, so the first one tells the frame's shape.
 */
#include <string.h>

#include "unwind/follow.h"
#include "unwind/instruction.h"
#include "unwind/state.h"

#define MAX_PATHS		128
#define MAX_INSTRUCTIONS	8192
#define MAX_FRAME_SIZE		(8 << 20)
#define WINDOW_SIZE		1024

enum { SP = 4, BP = 5 };

/* A value, in terms of the registers at the start. */
struct value {
	enum { UNKNOWN, FROM_SP, FROM_BP } origin;
	bool is_loaded;		/* it is what the stack holds at that address */
	int64_t offset;
};

struct path {
	uint64_t ip;
	struct value sp, bp;
	struct value saved_bp, saved_at;	/* if the path itself has stored bp */
	struct value called_at;		/* the highest sp of its calls */
};

struct search {
	const struct code_reader *reader;
	int64_t word_size;
	struct rule *rule;
	enum finding finding;

	struct path paths[MAX_PATHS];
	size_t nr_paths;

	uint64_t window_start, window_size;
	uint8_t window[WINDOW_SIZE + INSTRUCTION_ROOM];
};

static const struct value first_bp = { .origin = FROM_BP };

static bool fetch(struct search *search, uint64_t ip, struct instruction *instruction)
{
	const struct code_reader *reader = search->reader;
	uint64_t at = ip - search->window_start;

	if (at >= search->window_size || at > WINDOW_SIZE - INSTRUCTION_ROOM) {
		search->window_start = ip;
		search->window_size = reader->read(reader->arg, ip, search->window, WINDOW_SIZE);
		memset(search->window + search->window_size, 0, INSTRUCTION_ROOM);
		at = 0;
	}
	/* Zeros are memory that has no code yet. */
	return (search->window[at] || search->window[at + 1]) &&
	       instruction_decode(instruction, search->window + at, reader->is_32bit) &&
	       at + instruction->size <= search->window_size;
}

static struct value plus(struct value base, int64_t offset)
{
	return base.is_loaded ? (struct value){} :
				(struct value){ base.origin, false, base.offset + offset };
}

static bool is_same(struct value a, struct value b)
{
	return a.origin && a.origin == b.origin && a.is_loaded == b.is_loaded &&
	       a.offset == b.offset;
}

static struct value address_of(const struct path *path, const struct instruction *instruction)
{
	if (instruction->base != SP && instruction->base != BP)
		return (struct value){};
	return plus(instruction->base == SP ? path->sp : path->bp, instruction->displacement);
}

static void store_bp(struct path *path, struct value address)
{
	if (path->saved_at.origin)
		return;
	path->saved_bp = path->bp;
	path->saved_at = address;
}

static void load_bp(struct path *path, struct value address)
{
	path->bp = address;
	path->bp.is_loaded = true;
	if (is_same(address, path->saved_at))
		path->bp = path->saved_bp;
}

/* After a call that never returns comes another function, whose frame would start there. */
static bool has_run_off(const struct path *path, struct value slot)
{
	return path->called_at.origin == slot.origin && slot.offset <= path->called_at.offset;
}

/* The return address is at @slot, and @bp is the caller's. */
static void conclude(struct search *search, const struct path *path, struct value slot,
		     struct value bp, enum finding finding)
{
	struct value cfa = plus(slot, search->word_size);
	int64_t bp_offset = bp.offset - cfa.offset;

	if (is_same(bp, first_bp))
		bp_offset = 0;
	else if (!bp.is_loaded || bp.origin != cfa.origin || bp_offset > -2 * search->word_size)
		return;
	if (!cfa.origin || cfa.offset <= 0 || cfa.offset > MAX_FRAME_SIZE ||
	    bp_offset < -MAX_FRAME_SIZE || finding <= search->finding || has_run_off(path, slot))
		return;
	*search->rule = (struct rule){
		.cfa_from_bp = cfa.origin == FROM_BP, .cfa_offset = cfa.offset,
		.bp_offset = bp_offset,
	};
	search->finding = finding;
}

static void pop_bp(struct search *search, struct path *path)
{
	load_bp(path, path->sp);
	path->sp = plus(path->sp, search->word_size);
	/* What comes next may be beyond us, as when V8 drops a varying number of arguments. */
	conclude(search, path, path->sp, path->bp, FOUND_FRAME);
}

/* @from is NO_REGISTER for a value that is not followed. */
static void move(struct path *path, uint8_t to, uint8_t from)
{
	if (to == SP)
		path->sp = from == BP ? plus(path->bp, 0) : (struct value){};
	else if (to == BP)
		path->bp = from == SP ? path->sp : (struct value){};
}

static void queue(struct search *search, const struct path *path, int64_t distance)
{
	uint64_t ip = path->ip + distance;

	for (size_t i = 0; i < search->nr_paths; i++) {
		if (search->paths[i].ip == ip)
			return;
	}
	if (search->nr_paths == MAX_PATHS)
		return;
	search->paths[search->nr_paths] = *path;
	search->paths[search->nr_paths++].ip = ip;
}

/* Return: the register that an instruction of no special kind changes, if it may be sp. */
static uint8_t destination(const struct instruction *instruction)
{
	unsigned int opcode = instruction->opcode, operation = instruction->reg & 7;

	/* The arithmetic of the first row but "cmp", each in two directions. */
	if (opcode < 0x38 && (opcode & 5) == 1)
		return opcode & 2 ? instruction->reg : instruction->rm;
	switch (opcode) {
	case 0x81:
	case 0x83:
		return operation == 7 ? NO_REGISTER : instruction->rm;
	case 0x87:
		return instruction->reg == SP ? SP : instruction->rm;
	case 0x90 ... 0x97:
	case 0xb8 ... 0xbf:
		return instruction->in_opcode;
	case OPCODE_0F + 0x40 ... OPCODE_0F + 0x4f:
		return instruction->reg;
	default:
		return NO_REGISTER;
	}
}

static void change_registers(struct path *path, const struct instruction *instruction)
{
	uint8_t reg = instruction->reg, rm = instruction->rm;
	struct value address = address_of(path, instruction);
	bool is_sum = instruction->opcode == 0x81 || instruction->opcode == 0x83;

	if (!instruction->is_word_wide)
		return;
	if (instruction->opcode == 0x89 && rm != NO_REGISTER)
		move(path, rm, reg);
	else if (instruction->opcode == 0x89 && reg == BP && address.origin)
		store_bp(path, address);
	else if (instruction->opcode == 0x8b && reg == BP && address.origin)
		load_bp(path, address);
	else if (instruction->opcode == 0x8b)
		move(path, reg, rm);
	else if (instruction->opcode == 0x8d && (reg == SP || reg == BP))
		*(reg == SP ? &path->sp : &path->bp) = address;
	else if (is_sum && rm == SP && ((reg & 7) == 0 || (reg & 7) == 5))
		path->sp = plus(path->sp, reg & 7 ? -instruction->immediate :
						    instruction->immediate);
	else
		move(path, destination(instruction), NO_REGISTER);
}

static void push(const struct search *search, struct path *path, int64_t nr_words)
{
	path->sp = plus(path->sp, -nr_words * search->word_size);
}

/* Code for i386 learns its own address by a call, even with no frame, and then adds to it. */
static bool is_before_sum(struct search *search, const struct path *path)
{
	struct instruction next;

	return search->reader->is_32bit && fetch(search, path->ip, &next) &&
	       (next.opcode == 0x05 || (next.opcode == 0x81 && !next.reg && next.rm != SP));
}

static bool call(struct search *search, struct path *path)
{
	if (is_before_sum(search, path))
		return true;
	if (!has_run_off(path, path->sp))
		path->called_at = path->sp;
	queue(search, path, 0);
	return false;
}

/* The operations of opcode ff. */
static bool run_indirect(struct search *search, struct path *path,
			 const struct instruction *instruction)
{
	unsigned int operation = instruction->reg & 7;

	if (operation == 2)
		return call(search, path);
	/* A jump through a variable, as in a PLT, leaves the function. */
	if (operation == 4)
		conclude(search, path, path->sp, path->bp,
			 instruction->is_variable ? FOUND_RETURN : FOUND_JUMP);
	if (operation == 6)
		push(search, path, 1);
	return operation < 2 || operation == 6;
}

/* Return: whether the path goes on with the next instruction. */
static bool run(struct search *search, struct path *path, const struct instruction *instruction)
{
	switch (instruction->opcode) {
	case 0x50 ... 0x57:	/* push */
		push(search, path, 1);
		if (instruction->in_opcode == BP)
			store_bp(path, path->sp);
		return true;
	case 0x68:		/* push */
	case 0x6a:
	case 0x9c:
		push(search, path, 1);
		return true;
	case 0x58 ... 0x5f:	/* pop */
		if (instruction->in_opcode == BP)
			pop_bp(search, path);
		else
			push(search, path, -1);
		return instruction->in_opcode != SP;
	case 0x8f:		/* pop */
	case 0x9d:
		push(search, path, -1);
		return true;
	case 0xc9:		/* leave */
		path->sp = plus(path->bp, 0);
		pop_bp(search, path);
		return true;
	case 0xc2:		/* ret */
	case 0xc3:
		conclude(search, path, path->sp, path->bp, FOUND_RETURN);
		return false;
	case 0xe8:		/* call; of the next instruction, it only pushes its address */
		if (instruction->immediate)
			return call(search, path);
		push(search, path, 1);
		return true;
	case 0xe9:		/* jmp */
	case 0xeb:
		queue(search, path, instruction->immediate);
		return false;
	case 0x70 ... 0x7f:	/* conditional jumps */
	case 0xe0 ... 0xe3:
	case OPCODE_0F + 0x80 ... OPCODE_0F + 0x8f:
		queue(search, path, instruction->immediate);
		return true;
	case 0xff:
		return run_indirect(search, path, instruction);
	case 0x60:		/* pusha, popa, enter */
	case 0x61:
	case 0xc8:
		return false;
	default:
		change_registers(path, instruction);
		return true;
	}
}

enum finding follow_code(const struct code_reader *reader, uint64_t ip, struct rule *rule)
{
	unsigned int budget = MAX_INSTRUCTIONS;
	struct instruction instruction;
	struct search search;

	search.reader = reader;
	search.word_size = architecture(reader->is_32bit).word_size;
	search.rule = rule;
	search.finding = FOUND_NOTHING;
	search.paths[0] = (struct path){ .ip = ip, .sp.origin = FROM_SP, .bp = first_bp };
	search.nr_paths = 1;
	search.window_start = 0;
	search.window_size = 0;

	for (size_t i = 0; i < search.nr_paths; i++) {
		struct path path = search.paths[i];

		do {
			if (search.finding == FOUND_RETURN || !budget--)
				return search.finding;
			if (!fetch(&search, path.ip, &instruction))
				break;
			path.ip += instruction.size;
		} while (run(&search, &path, &instruction));
	}
	return search.finding;
}
