// SPDX-License-Identifier: GPL-2.0
/*
 * A quick walk follows only ip, sp and bp through plain frames. If it then comes
 * to a frame that is found by another register, as the dynamic loader's resolver
 * is, the walk is made again with them all.
 */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/param.h>

#include "unwind/go_step.h"
#include "unwind/guess.h"
#include "unwind/unwind.h"
#include "util/util.h"

/* Frames must lie ever higher, so only a leap to another stack could lead a walk in a circle. */
#define MAX_LEAPS	256

/* Of one that is not plain, such as a signal's. */
#define USUAL_FRAME_SIZE	1024

enum outcome {
	WENT_ON,
	REACHED_ROOT,
	REACHED_MEMORY,
	LOST_THE_WAY,
	LOST_GOROUTINE,
	OUTRAN_COPY,
	LACKED_REGISTERS,
};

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
		const struct cached_rule *cached = &cache[(ip + salt) % RULE_CACHE_SIZE];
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

static struct rule *choose_rule(struct walk *walk, const struct cursor *cursor)
{
	/* A call can be the last instruction of its function. */
	struct rule *rule = walk_rule(walk, cursor->ip - !cursor->is_exact);

	if (rule->kind == RULE_MISSING || rule->kind == RULE_NEAR_ENTRY)
		return guess_rule(walk, cursor, rule);
	return cursor->is_exact && rule->kind == RULE_PLAIN ? check_leaf(walk, cursor, rule) : rule;
}

static bool ends_past_copy(const struct walk *walk, const struct cursor *cursor,
			   const struct rule *rule)
{
	const struct stack_copy *stack = walk->state->stacks;

	return stack->size && cursor->sp - stack->start <= stack->size &&
	       rule_cfa(rule, cursor) > stack->start + stack->size;
}

static enum outcome step_out(struct walk *walk, struct cursor *cursor, struct rule *rule)
{
	int32_t lowest = MIN(rule->bp_offset, -(int32_t)sizeof(uint64_t));

	if (walk->state->is_paused && rule->kind == RULE_PLAIN)
		walk_reach(walk, rule_cfa(rule, cursor) + lowest, -(int64_t)lowest);
	if (rule->kind == RULE_PLAIN &&
	    !(walk->all_registers && rule->table && !rule->go_function)) {
		if (step_plain(cursor, rule, walk->state))
			return WENT_ON;
		return ends_past_copy(walk, cursor, rule) ? OUTRAN_COPY : LOST_THE_WAY;
	}

	if (rule->kind != RULE_ROOT)
		walk_reach(walk, cursor->sp, USUAL_FRAME_SIZE);
	switch (rule->kind) {
	case RULE_PLAIN:
	case RULE_COMPLEX:
		if (!step_in_full(cursor, rule, walk->state))
			return LACKED_REGISTERS;
		if (!rule->is_signal)
			return WENT_ON;
		break;
	case RULE_GO_SWITCH:
	case RULE_GO_INJECTED:
	case RULE_GO_SIGNAL:
		if (!go_step(walk, cursor, rule))
			return rule->kind == RULE_GO_SWITCH ? LOST_GOROUTINE : LOST_THE_WAY;
		break;
	case RULE_ROOT:
	case RULE_NEAR_ENTRY:
		return REACHED_ROOT;
	default:
		return LOST_THE_WAY;
	}
	return ++walk->nr_leaps > MAX_LEAPS ? LOST_THE_WAY : WENT_ON;
}

/* Whether bp points to the caller's bp, with the return address above it. */
static bool keeps_frame_pointer(const struct walk *walk, const struct rule *rule)
{
	int32_t size = 2 * architecture(walk->state->is_32bit).word_size;

	return rule->kind == RULE_PLAIN && rule->bp_offset == -size &&
	       (rule->go_function || (rule->cfa_from_bp && rule->cfa_offset == size));
}

/*
 * The stack is not in the copy from here on, but the kernel may have followed frame pointers
 * through it. Those hold for as long as the tables say that each function keeps one.
 */
static enum outcome follow_pointers(struct walk *walk, const struct cursor *cursor,
				    const struct rule *rule, enum outcome otherwise)
{
	const uint64_t *callers;
	size_t nr = walk_pointer_chain(walk, cursor->bp, &callers);

	if (!nr)
		return otherwise;
	/* Before Go 1.21, most that change stacks have no frame, so their caller is skipped. */
	if (rule->kind == RULE_GO_SWITCH)
		walk->is_unsure |= !go_returns_to(walk, cursor, *callers);
	else if (!keeps_frame_pointer(walk, rule) ||
		 rule_cfa(rule, cursor) + rule->bp_offset != cursor->bp)
		return otherwise;

	walk->has_left_copy = true;
	for (size_t i = 0; i < nr; i++) {
		rule = walk_rule(walk, callers[i] - 1);
		if (rule->kind == RULE_NO_CODE)
			break;
		add_visit(walk, &(struct cursor){ .ip = callers[i] }, rule);
		if (rule->kind == RULE_ROOT)
			return REACHED_ROOT;
		if (!keeps_frame_pointer(walk, rule))
			break;
	}
	return otherwise;
}

static enum outcome walk_out(struct walk *walk)
{
	const struct user_state *state = walk->state;
	struct architecture arch = architecture(state->is_32bit);
	struct cursor cursor;

	cursor.ip = state->regs[arch.ip];
	cursor.sp = state->regs[arch.sp];
	cursor.bp = state->regs[arch.bp];
	cursor.is_exact = true;
	cursor.known = ~0U;
	memcpy(cursor.regs, state->regs, sizeof(cursor.regs));
	walk->unwinder->visits.size = 0;
	walk->nr_leaps = 0;

	while (!memory_meets(walk->memory, &cursor)) {
		struct rule *rule = choose_rule(walk, &cursor);
		uint64_t sp = cursor.sp;
		enum outcome outcome;

		if (rule->kind == RULE_NO_CODE && !cursor.is_exact)
			return LOST_THE_WAY;
		if (state->lacks_bp && !cursor.bp && rule->cfa_from_bp && rule->table)
			guess_bp(walk, &cursor, rule);
		add_visit(walk, &cursor, rule);
		outcome = step_out(walk, &cursor, rule);
		if (outcome == LOST_GOROUTINE || outcome == OUTRAN_COPY)
			return follow_pointers(walk, &cursor, rule, outcome);
		if (outcome != WENT_ON)
			return outcome;

		if (rule->kind != RULE_PLAIN || !stays_in_frame(rule, sp, cursor.sp))
			walk->nr_passing = buffer_count(&walk->unwinder->visits, struct visit);
		if (!walk->all_registers && !cursor.is_exact)
			hurry(walk, &cursor);
	}
	return REACHED_MEMORY;
}

static void empty_cache(struct unwinder *unwinder)
{
	/* The key of these is 0: address 0, in a space that has nothing. */
	for (size_t i = 0; i < RULE_CACHE_SIZE; i++)
		unwinder->cache[i] = (struct cached_rule){ .rule = &no_code_rule };
	unwinder->nr_trims = unwinder->objects->nr_trims;
}

struct user_chain unwind(struct unwinder *unwinder, const struct space *space,
			 struct user_state *state, struct unwind_memory *memory)
{
	struct walk walk = {
		.unwinder = unwinder, .space = space, .salt = hash_mix(space->version, 0),
		.state = state, .memory = memory ?: &unwinder->spare,
	};
	struct user_chain chain = {};
	enum outcome outcome;
	size_t nr;

	objects_trim(unwinder->objects);
	if (unwinder->nr_trims != unwinder->objects->nr_trims)
		empty_cache(unwinder);
	unwinder->spare.nr = 0;
	memory_check(walk.memory, space->version, state);
	while ((outcome = walk_out(&walk)) == LACKED_REGISTERS && !walk.all_registers)
		walk.all_registers = true;

	if (outcome != REACHED_MEMORY)
		walk.memory->nr = 0;
	nr = buffer_count(&unwinder->visits, struct visit);
	chain.is_cut = walk.is_unsure || (outcome != REACHED_MEMORY && outcome != REACHED_ROOT);
	chain.lacks_goroutine = outcome == LOST_GOROUTINE;
	chain.outruns_copy = outcome == OUTRAN_COPY;
	chain.nr = nr + walk.memory->nr;
	if (chain.is_cut || !memory || walk.has_left_copy)
		walk.nr_passing = nr;
	chain.addresses = memory_extend(walk.memory, (const void *)unwinder->visits.data, nr,
					walk.nr_passing);
	return chain;
}

bool unwind_ends_handler(struct unwinder *unwinder, const struct space *space, uint64_t address)
{
	struct walk walk = { .unwinder = unwinder, .space = space };

	return walk_read_rule(&walk, address - 1)->is_signal;
}

struct unwinder *unwinder_new(struct objects *objects)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	unwinder->objects = objects;
	empty_cache(unwinder);
	objects->free_unwind = unwind_table_free;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	buffer_free(&unwinder->visits);
	unwind_memory_free(&unwinder->spare);
	guesser_free(unwinder->guesser);
	free(unwinder->window);
	free(unwinder);
}
