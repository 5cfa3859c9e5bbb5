/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A part of QEMU's translator, which runs common SSE and AVX instructions as
 * the same instructions of the host. QEMU would call a helper for each, and do
 * floating point in software.
 *
 * The guest's registers live in memory, and the host stalls on a wide load of
 * what narrow stores have just written. So these write each register whole.
 */
#include "avx.h"

static bool host_has_avx(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

/* @result is an input too if @accumulates. */
static void gen_avx(uint32_t insn, bool accumulates, TCGv_vec result, TCGv_vec first,
		    TCGv_vec last)
{
	TCGOp *op = tcg_emit_op(accumulates ? INDEX_op_x86_avx3op_vec : INDEX_op_x86_avx2op_vec,
				4 + accumulates);
	TCGArg *arg = op->args;

	TCGOP_TYPE(op) = tcgv_vec_temp(result)->base_type;
	TCGOP_VECE(op) = MO_64;
	*arg++ = tcgv_vec_arg(result);
	if (accumulates)
		*arg++ = tcgv_vec_arg(result);
	*arg++ = tcgv_vec_arg(first);
	*arg++ = tcgv_vec_arg(last);
	*arg = insn;
}

static TCGv_vec gen_spread(TCGType type, TCGv_i64 value)
{
	TCGv_vec vector = tcg_temp_new_vec(type);

	tcg_gen_dup_i64_vec(MO_64, vector, value);
	return vector;
}

static TCGv_vec gen_spread_pair(TCGType type, TCGv_i128 pair)
{
	TCGv_i64 low = tcg_temp_new_i64(), high = tcg_temp_new_i64();
	TCGv_vec vector;

	tcg_gen_extr_i128_i64(low, high, pair);
	vector = gen_spread(type, low);
	gen_avx(AVX_PUNPCKLQDQ, false, vector, vector, gen_spread(type, high));
	return vector;
}

/* Put what was loaded into a register; @high is NULL for one of 128 bits. */
static void gen_set_vector(int offset, TCGv_i128 low, TCGv_i128 high)
{
	TCGv_vec vector;

	if (!host_has_avx()) {
		tcg_gen_st_i128(low, tcg_env, offset);
		if (high)
			tcg_gen_st_i128(high, tcg_env, offset + sizeof(XMMReg));
		return;
	}
	vector = gen_spread_pair(high ? TCG_TYPE_V256 : TCG_TYPE_V128, low);
	if (high)
		gen_avx(AVX_PBLENDD(0xf0), false, vector, vector,
			gen_spread_pair(TCG_TYPE_V256, high));
	tcg_gen_st_vec(vector, tcg_env, offset);
}

static TCGv_vec gen_get_operand(TCGType type, const X86DecodedOp *operand)
{
	TCGv_vec vector = tcg_temp_new_vec(type);

	if (operand->has_ea && operand->ot <= MO_64)
		tcg_gen_dup_mem_vec(operand->ot, vector, tcg_env, operand->offset);
	else
		tcg_gen_ld_vec(vector, tcg_env, operand->offset);
	return vector;
}

/* The host's instruction for the guest's, or 0 */
static uint32_t host_insn(DisasContext *s, const X86DecodedInsn *decode)
{
	static const struct {
		X86GenFunc emit;
		uint32_t insn;	/* with no opcode, it takes the guest's and its prefix */
	} insns[] = {
		{ gen_VADD }, { gen_VSUB }, { gen_VMUL }, { gen_VDIV }, { gen_VSQRT },
		{ gen_VMIN }, { gen_VMAX }, { gen_VADDSUB }, { gen_VHADD }, { gen_VHSUB },
		{ gen_VCVTSS2SD }, { gen_VCVTSD2SS }, { gen_VUNPCKLPx }, { gen_VUNPCKHPx },
		{ gen_PUNPCKLBW }, { gen_PUNPCKLWD }, { gen_PUNPCKLDQ }, { gen_PUNPCKLQDQ },
		{ gen_PUNPCKHBW }, { gen_PUNPCKHWD }, { gen_PUNPCKHDQ }, { gen_PUNPCKHQDQ },
		{ gen_PMADDWD }, { gen_PMULUDQ }, { gen_PSADBW },
		{ gen_VCVTDQ2PS,	AVX_UNARY },
		{ gen_VCVTPS2DQ,	AVX_UNARY },
		{ gen_VCVTTPS2DQ,	AVX_UNARY },
		{ gen_VCMP,		AVX_IMMEDIATE },
		{ gen_VSHUF,		AVX_IMMEDIATE },
		{ gen_PSHUFB,		AVX_0F38 },
		{ gen_PALIGNR,		AVX_0F3A | AVX_IMMEDIATE },
		{ gen_VMOVSS,		AVX_MOVSS },
		{ gen_VMOVLPx,		AVX_MOVSD },
		{ gen_MOVQ,		AVX_MOVQ },
	};
	uint32_t same = decode->b | (s->prefix & PREFIX_REPZ ? AVX_F3 :
				     s->prefix & PREFIX_REPNZ ? AVX_F2 :
				     s->prefix & PREFIX_DATA ? AVX_66 : 0);

	if (decode->e.cpuid == X86_FEAT_FMA)
		return same | AVX_0F38 | (s->vex_w ? AVX_W : 0);

	for (int i = 0; i < ARRAY_SIZE(insns); i++) {
		if (insns[i].emit != decode->e.gen)
			continue;
		if (insns[i].insn & 0xff)
			return s->vex_l ? 0 : insns[i].insn;
		return insns[i].insn | same | (decode->op[1].unit == X86_OP_SKIP ? AVX_UNARY : 0);
	}
	return 0;
}

static void gen_on_host(DisasContext *s, const X86DecodedInsn *decode, uint32_t insn)
{
	TCGType type = s->vex_l ? TCG_TYPE_V256 : TCG_TYPE_V128;
	bool accumulates = decode->e.cpuid == X86_FEAT_FMA;
	TCGv_vec last = gen_get_operand(type, &decode->op[2]);
	TCGv_vec first = insn & AVX_UNARY ? last : gen_get_operand(type, &decode->op[1]);
	TCGv_vec result = accumulates ? gen_get_operand(type, &decode->op[0]) :
					tcg_temp_new_vec(type);
	uint8_t immediate = decode->immediate;

	/* SSE has only the first eight comparisons. */
	if (decode->e.gen == gen_VCMP && !(s->prefix & PREFIX_VEX))
		immediate %= 8;
	gen_avx(insn | immediate << AVX_IMMEDIATE_SHIFT, accumulates, result, first, last);
	tcg_gen_st_vec(result, tcg_env, decode->op[0].offset);
}

/* What fills the low element from memory or an integer. Returns false for all else. */
static bool gen_scalar_on_host(DisasContext *s, const X86DecodedInsn *decode)
{
	X86GenFunc emit = decode->e.gen;
	uint32_t insn = AVX_MOVQ;
	TCGv_vec result;

	if (emit == gen_VMOVSD_ld || emit == gen_VMOVSS_ld) {
		gen_op_ld_v(s, emit == gen_VMOVSD_ld ? MO_64 : MO_32, s->T1, s->A0);
	} else if (emit == gen_MOVD_to) {
		tcg_gen_ext_tl(s->T1, s->T1, decode->op[2].ot);
	} else if (emit == gen_VCVTSI2Sx) {
		insn = s->prefix & PREFIX_REPNZ ? AVX_MOVSD : AVX_MOVSS;
		tcg_gen_ext_tl(s->T1, s->T1, (decode->op[2].ot == MO_64 ? MO_64 : MO_SL));
		(insn == AVX_MOVSD ? gen_helper_to_double : gen_helper_to_float)(s->T1, s->T1);
	} else {
		return false;
	}
	result = gen_spread(TCG_TYPE_V128, s->T1);
	gen_avx(insn, false, result,
		insn & AVX_UNARY ? result : gen_get_operand(TCG_TYPE_V128, &decode->op[1]), result);
	tcg_gen_st_vec(result, tcg_env, decode->op[0].offset);
	return true;
}

/* Returns false if the instruction is left to QEMU. */
static bool gen_vector_on_host(DisasContext *s, const X86DecodedInsn *decode)
{
	uint32_t insn;

	if (decode->op[0].unit != X86_OP_SSE || decode->op[0].has_ea || !host_has_avx())
		return false;
	insn = host_insn(s, decode);
	if (insn)
		gen_on_host(s, decode, insn);
	return insn || (!s->vex_l && gen_scalar_on_host(s, decode));
}
