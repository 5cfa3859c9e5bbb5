/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A part of QEMU's translator, which knows an instruction by the function that
 * emits it. INT is a branch too, but is left to pmu_retire_int().
 */
static enum pmu_kind pmu_kind_of(X86GenFunc emit)
{
	static const struct {
		X86GenFunc emit;
		enum pmu_kind kind;
	} kinds[] = {
		{ gen_Jcc,	PMU_JUMP_IF },
		{ gen_JCXZ,	PMU_JUMP_IF },
		{ gen_LOOP,	PMU_JUMP_IF },
		{ gen_LOOPE,	PMU_JUMP_IF },
		{ gen_LOOPNE,	PMU_JUMP_IF },
		{ gen_CALL_m,	PMU_JUMP_INDIRECT },
		{ gen_JMP_m,	PMU_JUMP_INDIRECT },
		{ gen_CALL,	PMU_JUMP },
		{ gen_CALLF,	PMU_JUMP },
		{ gen_CALLF_m,	PMU_JUMP },
		{ gen_JMP,	PMU_JUMP },
		{ gen_JMPF,	PMU_JUMP },
		{ gen_JMPF_m,	PMU_JUMP },
		{ gen_RET,	PMU_JUMP },
		{ gen_RETF,	PMU_JUMP },
		{ gen_IRET,	PMU_RETURN },
		{ gen_SYSCALL,	PMU_SYSCALL },
		{ gen_SYSRET,	PMU_RETURN },
		{ gen_SYSENTER,	PMU_SYSENTER },
		{ gen_SYSEXIT,	PMU_RETURN },
		{ gen_WRMSR,	PMU_WRMSR },
		{ gen_MOVS,	PMU_MOVS },
		{ gen_STOS,	PMU_STOS },
		{ gen_LODS,	PMU_LODS },
		{ gen_SCAS,	PMU_SCAS },
		{ gen_CMPS,	PMU_CMPS },
	};

	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].emit == emit)
			return kinds[i].kind;
	return PMU_PLAIN;
}
