/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who has called the code that is running, with no help from the program. Each call is
 * noted under the slot of the stack that got its return address. Returns cost nothing: a
 * call has returned if its slot is below the stack, or is older than any slot above it.
 */
#ifndef TIMING_STACKS_H
#define TIMING_STACKS_H

#include "block.h"

#define STACK_SLOTS	(1 << 15)

struct timing_stacks {
	uint64_t nr_calls;
	struct timing_stack_slot {
		uint64_t address, call;
		struct timing_block *caller;
	} slots[STACK_SLOTS];
};

/* Threads' stacks are whole megabytes apart, so the upper bits must count too. */
static inline struct timing_stack_slot *timing_stack_slot(struct timing_stacks *stacks,
							  uint64_t address)
{
	return &stacks->slots[(address / 8 + (address >> 18) * 0x1235) % STACK_SLOTS];
}

static inline void timing_note_call(struct timing_stacks *stacks, uint64_t address,
				    struct timing_block *caller)
{
	*timing_stack_slot(stacks, address) =
		(struct timing_stack_slot){ address, ++stacks->nr_calls, caller };
}

/* Store at most @most of the callers that are on the stack, from the innermost on. */
void timing_find_callers(struct timing_stacks *stacks, uint64_t stack,
			 struct timing_block **callers, int most);

#endif
