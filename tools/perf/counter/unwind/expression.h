/* SPDX-License-Identifier: GPL-2.0 */
/* The value of an expression from an unwind table. libdw only decodes them. */
#ifndef UNWIND_EXPRESSION_H
#define UNWIND_EXPRESSION_H

#include <elfutils/libdw.h>

#include "unwind/state.h"

/* What an expression can refer to. */
struct expression_inputs {
	const struct user_state *state;		/* for its stacks */
	const uint64_t *regs;
	uint32_t known;				/* a bit for each of @regs that is */
	uint64_t cfa;
};

/* Return: false if it is malformed, or needs a register or memory that is not there. */
bool expression_value(const Dwarf_Op *ops, size_t nr, const struct expression_inputs *inputs,
		      uint64_t *value);

#endif /* UNWIND_EXPRESSION_H */
