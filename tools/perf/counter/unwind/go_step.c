// SPDX-License-Identifier: GPL-2.0
/*
 * C code, the vDSO and parts of the runtime run on the thread's system stack. The
 * functions that change stacks leave bp alone, so it leads to the one that they came from.
 */
#include <stddef.h>
#include <sys/ucontext.h>

#include "unwind/go_step.h"

#define WORD		8
#define CALL_OPCODE	0xe8
#define CALL_SIZE	5

/* Of a function that calls one of those. */
#define MAX_FRAME_SIZE	1024

/* Return: where the function that holds @address is mapped, if it is Go's; or 0. */
static uint64_t function_at(const struct walk *walk, uint64_t address)
{
	const struct mapping *mapping = space_find(walk->space, address);
	const struct rule *rule = walk_rule(walk, address);

	if (!rule->go_function)
		return 0;
	return address - unwind_table_address(rule->table, mapping_offset(mapping, address)) +
	       rule->go_function;
}

/* Return: what was called, if @address is the return address of a direct call; or 0. */
static uint64_t callee_before(const struct walk *walk, uint64_t address)
{
	uint8_t code[CALL_SIZE];
	int32_t distance;

	if (walk_read_code(walk, address - CALL_SIZE, code, CALL_SIZE) != CALL_SIZE ||
	    *code != CALL_OPCODE)
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return address + distance;
}

/* The same for the word at @slot. */
static uint64_t callee_of(const struct walk *walk, uint64_t slot)
{
	uint64_t address;

	return read_stack(walk->state, slot, &address) ? callee_before(walk, address) : 0;
}

/*
 * Before Go 1.21 they have no frame of their own, so bp is their caller's. Their return
 * address lies below it, by as much as the table says of the function that it is in.
 * Return: where, or 0 unless just one place fits.
 */
static uint64_t search_callers_frame(struct walk *walk, uint64_t function, uint64_t bp)
{
	uint64_t caller, address, found = 0;

	walk_reach(walk, bp - MAX_FRAME_SIZE, MAX_FRAME_SIZE + 2 * WORD);
	caller = callee_of(walk, bp + WORD);
	for (uint64_t size = WORD; size <= MAX_FRAME_SIZE; size += WORD) {
		uint64_t slot = bp - size;

		if (!read_stack(walk->state, slot, &address) ||
		    !space_find(walk->space, address - 1) ||
		    (uint64_t)walk_rule(walk, address - 1)->cfa_offset != size + WORD ||
		    callee_of(walk, slot) != function)
			continue;
		if (function_at(walk, address - 1) == caller)
			return slot;
		walk->is_unsure |= found;
		found = slot;
	}
	return found;
}

static bool leave_by(struct walk *walk, struct cursor *cursor, uint64_t slot, bool has_frame)
{
	if (has_frame)
		read_stack(walk->state, slot - WORD, &cursor->bp);
	cursor->sp = slot + WORD;
	cursor->is_exact = false;
	cursor->known = 0;
	return read_stack(walk->state, slot, &cursor->ip);
}

static bool switch_back(struct walk *walk, struct cursor *cursor, const struct rule *rule)
{
	uint64_t function = function_at(walk, cursor->ip - !cursor->is_exact);
	uint64_t slot = rule_cfa(rule, cursor) - WORD, bp = cursor->bp;

	walk_reach(walk, bp, 2 * WORD);
	if (rule->bp_offset && callee_of(walk, bp + WORD) == function)
		return leave_by(walk, cursor, bp + WORD, true);
	/* It may not have left its stack. */
	if ((cursor->is_exact || !rule->bp_offset) && callee_of(walk, slot) == function)
		return leave_by(walk, cursor, slot, rule->bp_offset);
	slot = rule->bp_offset ? 0 : search_callers_frame(walk, function, bp);
	return slot && leave_by(walk, cursor, slot, false);
}

static bool leave_handler(const struct walk *walk, struct cursor *cursor)
{
	uint64_t registers = cursor->sp + offsetof(ucontext_t, uc_mcontext.gregs), pushed;

	cursor->is_exact = true;
	cursor->known = 0;
	if (!read_stack(walk->state, registers + REG_RIP * WORD, &cursor->ip) ||
	    !read_stack(walk->state, registers + REG_RSP * WORD, &cursor->sp) ||
	    !read_stack(walk->state, registers + REG_RBP * WORD, &cursor->bp))
		return false;
	/* The handler is making up a call: it has pushed ip, and has yet to change it. */
	if (read_stack(walk->state, cursor->sp, &pushed) && pushed == cursor->ip)
		cursor->sp += WORD;
	return true;
}

bool go_step(struct walk *walk, struct cursor *cursor, const struct rule *rule)
{
	if (rule->kind == RULE_GO_INJECTED) {
		cursor->is_exact = step_plain(cursor, rule, walk->state);
		return cursor->is_exact;
	}
	/* Go keeps no frame pointers on i386. */
	if (walk->state->is_32bit)
		return false;
	return rule->kind == RULE_GO_SIGNAL ? leave_handler(walk, cursor) :
					      switch_back(walk, cursor, rule);
}

bool go_returns_to(const struct walk *walk, const struct cursor *cursor, uint64_t address)
{
	return callee_before(walk, address) == function_at(walk, cursor->ip - !cursor->is_exact);
}
