// SPDX-License-Identifier: GPL-2.0
/*
 * The stack alone seldom proves a step, since a frame may hold return addresses that
 * earlier calls have left behind. A step is sure if the runtime promises the shape of
 * its frames, if the code shows that shape, or if it passes over no return address.
 */
#include <stdlib.h>

#include "unwind/follow.h"
#include "unwind/guess.h"
#include "unwind/prologue.h"
#include "util/util.h"

#define CACHE_SIZE		4096
#define MAX_SEARCHED_WORDS	512

/* A compiler may put other code at an address, and no record tells. */
#define JIT_CODE_LIFE_NS	(100 * NSEC_PER_MSEC)

struct guesser {
	struct hash rules;	/* one of each shape */
	struct followed {
		uint64_t key;	/* as in struct cached_rule */
		uint64_t expires;
		enum finding finding;
		struct rule *rule;
	} cache[CACHE_SIZE];
	struct measured {
		uint64_t key;
		int64_t depth;	/* from prologue_measure() */
	} depths[CACHE_SIZE];
};

static struct guesser *guesser_of(const struct walk *walk)
{
	struct unwinder *unwinder = walk->unwinder;

	if (!unwinder->guesser)
		unwinder->guesser = xcalloc(1, sizeof(*unwinder->guesser));
	return unwinder->guesser;
}

static int32_t word_size(const struct walk *walk)
{
	return architecture(walk->state->is_32bit).word_size;
}

static struct rule *intern(const struct walk *walk, struct rule shape)
{
	uint64_t key = 2 * (int64_t)shape.cfa_offset + shape.cfa_from_bp;
	struct hash *rules = &guesser_of(walk)->rules;
	struct rule *rule = hash_find(rules, key, shape.bp_offset);

	if (!rule) {
		rule = xcalloc(1, sizeof(*rule));
		*rule = shape;
		hash_insert(rules, key, shape.bp_offset, rule);
	}
	return rule;
}

/* For a frame with so many words below its return address. */
static struct rule *by_size(const struct walk *walk, int32_t nr_words)
{
	return intern(walk, (struct rule){ .cfa_offset = (nr_words + 1) * word_size(walk) });
}

static struct rule *by_frame_pointer(const struct walk *walk)
{
	int32_t size = 2 * word_size(walk);

	return intern(walk, (struct rule){
		.cfa_from_bp = true, .cfa_offset = size, .bp_offset = -size,
	});
}

static enum return_check check_rule(struct walk *walk, const struct cursor *cursor,
				    const struct rule *rule)
{
	uint64_t slot = rule_cfa(rule, cursor) - word_size(walk);

	if (slot < cursor->sp)
		return NO_RETURN;
	walk_reach(walk, slot - word_size(walk), 2 * word_size(walk));
	return walk_check_return(walk, slot);
}

static const struct followed *follow(const struct walk *walk, uint64_t ip, bool may_change)
{
	const struct code_reader reader = { walk_read_code, walk, walk->state->is_32bit };
	uint64_t key = ip + walk->salt, now = walk->state->time;
	struct followed *followed = &guesser_of(walk)->cache[key % CACHE_SIZE];
	struct rule shape;

	if (followed->key == key && now < followed->expires)
		return followed;
	followed->key = key;
	followed->expires = may_change ? now + JIT_CODE_LIFE_NS : UINT64_MAX;
	followed->finding = follow_code(&reader, ip, &shape);
	followed->rule = followed->finding ? intern(walk, shape) : NULL;
	return followed;
}

/* The libraries that a runtime loads make no promises. */
static enum jit_frames promised_frames(const struct walk *walk, const struct object *object)
{
	enum jit_frames frames = walk->space->jit_frames;

	if (object->kind == OBJECT_MEMORY ||
	    (object->runtime && frames == JIT_FRAMES_POINTERS))
		return frames;
	return JIT_FRAMES_UNKNOWN;
}

/* Whether any of the first @nr_words of the frame may be a return address. */
static bool may_hide_frame(const struct walk *walk, const struct cursor *cursor, uint64_t nr_words)
{
	if (nr_words > MAX_SEARCHED_WORDS)
		return true;
	for (uint64_t i = 0; i < nr_words; i++) {
		uint64_t slot = cursor->sp + i * word_size(walk), word;

		if (!read_stack(walk->state, slot, &word) || walk_check_return(walk, slot))
			return true;
	}
	return false;
}

/* Return: NULL if the stack has none of the usual shapes. */
static struct rule *guess_from_stack(struct walk *walk, const struct cursor *cursor,
				     enum jit_frames frames)
{
	struct rule *framed = by_frame_pointer(walk), *bare = by_size(walk, 0);
	struct rule *padded = by_size(walk, 1);
	bool has_frame = cursor->bp >= cursor->sp && check_rule(walk, cursor, framed);
	uint64_t nr_words = (cursor->bp - cursor->sp) / word_size(walk) + 1;

	/* Where all frames have pointers, code that has yet to set its own has pushed only bp. */
	if (frames == JIT_FRAMES_POINTERS && nr_words > 2)
		nr_words = 2;
	if (has_frame && !may_hide_frame(walk, cursor, nr_words))
		return framed;

	walk->is_unsure = true;
	if (cursor->is_exact && check_rule(walk, cursor, bare))
		return bare;
	if (has_frame)
		return framed;
	return check_rule(walk, cursor, padded) == RETURNS ? padded : NULL;
}

/* Return: NULL unless the frame, which has made a call, is as the runtime promises. */
static struct rule *take_promise(struct walk *walk, const struct cursor *cursor,
				 enum jit_frames frames)
{
	struct rule *rule;

	if (frames == JIT_FRAMES_UNKNOWN || cursor->is_exact)
		return NULL;
	/* The one word may be a frame pointer. */
	rule = frames == JIT_FRAMES_POINTERS || cursor->bp == cursor->sp ? by_frame_pointer(walk) :
									   by_size(walk, 1);
	return check_rule(walk, cursor, rule) ? rule : NULL;
}

struct rule *guess_rule(struct walk *walk, const struct cursor *cursor, struct rule *missing)
{
	uint64_t address = cursor->ip - !cursor->is_exact;
	const struct object *object = space_find(walk->space, address)->object;
	enum jit_frames frames = promised_frames(walk, object);
	const struct followed *followed;
	struct rule *rule;

	/* A handler returns to the very start of the table's entry, in the i386 vDSO of Linux 7. */
	if (missing->table && walk_rule(walk, cursor->ip)->is_signal)
		return walk_rule(walk, cursor->ip);
	rule = take_promise(walk, cursor, frames);
	if (rule)
		return rule;

	followed = follow(walk, cursor->ip, object->kind == OBJECT_MEMORY);
	if ((followed->finding == FOUND_RETURN ||
	     (followed->finding && frames == JIT_FRAMES_POINTERS)) &&
	    check_rule(walk, cursor, followed->rule))
		return followed->rule;
	if (missing->kind == RULE_NEAR_ENTRY)
		return missing;
	/* The return address may be in a register, or the stack may have been aligned. */
	walk->is_unsure |= followed->finding > FOUND_JUMP;
	return guess_from_stack(walk, cursor, frames) ?: missing;
}

/* Before Go 1.21, a function makes its frame first and then saves bp, which no table tells. */
static bool has_yet_to_save_bp(const struct walk *walk, const struct cursor *cursor,
			       const struct rule *rule)
{
	uint8_t code[4];

	/* That is "mov %rbp, OFFSET(%rsp)", with an offset of any width. */
	return rule->go_function && rule->bp_offset &&
	       cursor->bp != rule_cfa(rule, cursor) + rule->bp_offset &&
	       walk_read_code(walk, cursor->ip, code, sizeof(code)) == sizeof(code) &&
	       code[0] == 0x48 && code[1] == 0x89 && (code[2] & 0x3f) == 0x2c && code[3] == 0x24;
}

/* The table of a leaf that was written by hand may miss a push, as glibc's memcpy on i386. */
struct rule *check_leaf(struct walk *walk, const struct cursor *cursor, struct rule *rule)
{
	uint64_t top;

	if (has_yet_to_save_bp(walk, cursor, rule))
		return by_size(walk, rule->cfa_offset / word_size(walk) - 1);
	if (rule->cfa_from_bp || rule->cfa_offset != word_size(walk) ||
	    !read_stack(walk->state, cursor->sp, &top) ||
	    walk_rule(walk, top - 1) != &no_code_rule ||
	    walk_check_return(walk, cursor->sp + word_size(walk)) != RETURNS)
		return rule;
	return by_size(walk, 1);
}

void guess_bp(struct walk *walk, struct cursor *cursor, const struct rule *rule)
{
	uint64_t key = cursor->ip + walk->salt;
	struct measured *measured = &guesser_of(walk)->depths[key % CACHE_SIZE];

	if (measured->key != key)
		*measured = (struct measured){ key, prologue_measure(walk, cursor->ip) };
	cursor->bp = cursor->sp + measured->depth;
	if (measured->depth < 0 || check_rule(walk, cursor, rule) != RETURNS)
		cursor->bp = 0;
}

void guesser_free(struct guesser *guesser)
{
	if (guesser)
		hash_free(&guesser->rules, free);
	free(guesser);
}
