// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "unwind/instruction.h"

#define MAX_SIZE	15

#define REX_B		1
#define REX_X		2
#define REX_R		4
#define REX_W		8

/*
 * What follows each opcode:
 *
 *	.  nothing		m  a ModRM byte		p  an opcode: this is a prefix
 *	b  a byte		B  ModRM and a byte	v  as many bytes as an operand
 *	z  2 or 4 bytes		Z  ModRM and z		a  an address
 *	w  2 bytes		t  ModRM, and for "test" b or z
 *	e  3 bytes		x  the instruction is of no use to a program
 */
static const char forms[][17] = {
	"mmmmbz..mmmmbz.x", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.", "mmmmbzp.mmmmbzp.",
	"................", "................", "..xmppppzZbBxxxx", "bbbbbbbbbbbbbbbb",
	"BZBBmmmmmmmmmmmm", "..........x.....", "aaaa....bz......", "bbbbbbbbvvvvvvvv",
	"BBw.xxBZe.xx.bxx", "mmmmbbx.mmmmmmmm", "bbbbxxxxzzxbxxxx", "pxppx.tt..xx..mm",
	/* After 0f: */
	"mmmmx.xxxxxxxmxx", "mmmmmmmmmmmmmmmm", "xxxxxxxxmmmmmmmm", "x.x..xxxxxxxxxxx",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmxxmmmm",
	"zzzzzzzzzzzzzzzz", "mmmmmmmmmmmmmmmm", "...mBmxx..xmBmmm", "mmmmmmmmmxBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmx",
};

static char form_of(unsigned int opcode)
{
	return forms[opcode / 16][opcode % 16];
}

struct decoder {
	const uint8_t *next;
	bool is_32bit;
	bool short_operands, short_addresses;
	uint8_t rex;
};

/* Takes a signed number. */
static int64_t take(struct decoder *decoder, size_t size)
{
	uint64_t number;

	if (!size)
		return 0;
	memcpy(&number, decoder->next, sizeof(number));
	decoder->next += size;
	return (int64_t)(number << (64 - 8 * size)) >> (64 - 8 * size);
}

static void take_prefixes(struct decoder *decoder)
{
	for (int i = 0; i < MAX_SIZE && form_of(*decoder->next) == 'p'; i++, decoder->next++) {
		decoder->short_operands |= *decoder->next == 0x66;
		decoder->short_addresses |= *decoder->next == 0x67;
	}
	if (!decoder->is_32bit && *decoder->next >> 4 == 4)
		decoder->rex = *decoder->next++;
}

/* Takes the rest of a prefix of the vector extensions, and the opcode. Return: its form. */
static char take_vector_opcode(struct decoder *decoder, uint8_t first)
{
	unsigned int map = first == 0xc5 ? 1 : *decoder->next & 7;
	uint8_t opcode;

	decoder->next += first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3;
	opcode = *decoder->next++;
	if (map != 1)
		return map == 3 ? 'B' : 'm';
	return opcode == 0x77 ? '.' : form_of(OPCODE_0F + opcode) == 'B' ? 'B' : 'm';
}

/* Return: its form. */
static char take_opcode(struct decoder *decoder, unsigned int *opcode)
{
	uint8_t first = *decoder->next++, second = *decoder->next;

	*opcode = OPCODE_OTHER;
	if ((first == 0xc4 || first == 0xc5 || first == 0x62) &&
	    (!decoder->is_32bit || second >= 0xc0))
		return take_vector_opcode(decoder, first);
	if (first == 0x0f && (second == 0x38 || second == 0x3a)) {
		decoder->next += 2;
		return second == 0x38 ? 'm' : 'B';
	}
	*opcode = first == 0x0f ? OPCODE_0F + *decoder->next++ : first;
	return form_of(*opcode);
}

static uint8_t extend(const struct decoder *decoder, uint8_t bits, uint8_t rex_bit)
{
	return (bits & 7) + (decoder->rex & rex_bit ? 8 : 0);
}

static void take_operands(struct decoder *decoder, struct instruction *instruction)
{
	uint8_t modrm = *decoder->next++, mode = modrm >> 6, base = modrm;
	bool has_index = false;

	instruction->reg = extend(decoder, modrm >> 3, REX_R);
	if (mode == 3) {
		instruction->rm = extend(decoder, modrm, REX_B);
		return;
	}
	if ((modrm & 7) == 4) {
		base = *decoder->next++;
		has_index = extend(decoder, base >> 3, REX_X) != 4;
	}
	if (!mode && (base & 7) == 5) {
		take(decoder, 4);
		instruction->is_variable = !has_index;
		return;
	}
	instruction->displacement = take(decoder, mode == 2 ? 4 : mode);
	if (!has_index)
		instruction->base = extend(decoder, base, REX_B);
}

static size_t immediate_size(const struct decoder *decoder, const struct instruction *instruction,
			     char form)
{
	size_t usual = decoder->short_operands && !(decoder->rex & REX_W) ? 2 : 4;

	switch (form) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'z':
	case 'Z':
		return usual;
	case 'v':
		return decoder->rex & REX_W ? 8 : usual;
	case 'a':
		return decoder->is_32bit || decoder->short_addresses ? 4 : 8;
	case 't':
		return (instruction->reg & 7) > 1 ? 0 : instruction->opcode & 1 ? usual : 1;
	default:
		return 0;
	}
}

bool instruction_decode(struct instruction *instruction, const uint8_t code[INSTRUCTION_ROOM],
			bool is_32bit)
{
	struct decoder decoder = { .next = code, .is_32bit = is_32bit };
	char form;

	*instruction = (struct instruction){
		.reg = NO_REGISTER, .rm = NO_REGISTER, .base = NO_REGISTER,
	};
	take_prefixes(&decoder);
	form = take_opcode(&decoder, &instruction->opcode);
	if (form == 'x' || form == 'p' || (is_32bit && decoder.short_addresses))
		return false;
	if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
		take_operands(&decoder, instruction);
	instruction->immediate = take(&decoder, immediate_size(&decoder, instruction, form));
	instruction->in_opcode = extend(&decoder, instruction->opcode, REX_B);
	instruction->is_word_wide = is_32bit ? !decoder.short_operands : decoder.rex & REX_W;
	instruction->size = decoder.next - code;
	return instruction->size <= MAX_SIZE;
}
