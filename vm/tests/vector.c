// SPDX-License-Identifier: GPL-2.0
/*
 * Prints a digest of the results and flags of SSE and AVX instructions, on hard
 * values and in each mode. The host's own processor referees the guest's.
 */
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT(a)	(sizeof(a) / sizeof(*(a)))

/* Doubles, and pairs of floats: zeros, plain, tiny, huge, infinite and not numbers */
static const uint64_t values[] = {
	0x0000000000000000, 0x8000000080000000, 0x3ff000003f800000, 0xc00921fb40490fdb,
	0x0000000100000001, 0x0010000000800000, 0x7fefffff7f7fffff, 0xfff00000ff800000,
	0x7ff800017fc00001, 0x7ff000027f800002, 0x41dfffff4effffff, 0x3fd555553eaaaaab,
};

/* Each way to round, and then with tiny numbers taken for zero */
static const unsigned int modes[] = { 0x1f80, 0x3f80, 0x5f80, 0x7f80, 0x9fc0 };

struct registers {
	_Alignas(32) uint64_t ymm[3][4];
};

struct insn {
	const char *text;
	void (*run)(struct registers *r);
};

static struct insn insns[256];
static size_t insn_count;

/* The result is in register 0. Memory at %0 has the same as the registers. */
#define INSN(name, text)							\
	static void name(struct registers *r)					\
	{									\
		asm volatile("vmovdqa (%0), %%ymm0; vmovdqa 32(%0), %%ymm1;"	\
			     "vmovdqa 64(%0), %%ymm2;" text "; vmovdqa %%ymm0, (%0)"	\
			     : : "r"(r) : "memory", "xmm0", "xmm1", "xmm2");	\
	}									\
	static void __attribute__((__constructor__)) list_##name(void)		\
	{									\
		insns[insn_count++] = (struct insn){ text, name };		\
	}

#define NARROW(name, op)							\
	INSN(name##_sse, op " %%xmm1, %%xmm0");					\
	INSN(name##_memory, op " 32(%0), %%xmm0");				\
	INSN(name##_avx, "v" op " %%xmm2, %%xmm1, %%xmm0")
#define WIDE(name, op)								\
	NARROW(name, op);							\
	INSN(name##_wide, "v" op " 64(%0), %%ymm1, %%ymm0")
#define FLOAT(name, op, immediate)						\
	NARROW(name##ss, op "ss" immediate); NARROW(name##sd, op "sd" immediate);	\
	WIDE(name##ps, op "ps" immediate); WIDE(name##pd, op "pd" immediate)

FLOAT(add, "add", "");
FLOAT(sub, "sub", "");
FLOAT(mul, "mul", "");
FLOAT(div, "div", "");
FLOAT(min, "min", "");
FLOAT(max, "max", "");
FLOAT(cmp, "cmp", " $5,");
NARROW(sqrtsd, "sqrtsd");
NARROW(widen, "cvtss2sd");
NARROW(shorten, "cvtsd2ss");
NARROW(movss, "movss");
NARROW(movsd, "movsd");
WIDE(addsub, "addsubpd");
WIDE(hadd, "haddps");
WIDE(hsub, "hsubpd");
WIDE(unpckl, "unpcklps");
WIDE(unpckh, "unpckhpd");
WIDE(shuf, "shufps $0x9c,");
WIDE(punpckl, "punpcklbw");
WIDE(punpckh, "punpckhqdq");
WIDE(pmadd, "pmaddwd");
WIDE(pmul, "pmuludq");
WIDE(psad, "psadbw");
WIDE(pshufb, "pshufb");
WIDE(palignr, "palignr $11,");
INSN(sqrtps, "sqrtps %%xmm1, %%xmm0");
INSN(sqrtpd, "vsqrtpd 32(%0), %%ymm0");
INSN(from_ints, "vcvtdq2ps %%ymm1, %%ymm0");
INSN(to_ints, "cvtps2dq %%xmm1, %%xmm0");
INSN(cut_to_ints, "cvttps2dq 32(%0), %%xmm0");
INSN(from_int, "cvtsi2sdl 32(%0), %%xmm0");
INSN(from_long, "vcvtsi2sdq 64(%0), %%xmm1, %%xmm0");
INSN(float_from_long, "cvtsi2ssq 32(%0), %%xmm0");
INSN(movq, "movq %%xmm1, %%xmm0");
INSN(movq_memory, "vmovq 32(%0), %%xmm0");
INSN(movd, "movd 36(%0), %%xmm0");
INSN(movups, "movups 36(%0), %%xmm0");
INSN(fma_scalar, "vfmadd132sd 64(%0), %%xmm1, %%xmm0");
INSN(fma_narrow, "vfnmsub213ps %%xmm2, %%xmm1, %%xmm0");
INSN(fma_wide, "vfmaddsub231pd 64(%0), %%ymm1, %%ymm0");

static uint64_t mix(uint64_t digest, uint64_t value)
{
	digest = (digest ^ value) * 0x9e3779b97f4a7c15;
	return digest ^ digest >> 32;
}

static uint64_t try(const struct insn *insn, unsigned int mode, size_t first, size_t second)
{
	struct registers r;
	uint64_t digest;

	for (size_t i = 0; i < 4; i++) {
		r.ymm[0][i] = values[(first + i) % COUNT(values)];
		r.ymm[1][i] = values[(second + 5 * i) % COUNT(values)];
		r.ymm[2][i] = values[(first + 7 * i) % COUNT(values)];
	}
	_mm_setcsr(mode);
	insn->run(&r);
	digest = _mm_getcsr();
	for (size_t i = 0; i < 4; i++)
		digest = mix(digest, r.ymm[0][i]);
	return digest;
}

int main(void)
{
	for (const struct insn *insn = insns; insn < insns + insn_count; insn++) {
		uint64_t digest = 0;

		for (size_t mode = 0; mode < COUNT(modes); mode++)
			for (size_t i = 0; i < COUNT(values) * COUNT(values); i++)
				digest = mix(digest, try(insn, modes[mode], i / COUNT(values), i));
		printf("%016lx %s\n", digest, insn->text);
	}
	return 0;
}
