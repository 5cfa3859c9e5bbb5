// SPDX-License-Identifier: GPL-2.0
/* The code that leaves a trace, as it is put into each block, and the model's form of the block. */
#include "qemu/osdep.h"
#include <zlib.h>
#include "pmu/model.h"
#include "access.h"
#include "translate.h"
#include "tcg/tcg-internal.h"

/* Of a field of the trace, from CPUX86State. It is the same on every CPU. */
#define TRACE(gen, field)	((char *)&(gen)->sim->trace - (char *)(gen)->env + \
				 offsetof(struct sim_trace, field))

static_assert(TIMING_MAX_INSNS >= TCG_MAX_INSNS, "the model must take any block");

/* Those of the block that is being translated */
static struct timing_insn insns[TIMING_MAX_INSNS];

static const uint8_t strings[] = {
	[PMU_MOVS] = SIM_READS_SI | SIM_WRITES_DI,
	[PMU_STOS] = SIM_WRITES_DI,
	[PMU_LODS] = SIM_READS_SI,
	[PMU_SCAS] = SIM_READS_DI,
	[PMU_CMPS] = SIM_READS_SI | SIM_READS_DI,
};

/* Return the description of the current instruction, for insns.c.inc to fill. */
struct timing_insn *sim_describe_insn(struct pmu_gen *gen)
{
	return memset(&insns[gen->block->num_insns - 1], 0, sizeof(*insns));
}

/* QEMU makes no operation of a prefetch, so this one stands for it. */
void sim_gen_prefetch(struct pmu_gen *gen, TCGv_i64 address)
{
	tcg_gen_st_i64(address, tcg_env, TRACE(gen, prefetched));
}

/* A string makes any number of accesses, which its registers tell in short. */
void sim_gen_rep(struct pmu_gen *gen, MemOp element, MemOp address)
{
	uint32_t string = strings[gen->kind] | memop_size(element) << SIM_ELEMENT_SHIFT |
			  8 * memop_size(address) << SIM_ADDRESS_SHIFT;

	sim_describe_insn(gen)->class = CLASS_LONG;
	tcg_gen_st_i32(tcg_constant_i32(string), tcg_env, TRACE(gen, string));
	tcg_gen_st_tl(gen->regs[R_ESI], tcg_env, TRACE(gen, si));
	tcg_gen_st_tl(gen->regs[R_EDI], tcg_env, TRACE(gen, di));
	tcg_gen_st_tl(gen->regs[R_ECX], tcg_env, TRACE(gen, count));
}

void sim_gen_play(struct pmu_gen *gen, int retired)
{
	TCGv outcome = gen->kind == PMU_JUMP_INDIRECT ? gen->eip :
		       tcg_constant_tl(gen->taken || gen->kind == PMU_JUMP);

	if (gen->rep)
		tcg_gen_st_tl(gen->regs[R_ECX], tcg_env, TRACE(gen, left));
	gen_helper_sim_play(tcg_env, tcg_constant_i64(retired), outcome);
	gen->plays_part |= gen->rep || retired < gen->block->num_insns;
}

/* After the block's last instruction, in either mode */
void sim_gen_change_of_mode(struct pmu_gen *gen)
{
	bool is_64_bit = gen->block->tb->flags & HF_CS64_MASK;

	if (gen->sim && gen->kind == PMU_SYSCALL)
		gen_helper_sim_syscall(tcg_env,
				       tcg_constant_i32(is_64_bit ? SIM_SYSCALL : SIM_SYSCALL_32));
	else if (gen->sim && gen->kind == PMU_SYSENTER)
		gen_helper_sim_syscall(tcg_env, tcg_constant_i32(SIM_SYSENTER));
	else if (!gen->sim && gen->kind == PMU_RETURN)
		gen_helper_sim_return(tcg_env);
}

/* If @op reaches the guest's memory, describe that and return the address. */
static TCGTemp *find_access(struct pmu_gen *gen, TCGOp *op, struct timing_operand *operand)
{
	struct sim_access access;

	if (sim_find_access(op, &access)) {
		operand->bytes = memop_size(get_memop(access.how));
		operand->is_store = access.is_store;
		return tcgv_i64_temp(access.address);
	}
	if (op->opc != INDEX_op_st_i64 || op->args[2] != TRACE(gen, prefetched))
		return NULL;
	*operand = (struct timing_operand){ .bytes = 1 };
	return arg_temp(op->args[0]);
}

/* Return whether @operand needs an address of its own. QEMU moves 32 bytes in two halves. */
static bool add_access(struct timing_insn *insn, struct timing_operand operand)
{
	struct timing_operand *first = insn->accesses;

	if (insn->nr_accesses == 1 && first->bytes == 16 && first->is_store == operand.is_store) {
		first->bytes += operand.bytes;
		return false;
	}
	if (insn->nr_accesses == TIMING_INSN_ACCESSES)
		return false;
	insn->accesses[insn->nr_accesses++] = operand;
	return true;
}

/* Go through the block's operations, and store each address before its use. */
static void trace_accesses(struct pmu_gen *gen)
{
	const DisasContextBase *block = gen->block;
	int count = 0, accesses = 0, start = 0;
	TCGOp *op;

	QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
		struct timing_operand operand;
		TCGTemp *address;

		if (op->opc == INDEX_op_insn_start) {
			int before = start;

			start = (tcg_get_insn_start_param(op, 0) - block->pc_first) &
				~TARGET_PAGE_MASK;
			if (count)
				insns[count - 1].bytes = start - before;
			insns[count++].nr_accesses = 0;
			if (gen->rep && count == block->num_insns)
				break;
		}
		address = find_access(gen, op, &operand);
		if (!address || !add_access(&insns[count - 1], operand))
			continue;
		tcg_ctx->emit_before_op = op;
		tcg_gen_st_i64(temp_tcgv_i64(address), tcg_env,
			       TRACE(gen, timing.accesses[accesses++]));
	}
	insns[count - 1].bytes = MAX(block->pc_next - block->pc_first - start, 1);
}

/* A call's arguments are followed by its function. */
static void play_only_at_end(void)
{
	TCGOp *op;

	QTAILQ_FOREACH(op, &tcg_ctx->ops, link)
		if (op->opc == INDEX_op_call && tcg_call_func(op) == helper_sim_play)
			op->args[TCGOP_CALLI(op)] = (uintptr_t)sim_play_whole;
}

/* The next block is mostly in the same page, and comparing is quicker than summing. */
static uint32_t page_crc(const uint8_t *page)
{
	static uint8_t latest[TARGET_PAGE_SIZE];
	static uint32_t crc;

	if (!crc || memcmp(latest, page, sizeof(latest))) {
		memcpy(latest, page, sizeof(latest));
		crc = crc32(0, latest, sizeof(latest));
	}
	return crc;
}

void sim_gen_block_end(struct pmu_gen *gen)
{
	uint64_t page_offset = gen->block->pc_first & ~TARGET_PAGE_MASK;
	const uint8_t *code = gen->block->host_addr[0];
	struct timing_block *block;

	trace_accesses(gen);
	block = timing_make_block(insns, gen->block->num_insns);
	if (gen->sim->totals_path && code)
		block->identity = page_offset << 32 | page_crc(code - page_offset);
	if (!gen->plays_part)
		play_only_at_end();

	tcg_ctx->emit_before_op = QTAILQ_FIRST(&tcg_ctx->ops);
	tcg_gen_st_ptr(tcg_constant_ptr(sim_share_block(block)), tcg_env, TRACE(gen, timing.block));
	tcg_gen_st_tl(gen->eip, tcg_env, TRACE(gen, timing.address));
	tcg_gen_st_i32(tcg_constant_i32(0), tcg_env, TRACE(gen, played));
	tcg_ctx->emit_before_op = NULL;
}
