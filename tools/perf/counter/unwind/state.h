/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's user mode at one moment: what unwinding starts from. */
#ifndef UNWIND_STATE_H
#define UNWIND_STATE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define NR_USER_REGS	17

struct stack_copy {
	uint64_t start;
	uint64_t size;
	const char *bytes;
};

struct user_state {
	uint64_t regs[NR_USER_REGS];	/* in DWARF's order */
	bool is_32bit;
	bool lacks_bp;			/* and so has 0 for it */
	struct stack_copy stacks[3];	/* the one in use, and those that the thread has left */

	/* Zero for a file of perf's: */
	uint32_t pid;
	uint64_t time;
	bool is_paused;			/* so the rest of its stack is as it was */
	const struct code_copies *code;	/* in the place of the process, which has gone */

	/* The return addresses that the kernel has found by frame pointers, if it has looked. */
	const uint64_t *pointer_chain;
	size_t pointer_chain_length;
};

/* DWARF's numbers of the registers that every frame has. */
struct architecture {
	unsigned int word_size;
	unsigned int sp, bp, ip;
};

static inline struct architecture architecture(bool is_32bit)
{
	return is_32bit ? (struct architecture){ 4, 4, 5, 8 } :
			  (struct architecture){ 8, 7, 6, 16 };
}

static inline bool stack_holds(const struct stack_copy *stack, uint64_t address, size_t size)
{
	uint64_t offset = address - stack->start;

	return offset < stack->size && size <= stack->size - offset;
}

/* Where address 0 would be in the copy. A loop works that out once. */
static inline uintptr_t stack_origin(const struct stack_copy *stack)
{
	return (uintptr_t)stack->bytes - stack->start;
}

static inline uint64_t stack_word(uintptr_t origin, uint64_t address, bool is_32bit)
{
	const void *bytes = (const void *)(origin + (uintptr_t)address);
	uint64_t whole;
	uint32_t half;

	if (is_32bit) {
		memcpy(&half, bytes, sizeof(half));
		return half;
	}
	memcpy(&whole, bytes, sizeof(whole));
	return whole;
}

/* Return: false, with *@word as it was, if no copy has @address. */
static inline bool read_stack(const struct user_state *state, uint64_t address, uint64_t *word)
{
	const struct stack_copy *stack = state->stacks;
	size_t size = architecture(state->is_32bit).word_size;

	if (!stack_holds(stack, address, size) && !stack_holds(++stack, address, size) &&
	    !stack_holds(++stack, address, size))
		return false;
	*word = stack_word(stack_origin(stack), address, state->is_32bit);
	return true;
}

#endif /* UNWIND_STATE_H */
