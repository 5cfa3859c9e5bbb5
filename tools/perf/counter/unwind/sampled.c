// SPDX-License-Identifier: GPL-2.0
#include "unwind/sampled.h"

/* perf's numbers for the registers of x86. */
enum { AX, BX, CX, DX, SI, DI, BP, SP, IP, R8 = 16, R9, R10, R11, R12, R13, R14, R15 };

bool take_sampled_state(struct user_state *state, const struct sample *sample)
{
	/* In DWARF's order. */
	static const uint8_t of_64bit[] = {
		AX, DX, CX, BX, SI, DI, BP, SP, R8, R9, R10, R11, R12, R13, R14, R15, IP,
	};
	static const uint8_t of_32bit[] = { AX, CX, DX, BX, SP, BP, SI, DI, IP };
	const uint64_t mask = sample->event->attr.sample_regs_user;

	state->is_32bit = sample->regs_abi == PERF_SAMPLE_REGS_ABI_32;
	state->lacks_bp = !(mask & 1 << BP);
	for (size_t i = 0; i < (state->is_32bit ? sizeof(of_32bit) : sizeof(of_64bit)); i++) {
		uint64_t bit = 1ULL << (state->is_32bit ? of_32bit : of_64bit)[i];

		if (mask & bit)
			state->regs[i] = sample->regs[__builtin_popcountll(mask & (bit - 1))];
	}
	state->stacks[0] = (struct stack_copy){
		state->regs[architecture(state->is_32bit).sp], sample->stack_size, sample->stack,
	};
	return (mask & LEAST_UNWINDING_REGS) == LEAST_UNWINDING_REGS;
}
