// SPDX-License-Identifier: GPL-2.0
/* The code that counts, as it is put into each translated block. */
#include "qemu/osdep.h"
#include "model.h"
#include "tcg/tcg-op.h"
#include "exec/helper-proto.h"
#include "exec/helper-gen.h"

static int block_offset(const struct pmu_gen *gen)
{
	return offsetof(CPUX86State, pmu_block[pmu_level(gen->block->tb->flags)]);
}

static void gen_set_block(struct pmu_gen *gen, uint64_t retired)
{
	tcg_gen_st_i64(tcg_constant_i64(retired), cpu_env, block_offset(gen));
}

void pmu_gen_block_start(struct pmu_gen *gen, const DisasContextBase *block,
			 CPUX86State *env)
{
	int offset = offsetof(CPUX86State, pmu_tally[pmu_level(block->tb->flags)]);
	TCGv_i64 tally, previous;
	TCGLabel *admitted;

	*gen = (struct pmu_gen){};
	if (!env->pmu || !env->pmu->model->general)
		return;
	gen->block = block;
	gen->poll = tb_cflags(block->tb) & CF_NO_GOTO_PTR;

	tally = tcg_temp_new_i64();
	previous = tcg_temp_new_i64();
	tcg_gen_ld_i64(tally, cpu_env, offset);
	tcg_gen_ld_i64(previous, cpu_env, block_offset(gen));
	tcg_gen_add_i64(tally, tally, previous);
	tcg_gen_st_i64(tally, cpu_env, offset);
	gen_set_block(gen, 0);

	admitted = gen_new_label();
	tcg_gen_brcond_i64(TCG_COND_LT, tally, tcg_constant_i64(0), admitted);
	gen->limit_check = tcg_last_op();
	gen_helper_pmu_admit(cpu_env, tcg_constant_ptr(block->tb));
	gen_set_label(admitted);

	tcg_temp_free_i64(previous);
	tcg_temp_free_i64(tally);
}

void pmu_gen_block_end(struct pmu_gen *gen)
{
	TCGv_i64 limit;

	if (!gen->block)
		return;
	limit = tcg_constant_i64(-(gen->block->num_insns * PMU_INSN));
	tcg_set_insn_param(gen->limit_check, 1, tcgv_i64_arg(limit));
}

/*
 * Note what kind of instruction follows; 0x100 stands for the 0x0f escape. A
 * branch always ends its block. INT is left to pmu_retire_int().
 */
void pmu_gen_opcode(struct pmu_gen *gen, int opcode)
{
	gen->branch = 0;

	switch (opcode) {
	case 0x70 ... 0x7f:	/* Jcc */
	case 0x180 ... 0x18f:
	case 0xe0 ... 0xe3:	/* LOOPcc, JCXZ */
		gen->branch = PMU_BRANCH | PMU_CONDITIONAL;
		break;
	case 0x9a:		/* CALL */
	case 0xe8:
	case 0xe9 ... 0xeb:	/* JMP */
	case 0xc2 ... 0xc3:	/* RET */
	case 0xca ... 0xcb:
	case 0xcf:		/* IRET */
	case 0x105:		/* SYSCALL */
	case 0x107:		/* SYSRET */
	case 0x134:		/* SYSENTER */
	case 0x135:		/* SYSEXIT */
		gen->branch = PMU_BRANCH;
		break;
	case 0x130:		/* WRMSR, which may move the next overflow */
		gen->poll = true;
		break;
	}
}

/* Operations 2 to 5 of opcode 0xff are the indirect calls and jumps. */
void pmu_gen_group5(struct pmu_gen *gen, int operation)
{
	if (operation >= 2 && operation <= 5)
		gen->branch = PMU_BRANCH;
}

/* For a helper that reads counters, or that leaves without unwinding. */
void pmu_gen_progress(struct pmu_gen *gen)
{
	if (gen->block)
		gen_set_block(gen, (gen->block->num_insns - 1) * PMU_INSN);
}

/* For each exit of the block. A REP string retires only on its last pass. */
void pmu_gen_retire(struct pmu_gen *gen)
{
	if (!gen->block)
		return;
	if (gen->repeats)
		pmu_gen_progress(gen);
	else
		gen_set_block(gen, gen->block->num_insns * PMU_INSN + gen->branch);
	if (gen->poll)
		gen_helper_pmu_poll(cpu_env);
}
