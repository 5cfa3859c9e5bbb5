/* SPDX-License-Identifier: GPL-2.0 */
/* Splits x86 code into instructions. */
#ifndef UNWIND_INSTRUCTION_H
#define UNWIND_INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most that is read of one. */
#define INSTRUCTION_ROOM	40

#define NO_REGISTER	0xff

/* Added to an opcode that follows 0f; and the opcode of all that have longer escapes. */
#define OPCODE_0F	0x100
#define OPCODE_OTHER	0x200

/* Registers have the processor's numbers. */
struct instruction {
	unsigned int size;
	unsigned int opcode;
	bool is_word_wide;	/* by its operands, for an opcode that leaves the choice */
	uint8_t in_opcode;	/* the register in its low bits, if it is of that kind */

	/* From the ModRM byte, or NO_REGISTER: */
	uint8_t reg;		/* with some opcodes, its low bits choose the operation */
	uint8_t rm;		/* the other operand, if that is a register */
	uint8_t base;		/* or what it is @displacement away from, if that is all */
	int32_t displacement;
	bool is_variable;	/* or whether it lies at a fixed address */

	int64_t immediate;
};

/* Return: false if @code starts with no instruction that a program may use. */
bool instruction_decode(struct instruction *instruction, const uint8_t code[INSTRUCTION_ROOM],
			bool is_32bit);

#endif /* UNWIND_INSTRUCTION_H */
