// SPDX-License-Identifier: GPL-2.0
/*
 * Only plain frames are kept. The step out of one reads two words at most, the
 * return address and the caller's bp, so the step holds as long as they do.
 */
#include <stdlib.h>

#include "unwind/memory.h"
#include "util/util.h"

/* Return: how many frames lie wholly at or above @address. */
static size_t frames_above(const struct unwind_memory *memory, uint64_t address)
{
	size_t low = 0, high = memory->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (memory->frames[middle].sp >= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Return: the first frame from @i on whose step has changed, or else memory->nr. */
static inline size_t first_changed(const struct unwind_memory *memory, size_t i,
				   struct stack_copy stack, bool is_32bit)
{
	const struct kept_frame *caller = &memory->frames[i - 1];
	const struct kept_frame *last = &memory->frames[memory->nr - 1];
	const uint64_t *ip = memory->ips + memory->room - i;
	size_t word_size = architecture(is_32bit).word_size;

	for (; caller < last; caller++, ip--) {
		int32_t bp_offset = caller[1].bp_offset;

		if (stack_word(&stack, caller->sp - word_size, is_32bit) != *ip ||
		    (bp_offset &&
		     stack_word(&stack, caller->sp + bp_offset, is_32bit) != caller->bp))
			break;
	}
	return caller + 1 - memory->frames;
}

void memory_check(struct unwind_memory *memory, uint64_t version, const struct user_state *state)
{
	const struct stack_copy *stack = state->stacks;
	size_t unchanged;

	if (memory->version != version)
		memory->nr = 0;
	memory->version = version;
	if (memory->nr && !stack_holds(stack, memory->frames[0].sp - 1, 1) &&
	    !stack_holds(++stack, memory->frames[0].sp - 1, 1))
		memory->nr = 0;
	memory->nr = frames_above(memory, stack->start);

	/* The root makes no step. */
	unchanged = frames_above(memory, memory->changed_end) ?: 1;
	/* With a constant width, the loop is half as long. */
	if (unchanged < memory->nr)
		memory->nr = state->is_32bit ? first_changed(memory, unchanged, *stack, true) :
					       first_changed(memory, unchanged, *stack, false);
	memory->changed_end = 0;
}

static void make_room(struct unwind_memory *memory, size_t room)
{
	uint64_t *ips = xreallocarray(NULL, room, sizeof(*ips));

	if (memory->nr)
		memcpy(ips + room - memory->nr, memory_chain(memory), memory->nr * sizeof(*ips));
	free(memory->ips);
	memory->ips = ips;
	memory->frames = xreallocarray(memory->frames, room, sizeof(*memory->frames));
	memory->room = room;
}

/* Whether both words that the step reads lie in the frame, where first_changed() may look. */
static bool stays_in_frame(const struct visit *visit, const struct kept_frame *caller)
{
	int64_t size = caller->sp - visit->sp, bp_offset = visit->rule->bp_offset;

	return size >= (int64_t)sizeof(uint64_t) && bp_offset >= -size &&
	       (!bp_offset || bp_offset <= -(int64_t)sizeof(uint64_t));
}

void memory_extend(struct unwind_memory *memory, const struct visit *visits, size_t nr)
{
	if (memory->nr + nr > memory->room)
		make_room(memory, 2 * (memory->nr + nr));

	for (const struct visit *visit = visits + nr; visit-- > visits && !visit->is_exact;) {
		struct kept_frame *frame = &memory->frames[memory->nr];
		const struct rule *rule = visit->rule;

		*frame = (struct kept_frame){ .sp = visit->sp, .bp = visit->bp };
		if (memory->nr) {
			if (rule->kind != RULE_PLAIN || !stays_in_frame(visit, frame - 1))
				break;
			frame->bp_offset = frame[-1].needs_bp ? rule->bp_offset : 0;
			frame->needs_bp = rule->cfa_from_bp ||
					  (frame[-1].needs_bp && !rule->bp_offset);
		} else if (rule->kind != RULE_ROOT) {
			break;
		}
		memory->ips[memory->room - ++memory->nr] = visit->ip;
	}
}

void unwind_memory_free(struct unwind_memory *memory)
{
	free(memory->frames);
	free(memory->ips);
	*memory = (struct unwind_memory){};
}
