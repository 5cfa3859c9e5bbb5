// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "unwind/expression.h"
#include "unwind/step.h"

/* Sets *@value to what the caller has in a register. */
static bool restore(Dwarf_Frame *frame, unsigned int number,
		    const struct expression_inputs *inputs, uint64_t *value)
{
	unsigned int sp = architecture(inputs->state->is_32bit).sp;
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(frame, number, room, &ops, &nr))
		return false;
	if (nr) {
		if (!expression_value(ops, nr, inputs, value))
			return false;
		if (ops[nr - 1].atom == DW_OP_stack_value || ops[nr - 1].atom == DW_OP_regx ||
		    read_stack(inputs->state, *value, value))
			return true;
		/* Below the stack pointer, it has been popped already. */
		if (*value >= inputs->regs[sp])
			return false;
	}
	*value = number == sp ? inputs->cfa : inputs->regs[number];
	return inputs->known >> number & 1;
}

bool step_in_full(struct cursor *cursor, struct rule *rule, const struct user_state *state)
{
	struct architecture arch = architecture(state->is_32bit);
	uint32_t needed = 1 << arch.ip | 1 << arch.sp | 1 << arch.bp;
	struct expression_inputs inputs = { state, cursor->regs, cursor->known | needed, 0 };
	Dwarf_Frame *frame = rule_in_full(rule);
	struct cursor caller = { .is_exact = rule->is_signal };
	Dwarf_Op *ops;
	size_t nr;

	cursor->regs[arch.ip] = cursor->ip;
	cursor->regs[arch.sp] = cursor->sp;
	cursor->regs[arch.bp] = cursor->bp;
	if (!frame || dwarf_frame_cfa(frame, &ops, &nr) ||
	    !expression_value(ops, nr, &inputs, &inputs.cfa))
		return false;

	for (unsigned int number = 0; number <= arch.ip; number++)
		caller.known |= restore(frame, number, &inputs, &caller.regs[number]) << number;
	if ((caller.known & needed) != needed)
		return false;
	caller.ip = caller.regs[arch.ip];
	caller.sp = caller.regs[arch.sp];
	caller.bp = caller.regs[arch.bp];
	/* An interrupted frame may hold its return address in a register, as vfork does. */
	if (!rule->is_signal && caller.sp < cursor->sp + !cursor->is_exact)
		return false;
	*cursor = caller;
	return true;
}
