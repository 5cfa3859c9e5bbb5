// SPDX-License-Identifier: GPL-2.0
/*
 * Expressions describe signal frames, PLT stubs, stacks that were realigned, and
 * assembly code. None of these branches, so an expression here cannot loop.
 */
#include <dwarf.h>

#include "unwind/expression.h"

#define MAX_OPERANDS	32

struct operands {
	uint64_t values[MAX_OPERANDS];
	unsigned int nr;
	uint64_t mask;		/* of the bits in a word */
	bool failed;
};

static void push(struct operands *operands, uint64_t value)
{
	if (operands->nr < MAX_OPERANDS)
		operands->values[operands->nr++] = value & operands->mask;
	else
		operands->failed = true;
}

static uint64_t peek(struct operands *operands, uint64_t depth)
{
	if (depth < operands->nr)
		return operands->values[operands->nr - 1 - depth];
	operands->failed = true;
	return 0;
}

static uint64_t pop(struct operands *operands)
{
	uint64_t value = peek(operands, 0);

	operands->nr -= !!operands->nr;
	return value;
}

static void push_register(struct operands *operands, const struct expression_inputs *inputs,
			  uint64_t number, uint64_t offset)
{
	if (number < NR_USER_REGS && inputs->known >> number & 1)
		push(operands, inputs->regs[number] + offset);
	else
		operands->failed = true;
}

static int64_t with_sign(const struct operands *operands, uint64_t value)
{
	return operands->mask == UINT32_MAX ? (int32_t)value : (int64_t)value;
}

static uint64_t combine(struct operands *operands, uint8_t atom)
{
	uint64_t b = pop(operands), a = pop(operands);
	int64_t left = with_sign(operands, a), right = with_sign(operands, b);

	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return left < right;
	case DW_OP_le:
		return left <= right;
	case DW_OP_gt:
		return left > right;
	case DW_OP_ge:
		return left >= right;
	default:
		operands->failed = true;
		return 0;
	}
}

static void apply(struct operands *operands, const Dwarf_Op *op,
		  const struct expression_inputs *inputs)
{
	uint64_t word = 0;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(operands, op->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(operands, op->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(operands, inputs, op->atom - DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(operands, inputs, op->number, op->number2);
		break;
	case DW_OP_regx:
		push_register(operands, inputs, op->number, 0);
		break;
	case DW_OP_call_frame_cfa:
		push(operands, inputs->cfa);
		break;
	case DW_OP_plus_uconst:
		push(operands, pop(operands) + op->number);
		break;
	case DW_OP_deref:
		operands->failed |= !read_stack(inputs->state, pop(operands), &word);
		push(operands, word);
		break;
	case DW_OP_dup:
		push(operands, peek(operands, 0));
		break;
	case DW_OP_over:
		push(operands, peek(operands, 1));
		break;
	case DW_OP_drop:
		pop(operands);
		break;
	case DW_OP_nop:
	case DW_OP_stack_value:
		break;
	default:
		push(operands, combine(operands, op->atom));
	}
}

bool expression_value(const Dwarf_Op *ops, size_t nr, const struct expression_inputs *inputs,
		      uint64_t *value)
{
	struct operands operands = { .mask = inputs->state->is_32bit ? UINT32_MAX : UINT64_MAX };

	for (size_t i = 0; i < nr && !operands.failed; i++)
		apply(&operands, &ops[i], inputs);
	*value = pop(&operands);
	return !operands.failed;
}
