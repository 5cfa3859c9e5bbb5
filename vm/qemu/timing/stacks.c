// SPDX-License-Identifier: GPL-2.0
#include "stacks.h"

/* Callers are looked for in so many words of the stack. */
#define REACH	2048

void timing_find_callers(struct timing_stacks *stacks, uint64_t stack,
			 struct timing_block **callers, int most)
{
	static struct timing_block *found[REACH];
	uint64_t latest = 0;
	int count = 0;

	for (int word = REACH; word--;) {
		uint64_t address = stack + 8 * word;
		const struct timing_stack_slot *slot = timing_stack_slot(stacks, address);

		if (slot->address / 8 != address / 8 || slot->call <= latest)
			continue;
		latest = slot->call;
		found[count++] = slot->caller;
	}
	while (count && most--)
		*callers++ = found[--count];
}
