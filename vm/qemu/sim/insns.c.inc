/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A part of QEMU's translator, which describes each instruction to the timing model. It
 * knows an instruction by the function that emits it, and the decoder gives the operands.
 */
#include "sim/translate.h"

/* What the operands do not show */
#define KEEPS_FLAGS	BIT(0)
#define READS_FLAGS	BIT(1)
#define READS_RAX	BIT(2)
#define WRITES_RAX	BIT(3)
#define WRITES_RDX	BIT(4)
#define SWAPS		BIT(5)	/* it writes its last operand too */
#define ACCUMULATES	BIT(6)	/* it reads its destination too */
#define IS_UNARY	BIT(7)	/* it reads only its last operand */
#define CANCELS		BIT(8)	/* with one register as both sources, it waits for neither */

#define EMITTERS(...)	((const X86GenFunc[]){ __VA_ARGS__, NULL })

struct insn_kind {
	enum timing_class class;
	unsigned int traits;
	const X86GenFunc *emitters;
};

static const struct insn_kind insn_kinds[] = {
	{ CLASS_MOVE, KEEPS_FLAGS, EMITTERS(gen_MOV, gen_MOVBE) },
	{ CLASS_STACK, KEEPS_FLAGS, EMITTERS(gen_PUSH, gen_POP, gen_LEAVE) },
	{ CLASS_SIMPLE, CANCELS, EMITTERS(gen_XOR, gen_SUB) },
	{ CLASS_SIMPLE, KEEPS_FLAGS, EMITTERS(gen_LEA, gen_NOT, gen_BSWAP, gen_CBW, gen_CWD) },
	{ CLASS_SIMPLE, READS_FLAGS, EMITTERS(gen_ADC, gen_SBB, gen_ADCX, gen_ADOX) },
	{ CLASS_SIMPLE, KEEPS_FLAGS | SWAPS, EMITTERS(gen_XCHG) },
	{ CLASS_SIMPLE, SWAPS, EMITTERS(gen_XADD) },
	{ CLASS_SIMPLE, READS_RAX | WRITES_RAX, EMITTERS(gen_CMPXCHG) },
	{ CLASS_SHIFT, 0,
	  EMITTERS(gen_SHL, gen_SHR, gen_SAR, gen_ROL, gen_ROR, gen_BT, gen_BTS, gen_BTR,
		   gen_BTC, gen_TZCNT, gen_BZHI, gen_BEXTR) },
	{ CLASS_SHIFT, KEEPS_FLAGS, EMITTERS(gen_SHLX, gen_SHRX, gen_SARX, gen_RORX) },
	{ CLASS_SHIFT, KEEPS_FLAGS | READS_FLAGS, EMITTERS(gen_CMOVcc, gen_SETcc) },
	{ CLASS_MULTIPLY, 0,
	  EMITTERS(gen_IMUL3, gen_BSF, gen_BSR, gen_SHLD, gen_SHRD, gen_RCL, gen_RCR) },
	{ CLASS_MULTIPLY, KEEPS_FLAGS, EMITTERS(gen_MULX, gen_PDEP, gen_PEXT, gen_CRC32) },
	{ CLASS_MULTIPLY, WRITES_RAX | WRITES_RDX, EMITTERS(gen_MUL, gen_IMUL) },
	{ CLASS_DIVIDE_64, READS_RAX | WRITES_RAX | WRITES_RDX, EMITTERS(gen_DIV, gen_IDIV) },
	{ CLASS_JUMP, KEEPS_FLAGS, EMITTERS(gen_JMP, gen_CALL, gen_RET) },
	{ CLASS_JUMP_IF, KEEPS_FLAGS,
	  EMITTERS(gen_Jcc, gen_JCXZ, gen_LOOP, gen_LOOPE, gen_LOOPNE) },
	{ CLASS_JUMP_INDIRECT, 0, EMITTERS(gen_JMP_m, gen_CALL_m) },
	{ CLASS_SERIALISING, KEEPS_FLAGS, EMITTERS(gen_MFENCE, gen_PAUSE, gen_CPUID, gen_RDTSC) },
	{ CLASS_MICROCODE, KEEPS_FLAGS,
	  EMITTERS(gen_FXSAVE, gen_FXRSTOR, gen_XSAVE, gen_XSAVEOPT, gen_XRSTOR) },
	{ CLASS_VECTOR_MOVE, KEEPS_FLAGS,
	  EMITTERS(gen_MOVDQ, gen_MOVQ, gen_VMOVSS_st, gen_VMOVLPx_st, gen_VZEROUPPER) },
	{ CLASS_VECTOR_MOVE, KEEPS_FLAGS | IS_UNARY, EMITTERS(gen_VMOVSS_ld, gen_VMOVSD_ld) },
	{ CLASS_VECTOR, KEEPS_FLAGS | CANCELS, EMITTERS(gen_PXOR, gen_PCMPEQB, gen_PCMPEQD) },
	{ CLASS_SHUFFLE, KEEPS_FLAGS,
	  EMITTERS(gen_PSHUFB, gen_PSHUFD, gen_PALIGNR, gen_VSHUF, gen_VUNPCKLPx,
		   gen_VUNPCKHPx, gen_PUNPCKLBW, gen_PUNPCKLWD, gen_PUNPCKLDQ,
		   gen_PUNPCKLQDQ, gen_PUNPCKHBW, gen_PUNPCKHWD, gen_PUNPCKHDQ,
		   gen_PUNPCKHQDQ, gen_PACKSSWB, gen_PACKUSWB, gen_PACKSSDW, gen_PSRLW_i,
		   gen_PSRLD_i, gen_PSRLQ_i, gen_PSLLW_i, gen_PSLLD_i, gen_PSLLQ_i,
		   gen_PSRAW_i, gen_PSRAD_i, gen_PSRLDQ_i, gen_PSLLDQ_i) },
	{ CLASS_CROSSING, KEEPS_FLAGS,
	  EMITTERS(gen_MOVD_to, gen_MOVD_from, gen_MOVMSK, gen_PMOVMSKB, gen_PEXTR,
		   gen_PEXTRB, gen_PEXTRW, gen_PINSR, gen_PINSRB, gen_PINSRW, gen_VCVTSI2Sx,
		   gen_VCVTSx2SI, gen_VCVTTSx2SI, gen_VPERMD, gen_VPERMQ, gen_VPERM2x128,
		   gen_VEXTRACTx128) },
	{ CLASS_CROSSING, 0, EMITTERS(gen_VCOMI, gen_VUCOMI, gen_VPTEST) },
	{ CLASS_FLOAT, KEEPS_FLAGS,
	  EMITTERS(gen_VADD, gen_VSUB, gen_VMUL, gen_VADDSUB, gen_VRCP, gen_VRSQRT,
		   gen_VROUNDSS, gen_VROUNDSD, gen_VROUNDPS, gen_VROUNDPD, gen_VCVTSS2SD,
		   gen_VCVTSD2SS, gen_PMULLW, gen_PMULLD, gen_PMULHW, gen_PMULHUW,
		   gen_PMULHRSW, gen_PMULUDQ, gen_PMULDQ, gen_PMADDWD, gen_PMADDUBSW,
		   gen_PSADBW) },
	{ CLASS_FLOAT, KEEPS_FLAGS | IS_UNARY,
	  EMITTERS(gen_VCVTDQ2PS, gen_VCVTPS2DQ, gen_VCVTTPS2DQ, gen_VCVTDQ2PD,
		   gen_VCVTTPD2DQ, gen_VCVTPS2PD, gen_VCVTPD2PS) },
	{ CLASS_FUSED, KEEPS_FLAGS,
	  EMITTERS(gen_VAESENC, gen_VAESENCLAST, gen_VAESDEC, gen_VAESDECLAST) },
	{ CLASS_DIVIDE_FLOAT, KEEPS_FLAGS, EMITTERS(gen_VDIV) },
	{ CLASS_SQUARE_ROOT, KEEPS_FLAGS, EMITTERS(gen_VSQRT) },
	{ CLASS_COMPLEX, KEEPS_FLAGS,
	  EMITTERS(gen_VHADD, gen_VHSUB, gen_PHADDW, gen_PHADDD, gen_VDDPS, gen_VDDPD,
		   gen_PCLMULQDQ, gen_LFENCE) },
	{ CLASS_COMPLEX, 0, EMITTERS(gen_PCMPISTRI, gen_PCMPISTRM, gen_PCMPESTRI, gen_PCMPESTRM) },
	{ CLASS_LONG, KEEPS_FLAGS, EMITTERS(gen_VPGATHERD, gen_VPGATHERQ) },
};

static bool is_vector_operand(const X86DecodedOp *operand)
{
	return operand->unit == X86_OP_SSE || operand->unit == X86_OP_MMX;
}

/* All of x87 makes one chain, since its registers are a stack. */
static enum timing_class x87_class(uint8_t opcode, uint8_t modrm)
{
	if (opcode % 2 == 0)
		return extract32(modrm, 3, 3) >= 6 ? CLASS_DIVIDE_FLOAT : CLASS_FLOAT;
	if (opcode == 0xd9 && modrm >= 0xf0)
		return modrm == 0xfa ? CLASS_SQUARE_ROOT : CLASS_MICROCODE;
	return CLASS_VECTOR_MOVE;
}

static struct insn_kind kind_of_insn(DisasContext *s, const X86DecodedInsn *decode)
{
	const X86DecodedOp *op = decode->op;

	if (decode->e.gen == gen_x87)
		return (struct insn_kind){ x87_class(decode->b, s->modrm), KEEPS_FLAGS };
	if (decode->e.cpuid == X86_FEAT_FMA)
		return (struct insn_kind){ CLASS_FUSED, KEEPS_FLAGS | ACCUMULATES };
	if (decode->e.gen == gen_NOP && op[0].has_ea && (decode->b == 0x0d || decode->b == 0x18))
		return (struct insn_kind){ CLASS_PREFETCH, KEEPS_FLAGS };

	for (int i = 0; i < ARRAY_SIZE(insn_kinds); i++)
		for (const X86GenFunc *emit = insn_kinds[i].emitters; *emit; emit++)
			if (*emit == decode->e.gen)
				return insn_kinds[i];
	if (is_vector_operand(&op[0]) || is_vector_operand(&op[1]))
		return (struct insn_kind){ CLASS_VECTOR, KEEPS_FLAGS };
	return (struct insn_kind){ CLASS_SIMPLE };
}

/* The stack pointer is taken to be always ready. */
static enum timing_reg integer_reg(int number)
{
	return number < 0 || number == R_ESP ? REG_NONE : REG_INTEGER + number;
}

static enum timing_reg operand_reg(DisasContext *s, const X86DecodedOp *operand)
{
	if (operand->has_ea)
		return REG_NONE;
	if (is_vector_operand(operand))
		return REG_VECTOR + operand->n;
	if (operand->unit != X86_OP_INT)
		return REG_NONE;
	return integer_reg(operand->ot == MO_8 && byte_reg_is_xH(s, operand->n) ? operand->n - 4 :
										  operand->n);
}

/* Add @reg to a list that has room for it, if @holds. */
static void list_reg(uint8_t *list, bool holds, enum timing_reg reg)
{
	if (holds)
		list[strlen((char *)list)] = reg;
}

static void list_sources(DisasContext *s, const X86DecodedInsn *decode, unsigned int traits,
			 struct timing_insn *insn)
{
	enum timing_reg first = operand_reg(s, &decode->op[1]), last = operand_reg(s, &decode->op[2]);
	bool cancels = traits & CANCELS && first == last;
	bool merges = decode->op[0].unit == X86_OP_INT && decode->op[0].ot < MO_32;

	list_reg(insn->reads, !cancels && !(traits & IS_UNARY), first);
	list_reg(insn->reads, !cancels, last);
	list_reg(insn->reads, merges || traits & ACCUMULATES, operand_reg(s, &decode->op[0]));
	list_reg(insn->reads, traits & READS_RAX, integer_reg(R_EAX));
	list_reg(insn->reads, traits & READS_FLAGS, REG_FLAGS);
	list_reg(insn->reads, decode->e.gen == gen_x87, REG_X87);
	list_reg(insn->reads, decode->e.gen == gen_LEA, insn->base);
	list_reg(insn->reads, decode->e.gen == gen_LEA, insn->index);
}

static void list_results(DisasContext *s, const X86DecodedInsn *decode, unsigned int traits,
			 struct timing_insn *insn)
{
	list_reg(insn->writes, true, operand_reg(s, &decode->op[0]));
	list_reg(insn->writes, traits & SWAPS, operand_reg(s, &decode->op[2]));
	list_reg(insn->writes, traits & WRITES_RAX, integer_reg(R_EAX));
	list_reg(insn->writes, traits & WRITES_RDX, integer_reg(R_EDX));
	list_reg(insn->writes, decode->e.gen == gen_MULX, integer_reg(s->vex_v));
	list_reg(insn->writes, decode->e.gen == gen_x87, REG_X87);
	list_reg(insn->writes, !(traits & KEEPS_FLAGS), REG_FLAGS);
}

/* The instruction's address, if it has one, is in s->A0. Its accesses are found later. */
static void describe_insn(DisasContext *s, const X86DecodedInsn *decode)
{
	const X86DecodedOp *op = decode->op;
	struct timing_insn *insn;
	struct insn_kind kind;

	if (!s->pmu.sim)
		return;
	insn = sim_describe_insn(&s->pmu);
	kind = kind_of_insn(s, decode);
	insn->class = kind.class;
	if (s->prefix & PREFIX_LOCK)
		insn->class = CLASS_ATOMIC;
	else if (kind.class == CLASS_DIVIDE_64 && op[1].ot < MO_64)
		insn->class = CLASS_DIVIDE_32;
	else if (kind.class == CLASS_PREFETCH)
		sim_gen_prefetch(&s->pmu, s->A0);

	if (op[0].has_ea || op[1].has_ea || op[2].has_ea) {
		insn->base = integer_reg(decode->mem.base);
		insn->index = integer_reg(decode->mem.index);
		if (kind.class == CLASS_STACK)
			insn->class = CLASS_MOVE;
	}
	list_sources(s, decode, kind.traits, insn);
	list_results(s, decode, kind.traits, insn);
}
