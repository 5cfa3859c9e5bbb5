// SPDX-License-Identifier: GPL-2.0
/* The code that counts, as it is put into each translated block. */
#include "qemu/osdep.h"
#include "model.h"
#include "tcg/tcg-op.h"
#include "exec/translation-block.h"
#include "sim/translate.h"
#include "translate.h"

#define HELPER_H "pmu/helpers.h.inc"
#include "exec/helper-info.c.inc"

static int block_offset(const struct pmu_gen *gen)
{
	return offsetof(CPUX86State, pmu_block[pmu_level(gen->block->tb->flags)]);
}

static void gen_set_block(struct pmu_gen *gen, uint64_t retired)
{
	tcg_gen_st_i64(tcg_constant_i64(retired), tcg_env, block_offset(gen));
}

void pmu_gen_block_start(struct pmu_gen *gen, const DisasContextBase *block,
			 CPUX86State *env, const TCGv *regs, TCGv eip)
{
	int offset = offsetof(CPUX86State, pmu_tally[pmu_level(block->tb->flags)]);
	TCGv_i64 tally, previous;
	TCGLabel *admitted;

	*gen = (struct pmu_gen){ .env = env, .regs = regs, .eip = eip };
	if (!env->pmu || !env->pmu->model->general)
		return;
	gen->block = block;
	gen->poll = tb_cflags(block->tb) & CF_NO_GOTO_PTR;
	if (env->pmu->sim.enabled && pmu_level(block->tb->flags) == PMU_USER)
		gen->sim = &env->pmu->sim;

	tally = tcg_temp_new_i64();
	previous = tcg_temp_new_i64();
	tcg_gen_ld_i64(tally, tcg_env, offset);
	tcg_gen_ld_i64(previous, tcg_env, block_offset(gen));
	tcg_gen_add_i64(tally, tally, previous);
	tcg_gen_st_i64(tally, tcg_env, offset);
	gen_set_block(gen, 0);

	admitted = gen_new_label();
	tcg_gen_brcond_i64(TCG_COND_LT, tally, tcg_constant_i64(0), admitted);
	gen->limit_check = tcg_last_op();
	gen_helper_pmu_admit(tcg_env, tcg_constant_ptr(block->tb));
	gen_set_label(admitted);
}

void pmu_gen_block_end(struct pmu_gen *gen)
{
	TCGv_i64 limit;

	if (!gen->block)
		return;
	limit = tcg_constant_i64(-(gen->block->num_insns * PMU_INSN));
	tcg_set_insn_param(gen->limit_check, 1, tcgv_i64_arg(limit));
	if (gen->sim)
		sim_gen_block_end(gen);
}

void pmu_gen_rep(struct pmu_gen *gen, MemOp element, MemOp address)
{
	gen->rep = true;
	if (gen->sim)
		sim_gen_rep(gen, element, address);
}

static uint64_t branch_fields(enum pmu_kind kind)
{
	switch (kind) {
	case PMU_JUMP_IF:
		return PMU_BRANCH | PMU_CONDITIONAL;
	case PMU_JUMP:
	case PMU_JUMP_INDIRECT:
	case PMU_SYSCALL:
	case PMU_SYSENTER:
	case PMU_RETURN:
		return PMU_BRANCH;
	default:
		return 0;
	}
}

static void gen_retired(struct pmu_gen *gen, int insns, uint64_t branch)
{
	gen_set_block(gen, insns * PMU_INSN + branch);
	if (gen->sim)
		sim_gen_play(gen, insns);
}

/* For a helper that reads counters, or that leaves without unwinding. */
void pmu_gen_progress(struct pmu_gen *gen)
{
	if (gen->block)
		gen_retired(gen, gen->block->num_insns - 1, 0);
}

/* For each exit of the block. A REP string retires only on its last pass. */
void pmu_gen_retire(struct pmu_gen *gen)
{
	if (!gen->block)
		return;
	if (gen->repeats)
		pmu_gen_progress(gen);
	else
		gen_retired(gen, gen->block->num_insns, branch_fields(gen->kind));
	if (gen->env->pmu->sim.enabled)
		sim_gen_change_of_mode(gen);

	/* A WRMSR may have moved the next overflow. */
	if (gen->poll || gen->kind == PMU_WRMSR)
		gen_helper_pmu_poll(tcg_env);
}
