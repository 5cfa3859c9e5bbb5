/* SPDX-License-Identifier: GPL-2.0 */
/* What QEMU's translator calls, to put the counting into a block. */
#ifndef I386_PMU_TRANSLATE_H
#define I386_PMU_TRANSLATE_H

#include "pmu.h"
#include "exec/translator.h"
#include "tcg/tcg-op.h"

#define HELPER_H "pmu/helpers.h.inc"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#undef HELPER_H

/* A branch, a WRMSR and a REP string always end their block. */
enum pmu_kind {
	PMU_PLAIN,
	PMU_JUMP,		/* any branch that is never mispredicted */
	PMU_JUMP_IF,
	PMU_JUMP_INDIRECT,
	PMU_SYSCALL,
	PMU_SYSENTER,
	PMU_RETURN,		/* from the kernel, or within it */
	PMU_WRMSR,
	PMU_MOVS,
	PMU_STOS,
	PMU_LODS,
	PMU_SCAS,
	PMU_CMPS,
};

/* The state of the block that is being translated */
struct pmu_gen {
	const DisasContextBase *block;	/* NULL on a CPU that counts nothing */
	CPUX86State *env;
	struct sim *sim;		/* NULL unless this block is simulated */
	const TCGv *regs;
	TCGv eip;
	TCGOp *limit_check;		/* waits for the block's length */
	enum pmu_kind kind;		/* of this instruction */
	bool poll;			/* the block's end may be an overflow */
	bool rep;			/* this instruction is a REP string */
	bool repeats;			/* this exit restarts the string */
	bool plays_part;		/* some exit comes before the block's end */
	bool taken;			/* this exit is a condition that held */
};

void pmu_gen_block_start(struct pmu_gen *gen, const DisasContextBase *block,
			 CPUX86State *env, const TCGv *regs, TCGv eip);
void pmu_gen_block_end(struct pmu_gen *gen);
void pmu_gen_rep(struct pmu_gen *gen, MemOp element, MemOp address);
void pmu_gen_progress(struct pmu_gen *gen);
void pmu_gen_retire(struct pmu_gen *gen);

#endif
