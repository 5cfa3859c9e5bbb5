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
	struct buffer visits;		/* of the last walk, innermost first, with markers */
	struct unwind_memory spare;	/* for a thread that has none */
	struct cached_rule {
		uint64_t key;		/* an address, plus the salt of its space */
		struct rule *rule;
	} cache[CACHE_SIZE];
};

struct walk {
	struct unwinder *unwinder;
	const struct space *space;
	uint64_t salt;			/* from its version */
	const struct user_state *state;
	struct unwind_memory *memory;
	bool all_registers;
	size_t nr_passing;		/* of the first visits, which @memory cannot keep */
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
		struct debug_search search;

		if (fd < 0)
			return &no_file;
		search = object_debug_search(unwinder->objects, object);
		object->unwind = unwind_table_open(fd, &search);
	}
	rule = unwind_table_rule(object->unwind, mapping_offset(mapping, address));
	if (unwind_table_is_damaged(object->unwind))
		object_complain(unwinder->objects, object,
				"its unwind table is damaged, so callers are missing");
	return rule;
}

static inline struct rule *find_rule(const struct walk *walk, uint64_t address)
{
	uint64_t key = address + walk->salt;
	struct cached_rule *cached = &walk->unwinder->cache[key % CACHE_SIZE];

	if (cached->key != key) {
		cached->key = key;
		cached->rule = read_rule(walk->unwinder, walk->space, address);
	}
	return cached->rule;
}

/* Whether the word at @slot looks like a return address. Only a file's code can be checked. */
static bool holds_return(const struct walk *walk, uint64_t slot, bool needs_proof)
{
	const struct mapping *mapping;
	struct rule *rule;
	uint64_t address;

	if (!read_stack(walk->state, slot, &address))
		return false;
	rule = find_rule(walk, --address);
	if (!rule->table)
		return rule == &no_file && !needs_proof;
	mapping = space_find(walk->space, address);
	return rule->is_signal ||
	       (mapping && unwind_table_ends_call(rule->table, mapping_offset(mapping, address)));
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

static void add_visit(struct walk *walk, const struct cursor *cursor, const struct rule *rule)
{
	struct buffer *visits = &walk->unwinder->visits;
	bool is_exact = cursor->is_exact || rule->is_signal;
	struct visit *visit = buffer_grow(visits, (1 + is_exact) * sizeof(*visit));

	if (is_exact) {
		visit++->ip = PERF_CONTEXT_USER;
		walk->nr_passing = buffer_count(visits, struct visit);
	}
	*visit = (struct visit){ cursor->ip, cursor->sp, cursor->bp, rule };
}

/*
 * What walk_out() does for nearly all frames, in half the instructions: the rule is
 * plain and in the cache, and all that it reads is in the frame. This stops at any
 * other, and where the memory may take over.
 */
static __always_inline void pass_usual_frames(const struct walk *walk, struct cursor *cursor,
					      bool is_32bit)
{
	const struct cached_rule *cache = walk->unwinder->cache;
	const struct unwind_memory *memory = walk->memory;
	const struct stack_copy *stack = walk->state->stacks;
	struct buffer *visits = &walk->unwinder->visits;
	struct visit *first = (void *)(visits->data + visits->size), *visit = first;
	uint64_t ip = cursor->ip, sp = cursor->sp, bp = cursor->bp, salt = walk->salt - 1;
	const struct visit *last = first + (visits->room - visits->size) / sizeof(*visit);
	uint64_t limit = memory->nr ? memory->frames[memory->nr - 1].sp : UINT64_MAX;
	uint64_t end = stack->start + stack->size;
	uintptr_t origin = stack_origin(stack);

	if (!stack_holds(stack, sp, 1) || end < sp)
		return;
	while (sp < limit && visit != last) {
		const struct cached_rule *cached = &cache[(ip + salt) % CACHE_SIZE];
		const struct rule *rule = cached->rule;
		uint64_t cfa = (rule->cfa_from_bp ? bp : sp) + rule->cfa_offset;

		if (cached->key != ip + salt || rule->kind != RULE_PLAIN || cfa > end ||
		    !stays_in_frame(rule, sp, cfa))
			break;
		*visit++ = (struct visit){ ip, sp, bp, rule };
		ip = stack_word(origin, cfa - architecture(is_32bit).word_size, is_32bit);
		if (rule->bp_offset)
			bp = stack_word(origin, cfa + rule->bp_offset, is_32bit);
		sp = cfa;
	}
	if (visit == first)
		return;
	visits->size = (char *)visit - visits->data;
	cursor->ip = ip;
	cursor->sp = sp;
	cursor->bp = bp;
	cursor->known = 0;
}

static __attribute__((__noinline__)) void hurry(const struct walk *walk, struct cursor *cursor)
{
	if (walk->state->is_32bit)
		pass_usual_frames(walk, cursor, true);
	else
		pass_usual_frames(walk, cursor, false);
}

static enum outcome walk_out(struct walk *walk)
{
	const struct user_state *state = walk->state;
	struct architecture arch = architecture(state->is_32bit);
	unsigned int nr_signals = 0;
	struct cursor cursor;

	cursor.ip = state->regs[arch.ip];
	cursor.sp = state->regs[arch.sp];
	cursor.bp = state->regs[arch.bp];
	cursor.is_exact = true;
	cursor.known = ~0U;
	memcpy(cursor.regs, state->regs, sizeof(cursor.regs));
	walk->unwinder->visits.size = 0;

	while (!memory_meets(walk->memory, &cursor)) {
		/* A call can be the last instruction of its function. */
		struct rule *rule = find_rule(walk, cursor.ip - !cursor.is_exact);
		uint64_t sp = cursor.sp;

		if (rule->kind == RULE_NO_CODE && !cursor.is_exact)
			return LOST_THE_WAY;
		if (rule->kind == RULE_MISSING)
			rule = guess_rule(walk, &cursor);
		else if (cursor.is_exact && rule->kind == RULE_PLAIN)
			rule = check_leaf(walk, &cursor, rule);
		add_visit(walk, &cursor, rule);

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

		if (rule->kind != RULE_PLAIN || !stays_in_frame(rule, sp, cursor.sp))
			walk->nr_passing = buffer_count(&walk->unwinder->visits, struct visit);
		if (!walk->all_registers && !cursor.is_exact)
			hurry(walk, &cursor);
	}
	return REACHED_MEMORY;
}

struct user_chain unwind(struct unwinder *unwinder, const struct space *space,
			 const struct user_state *state, struct unwind_memory *memory)
{
	struct walk walk = {
		unwinder, space, hash_mix(space->version, 0), state, memory ?: &unwinder->spare,
		false, 0,
	};
	struct user_chain chain;
	enum outcome outcome;
	size_t nr;

	unwinder->spare.nr = 0;
	memory_check(walk.memory, space->version, state);
	while ((outcome = walk_out(&walk)) == LACKED_REGISTERS && !walk.all_registers)
		walk.all_registers = true;

	if (outcome != REACHED_MEMORY)
		walk.memory->nr = 0;
	nr = buffer_count(&unwinder->visits, struct visit);
	chain.is_cut = outcome != REACHED_MEMORY && outcome != REACHED_ROOT;
	chain.nr_old = walk.memory->nr;
	chain.nr = nr + chain.nr_old;
	chain.addresses = memory_extend(walk.memory, (const void *)unwinder->visits.data, nr,
					chain.is_cut || !memory ? nr : walk.nr_passing);
	return chain;
}

struct unwinder *unwinder_new(struct objects *objects)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->objects = objects;
	/* The key of these is 0: address 0, in a space that has nothing. */
	for (size_t i = 0; i < CACHE_SIZE; i++)
		unwinder->cache[i].rule = &no_code;
	objects->free_unwind = unwind_table_free;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	buffer_free(&unwinder->visits);
	unwind_memory_free(&unwinder->spare);
	free(unwinder);
}
