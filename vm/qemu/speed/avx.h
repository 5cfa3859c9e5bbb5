/* SPDX-License-Identifier: GPL-2.0 */
/* One of the host's AVX instructions on registers, as a constant for TCG. */
#ifndef I386_SPEED_AVX_H
#define I386_SPEED_AVX_H

/* The low byte is the opcode. */
#define AVX_0F38		BIT(8)		/* its map, if not 0F */
#define AVX_0F3A		BIT(9)
#define AVX_66			BIT(10)
#define AVX_F3			BIT(11)
#define AVX_F2			BIT(12)
#define AVX_W			BIT(13)
#define AVX_UNARY		BIT(14)		/* it reads only its last operand */
#define AVX_IMMEDIATE		BIT(15)
#define AVX_IMMEDIATE_SHIFT	16

#define AVX_MOVSS		(0x10 | AVX_F3)
#define AVX_MOVSD		(0x10 | AVX_F2)
#define AVX_PUNPCKLQDQ		(0x6c | AVX_66)
#define AVX_MOVQ		(0x7e | AVX_F3 | AVX_UNARY)
#define AVX_PBLENDD(mask)	(0x02 | AVX_0F3A | AVX_66 | AVX_IMMEDIATE | \
				 (mask) << AVX_IMMEDIATE_SHIFT)

#endif
