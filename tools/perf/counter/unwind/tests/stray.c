// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: stray IP
 *
 * Prints the chain of a thread at IP, with zeros on its stack, in a process of which
 * no mapping is known. It is the first that the unwinder sees.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "unwind/unwind.h"
#include "util/util.h"

#define STACK_START	0x1000

int main(int argc, char **argv)
{
	static const char zeros[64];
	struct user_state state = { .stacks = { { STACK_START, sizeof(zeros), zeros } } };
	struct architecture arch = architecture(false);
	struct unwind_memory memory = {};
	struct objects objects = {};
	struct user_chain chain;

	if (argc != 2)
		die("usage: stray IP");
	state.regs[arch.ip] = strtoull(argv[1], NULL, 16);
	state.regs[arch.sp] = STACK_START;
	chain = unwind(unwinder_new(&objects), &(struct space){}, &state, &memory);

	for (size_t i = 0; i < chain.nr; i++) {
		if (chain.addresses[i] != PERF_CONTEXT_USER)
			printf("%" PRIx64 " ", chain.addresses[i]);
	}
	puts(chain.is_cut ? "cut" : "whole");
	return 0;
}
