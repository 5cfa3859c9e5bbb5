/* SPDX-License-Identifier: GPL-2.0 */
/* One walk up a stack, and what it can learn of the code and the memory that it passes. */
#ifndef UNWIND_WALK_H
#define UNWIND_WALK_H

#include "symbols/objects.h"
#include "symbols/space.h"
#include "unwind/memory.h"

#define RULE_CACHE_SIZE	4096

struct unwinder {
	struct objects *objects;
	struct buffer visits;		/* of the last walk, innermost first, with markers */
	struct unwind_memory spare;	/* for a thread that has none */
	struct guesser *guesser;
	char *window;			/* for more of the stack of a thread that is paused */
	uint64_t nr_trims;		/* of @objects, when the cache was emptied */
	struct cached_rule {
		uint64_t key;		/* an address, plus the salt of its space */
		struct rule *rule;
	} cache[RULE_CACHE_SIZE];
};

struct walk {
	struct unwinder *unwinder;
	const struct space *space;
	uint64_t salt;			/* from its version */
	struct user_state *state;
	struct unwind_memory *memory;
	bool all_registers;
	unsigned int nr_leaps;
	size_t nr_passing;		/* of the first visits, which @memory cannot keep */
	bool has_left_copy;		/* of the first stack, and so @memory can keep none */
	bool is_unsure;			/* a step was guessed, and may have skipped a frame */
};

extern struct rule no_code_rule;

struct rule *walk_read_rule(const struct walk *walk, uint64_t address);

static inline struct rule *walk_rule(const struct walk *walk, uint64_t address)
{
	uint64_t key = address + walk->salt;
	struct cached_rule *cached = &walk->unwinder->cache[key % RULE_CACHE_SIZE];

	if (cached->key != key) {
		cached->key = key;
		cached->rule = walk_read_rule(walk, address);
	}
	return cached->rule;
}

enum return_check {
	NO_RETURN,
	MAY_RETURN,	/* into code that is in no file, and so cannot be checked */
	RETURNS,
};

/* Whether the word at @slot in the stack looks like a return address. */
enum return_check walk_check_return(const struct walk *walk, uint64_t slot);

/* For a struct code_reader, with the walk as its argument. */
size_t walk_read_code(const void *walk, uint64_t address, void *code, size_t size);

/*
 * Return: how many return addresses the kernel has found from the frame that @bp points to
 * outwards, with the first at *@callers. None if its walk did not come by that frame.
 */
size_t walk_pointer_chain(const struct walk *walk, uint64_t bp, const uint64_t **callers);

/* If the thread is paused, makes sure that read_stack() has these bytes. */
void walk_reach(struct walk *walk, uint64_t start, uint64_t size);

#endif /* UNWIND_WALK_H */
