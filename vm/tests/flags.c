// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the floating-point flags that are left by what the emulator does with floating
 * point of its own. The host's own processor referees the guest's.
 */
#include <immintrin.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLEAN_MXCSR	0x1f80
#define MXCSR_FLAGS	0x3f

static const float operands[][4] __attribute__((__aligned__(16))) = {
	{ 3, 7, 0.1f, 1e30f }, { 0, -1, __FLT_DENORM_MIN__, 3e38f },
};

#define SHOW(what, code)							\
	for (size_t i = 0; i < sizeof(operands) / sizeof(*operands); i++) {	\
		_mm_setcsr(CLEAN_MXCSR);					\
		code;								\
		printf("%s: %#x\n", what, _mm_getcsr() & MXCSR_FLAGS);		\
	}
#define SHOW_INSN(text)	SHOW(text, asm volatile(text : : "r"(operands[i]) : "xmm0"))

int main(void)
{
	struct stat st;

	SHOW_INSN("rcpps (%0), %%xmm0");
	SHOW_INSN("rcpss (%0), %%xmm0");
	SHOW_INSN("rsqrtps (%0), %%xmm0");
	SHOW_INSN("rsqrtss (%0), %%xmm0");
	SHOW_INSN("roundps $8, (%0), %%xmm0");
	SHOW_INSN("flds (%0); fsin; fstp %%st");
	SHOW_INSN("flds (%0); fcos; fstp %%st");
	SHOW_INSN("flds (%0); fsincos; fstp %%st; fstp %%st");
	SHOW_INSN("flds (%0); fptan; fstp %%st; fstp %%st");
	SHOW_INSN("flds (%0); fsqrt; fld1; fpatan; f2xm1; fstp %%st");
	SHOW("stat", stat("/usr/bin/env", &st));
	SHOW("sleep", usleep(20000));
	return 0;
}
