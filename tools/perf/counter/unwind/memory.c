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
static __always_inline size_t first_changed(const struct unwind_memory *memory, size_t i,
					    const struct stack_copy *stack, bool is_32bit)
{
	const struct kept_frame *caller = &memory->frames[i - 1];
	const struct kept_frame *last = &memory->frames[memory->nr - 1];
	const uint64_t *ip = memory->ips + memory->room - i;
	size_t word_size = architecture(is_32bit).word_size;
	uintptr_t origin = stack_origin(stack);

#pragma GCC unroll 4
	for (; caller != last; caller++, ip--) {
		if (stack_word(origin, caller->sp - word_size, is_32bit) != *ip)
			break;
		if (caller->bp_slot && stack_word(origin, caller->bp_slot, is_32bit) != caller->bp)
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
		memory->nr = state->is_32bit ? first_changed(memory, unchanged, stack, true) :
					       first_changed(memory, unchanged, stack, false);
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

const uint64_t *memory_extend(struct unwind_memory *memory, const struct visit *visits, size_t nr,
			      size_t nr_passing)
{
	const struct visit *visit = visits + nr, *passing = visits + nr_passing;
	struct kept_frame *caller;
	uint64_t *ip;

	if (memory->nr + nr >= memory->room)
		make_room(memory, 2 * (memory->nr + nr + 1));
	ip = memory->ips + memory->room - memory->nr;
	caller = memory->frames + (memory->nr ? memory->nr - 1 : 0);
	if (!memory->nr && visit != passing) {
		*--ip = (--visit)->ip;
		*caller = (struct kept_frame){ .sp = visit->sp };
	}
	memory->nr += nr - nr_passing;

	for (uint64_t bp = visit != passing ? caller->bp : 0; visit != passing; caller++) {
		const struct rule *rule = (--visit)->rule;

		caller->bp_slot = 0;
		if (bp && rule->bp_offset) {
			caller->bp_slot = caller->sp + rule->bp_offset;
			bp = 0;
		}
		if (rule->cfa_from_bp)
			bp = visit->bp;
		caller[1].sp = visit->sp;
		caller[1].bp = bp;
		*--ip = visit->ip;
	}
	while (visit != visits)
		*--ip = (--visit)->ip;
	return ip;
}

void unwind_memory_free(struct unwind_memory *memory)
{
	free(memory->frames);
	free(memory->ips);
	*memory = (struct unwind_memory){};
}
