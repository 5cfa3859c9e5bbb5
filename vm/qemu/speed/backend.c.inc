/* SPDX-License-Identifier: GPL-2.0 */
/* A part of TCG's x86 back end, which writes out what avx.h describes. */
#include "avx.h"

static void tcg_out_avx(TCGContext *s, TCGType type, uint32_t insn, TCGReg result,
			TCGReg first, TCGReg last)
{
	int opcode = (insn & 0xff) |
		     (insn & AVX_0F38 ? P_EXT38 : insn & AVX_0F3A ? P_EXT3A : P_EXT) |
		     (insn & AVX_66 ? P_DATA16 : 0) |
		     (insn & AVX_F3 ? P_SIMDF3 : 0) |
		     (insn & AVX_F2 ? P_SIMDF2 : 0) |
		     (insn & AVX_W ? P_VEXW : 0);

	tcg_out_vex_modrm_type(s, opcode, result, insn & AVX_UNARY ? 0 : first, last, type);
	if (insn & AVX_IMMEDIATE)
		tcg_out8(s, insn >> AVX_IMMEDIATE_SHIFT);
}
