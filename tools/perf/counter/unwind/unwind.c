// SPDX-License-Identifier: GPL-2.0
/*
 * A quick walk follows only ip, sp and bp through plain frames. If it then comes
 * to a frame that is found by another register, as the dynamic loader's resolver
 * is, the walk is made again with them all.
 */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "unwind/unwind.h"
#include "util/util.h"

#define CACHE_SIZE	4096

/* Other frames must lie ever higher, so only these could lead a walk in a circle. */
#define MAX_SIGNAL_FRAMES	256

struct unwinder {
	struct objects *objects;
	struct visit *visits;		/* of the last walk, innermost first */
	size_t nr_visits, room;
	struct cached_rule {
		uint64_t version;	/* of the address space */
		uint64_t address;
		struct rule *rule;
	} cache[CACHE_SIZE];
};

struct walk {
	struct unwinder *unwinder;
	const struct space *space;
	const struct user_state *state;
	struct unwind_memory *memory;
	bool all_registers;
};

enum outcome {
	REACHED_ROOT,
	REACHED_MEMORY,
	LOST_THE_WAY,
	LACKED_REGISTERS,
};

static struct rule no_code = { .kind = RULE_NO_CODE };
static struct rule no_file = { .kind = RULE_MISSING };

/* The shapes that code without a table mostly has, for 64 bits and for 32. */
static struct guesses {
	struct rule no_frame, one_word, frame_pointer;
} by_width[] = {
	{ { .cfa_offset = 8 }, { .cfa_offset = 16 },
	  { .cfa_from_bp = true, .cfa_offset = 16, .bp_offset = -16 } },
	{ { .cfa_offset = 4 }, { .cfa_offset = 8 },
	  { .cfa_from_bp = true, .cfa_offset = 8, .bp_offset = -8 } },
};

static struct rule *read_rule(struct unwinder *unwinder, const struct space *space,
			      uint64_t address)
{
	const struct mapping *mapping = space_find(space, address);
	struct object *object;
	struct rule *rule;

	if (!mapping)
		return &no_code;
	object = mapping->object;
	if (!object->unwind) {
		int fd = object_fd(unwinder->objects, object);

		if (fd < 0)
			return &no_file;
		object->unwind = unwind_table_open(fd);
	}
	rule = unwind_table_rule(object->unwind, address - mapping->start + mapping->offset);
	if (unwind_table_is_damaged(object->unwind))
		object_complain(unwinder->objects, object,
				"its unwind table is damaged, so callers are missing");
	return rule;
}

static inline struct rule *find_rule(const struct walk *walk, uint64_t address)
{
	uint64_t version = walk->space->version;
	struct cached_rule *cached = &walk->unwinder->cache[(address ^ address >> 12 ^ version) %
							    CACHE_SIZE];

	if (cached->address != address || cached->version != version || !cached->rule)
		*cached = (struct cached_rule){ version, address,
						read_rule(walk->unwinder, walk->space, address) };
	return cached->rule;
}

/* Whether the word at @slot looks like a return address. Only a file's code can be checked. */
static bool holds_return(const struct walk *walk, uint64_t slot, bool needs_proof)
{
	struct rule *rule;
	uint64_t address;

	if (!read_stack(walk->state, slot, &address))
		return false;
	rule = find_rule(walk, address - 1);
	return rule == &no_file ? !needs_proof : rule->is_signal || rule_ends_call(rule);
}

/* For code that no table tells of: a JIT compiler's, or some that was written by hand. */
static struct rule *guess_rule(const struct walk *walk, const struct cursor *cursor)
{
	struct guesses *guesses = &by_width[walk->state->is_32bit];
	size_t word_size = architecture(walk->state->is_32bit).word_size;
	struct rule *at_ip = find_rule(walk, cursor->ip);

	/* A handler returns to the very start of the table's entry, in the i386 vDSO of Linux 7. */
	if (at_ip->is_signal)
		return at_ip;
	if (cursor->is_exact && holds_return(walk, cursor->sp, true))
		return &guesses->no_frame;
	if (cursor->bp >= cursor->sp && holds_return(walk, cursor->bp + word_size, false))
		return &guesses->frame_pointer;
	/* Python's trampolines, like _init, only align the stack. */
	if (holds_return(walk, cursor->sp + word_size, true))
		return &guesses->one_word;
	return &no_file;
}

/* The table of a leaf that was written by hand may miss a push, as glibc's memcpy on i386. */
static struct rule *check_leaf(const struct walk *walk, const struct cursor *cursor,
			       struct rule *rule)
{
	int32_t word_size = architecture(walk->state->is_32bit).word_size;
	uint64_t top;

	if (rule->cfa_from_bp || rule->cfa_offset != word_size ||
	    !read_stack(walk->state, cursor->sp, &top) || find_rule(walk, top - 1) != &no_code ||
	    !holds_return(walk, cursor->sp + word_size, true))
		return rule;
	return &by_width[walk->state->is_32bit].one_word;
}

static inline void add_visit(struct unwinder *unwinder, const struct cursor *cursor,
			     const struct rule *rule)
{
	if (unwinder->nr_visits == unwinder->room) {
		unwinder->room = 2 * unwinder->room + 64;
		unwinder->visits = xreallocarray(unwinder->visits, unwinder->room,
						 sizeof(*unwinder->visits));
	}
	unwinder->visits[unwinder->nr_visits++] = (struct visit){
		cursor->ip, cursor->sp, cursor->bp, rule, cursor->is_exact || rule->is_signal,
	};
}

static enum outcome walk_out(const struct walk *walk)
{
	const struct user_state *state = walk->state;
	struct architecture arch = architecture(state->is_32bit);
	struct cursor cursor = {
		.ip = state->regs[arch.ip], .sp = state->regs[arch.sp], .bp = state->regs[arch.bp],
		.is_exact = true, .known = ~0U,
	};
	unsigned int nr_signals = 0;

	memcpy(cursor.regs, state->regs, sizeof(cursor.regs));
	walk->unwinder->nr_visits = 0;
	while (!memory_meets(walk->memory, &cursor)) {
		/* A call can be the last instruction of its function. */
		struct rule *rule = find_rule(walk, cursor.ip - !cursor.is_exact);

		if (rule->kind == RULE_NO_CODE && !cursor.is_exact)
			return LOST_THE_WAY;
		if (rule->kind == RULE_MISSING)
			rule = guess_rule(walk, &cursor);
		else if (cursor.is_exact && rule->kind == RULE_PLAIN)
			rule = check_leaf(walk, &cursor, rule);
		add_visit(walk->unwinder, &cursor, rule);

		if (rule->kind == RULE_PLAIN && !(walk->all_registers && rule->table)) {
			if (!step_plain(&cursor, rule, state))
				return LOST_THE_WAY;
		} else if (rule->kind == RULE_PLAIN || rule->kind == RULE_COMPLEX) {
			if (!step_in_full(&cursor, rule, state))
				return LACKED_REGISTERS;
			if (rule->is_signal && ++nr_signals > MAX_SIGNAL_FRAMES)
				return LOST_THE_WAY;
		} else {
			return rule->kind == RULE_ROOT ? REACHED_ROOT : LOST_THE_WAY;
		}
	}
	return REACHED_MEMORY;
}

static void add_visits(struct buffer *chain, const struct visit *visit, size_t nr)
{
	uint64_t *word = buffer_grow(chain, 2 * nr * sizeof(*word));

	for (const struct visit *end = visit + nr; visit < end; visit++) {
		if (visit->is_exact)
			*word++ = PERF_CONTEXT_USER;
		*word++ = visit->ip;
	}
	chain->size = (char *)word - chain->data;
}

bool unwind(struct unwinder *unwinder, const struct space *space, const struct user_state *state,
	    struct unwind_memory *memory, struct buffer *chain)
{
	struct unwind_memory none = {};
	struct walk walk = { unwinder, space, state, memory ?: &none, false };
	enum outcome outcome;

	memory_check(walk.memory, space->version, state);
	while ((outcome = walk_out(&walk)) == LACKED_REGISTERS && !walk.all_registers)
		walk.all_registers = true;
	add_visits(chain, unwinder->visits, unwinder->nr_visits);

	if (outcome != REACHED_MEMORY)
		walk.memory->nr = 0;
	walk.memory->nr_reused = walk.memory->nr;
	if (outcome == REACHED_MEMORY)
		buffer_add(chain, memory_chain(memory), memory->nr * sizeof(uint64_t));
	else if (outcome != REACHED_ROOT)
		return false;
	if (memory)
		memory_extend(memory, unwinder->visits, unwinder->nr_visits);
	return true;
}

struct unwinder *unwinder_new(struct objects *objects)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->objects = objects;
	objects->free_unwind = unwind_table_free;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (unwinder)
		free(unwinder->visits);
	free(unwinder);
}
