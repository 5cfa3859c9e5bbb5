// SPDX-License-Identifier: GPL-2.0
/* The code that leaves a trace, as it is put into each block, and the outline. */
#include "qemu/osdep.h"
#include <zlib.h>
#include "pmu/model.h"
#include "pmu/translate.h"
#include "tcg/tcg-internal.h"

/* Of a field of the trace, from CPUX86State. It is the same on every CPU. */
#define TRACE(gen, field)	((char *)&(gen)->sim->trace - (char *)(gen)->env + \
				 offsetof(struct sim_trace, field))

static const uint8_t strings[] = {
	[PMU_MOVS] = SIM_READS_SI | SIM_WRITES_DI,
	[PMU_STOS] = SIM_WRITES_DI,
	[PMU_LODS] = SIM_READS_SI,
	[PMU_SCAS] = SIM_READS_DI,
	[PMU_CMPS] = SIM_READS_SI | SIM_READS_DI,
};

/* A string makes any number of accesses, which its registers tell in short. */
void sim_gen_rep(struct pmu_gen *gen)
{
	TCGv_i32 direction = tcg_temp_new_i32();

	tcg_gen_ld_i32(direction, tcg_env, offsetof(CPUX86State, df));
	tcg_gen_st_i32(direction, tcg_env, TRACE(gen, direction));
	tcg_gen_st_tl(gen->regs[R_ESI], tcg_env, TRACE(gen, si));
	tcg_gen_st_tl(gen->regs[R_EDI], tcg_env, TRACE(gen, di));
	tcg_gen_st_tl(gen->regs[R_ECX], tcg_env, TRACE(gen, count));
}

void sim_gen_play(struct pmu_gen *gen, int retired)
{
	TCGv outcome = gen->kind == PMU_JUMP_INDIRECT ? gen->eip : tcg_constant_tl(gen->taken);

	if (gen->rep)
		tcg_gen_st_tl(gen->regs[R_ECX], tcg_env, TRACE(gen, left));
	gen_helper_sim_play(tcg_env, tcg_constant_i64(retired), outcome);
	gen->plays_part |= retired < gen->block->num_insns;
}

/* If @op reaches the guest's memory, describe that and return the address. */
static TCGTemp *find_access(TCGOp *op, struct sim_operand *operand)
{
	const TCGOpDef *def = &tcg_op_defs[op->opc];
	int address = def->nb_oargs + def->nb_iargs - 1;

	switch (op->opc) {
	case INDEX_op_qemu_ld_i32:
	case INDEX_op_qemu_ld_i64:
	case INDEX_op_qemu_ld_i128:
	case INDEX_op_qemu_st_i32:
	case INDEX_op_qemu_st_i64:
	case INDEX_op_qemu_st_i128:
		operand->last_byte = memop_size(get_memop(op->args[address + 1])) - 1;
		operand->access = def->nb_oargs ? SIM_LOAD : SIM_STORE;
		return arg_temp(op->args[address]);
	case INDEX_op_call:
		/* With a thread for each CPU, LOCK is a helper(env, address, ...). */
		if (!g_str_has_prefix(tcg_call_info(op)->name, "atomic_"))
			return NULL;
		*operand = (struct sim_operand){ .access = SIM_STORE };
		return arg_temp(op->args[TCGOP_CALLO(op) + 1]);
	default:
		return NULL;
	}
}

/* Go through the block's operations, and store each address before its use. */
static struct sim_outline *trace_accesses(struct pmu_gen *gen)
{
	const DisasContextBase *block = gen->block;
	struct sim_operand operands[SIM_MAX_ACCESSES];
	struct sim_step steps[TCG_MAX_INSNS + 1], step = {};
	struct sim_outline *outline;
	int insns = 0;
	TCGOp *op;

	QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
		TCGTemp *address;

		if (op->opc == INDEX_op_insn_start) {
			step.bytes = (tcg_get_insn_start_param(op, 0) - block->pc_first) &
				     ~TARGET_PAGE_MASK;
			steps[insns++] = step;
			if (gen->rep && insns == block->num_insns)
				break;
		}
		address = find_access(op, &operands[step.accesses]);
		if (!address)
			continue;
		tcg_ctx->emit_before_op = op;
		tcg_gen_st_i64(temp_tcgv_i64(address), tcg_env,
			       TRACE(gen, addresses[step.accesses]));
		step.stores += operands[step.accesses++].access == SIM_STORE;
	}
	step.bytes = block->pc_next - block->pc_first;
	steps[insns] = step;

	outline = g_malloc0(sizeof(*outline) + (insns + 1) * sizeof(*steps) +
			    step.accesses * sizeof(*operands));
	outline->insns = insns;
	memcpy(outline->steps, steps, (insns + 1) * sizeof(*steps));
	memcpy(sim_operands(outline), operands, step.accesses * sizeof(*operands));
	return outline;
}

/* Have the block's exits call the function for its shape, if it has one. */
static void take_short_way(struct sim_outline *outline)
{
	struct sim_step all = outline->steps[outline->insns];
	union sim_shape shape = {
		.last_byte = all.bytes - 1, .insns = outline->insns, .stores = all.stores,
	};
	TCGOp *op;

	if (all.bytes > SIM_LINE_BYTES || all.accesses > SIM_SHORT_ACCESSES)
		return;
	for (int i = 0; i < all.accesses; i++)
		shape.last_bytes |= (uint64_t)sim_operands(outline)[i].last_byte <<
				    (i * SIM_SIZE_BITS);

	/* A call's arguments are followed by its function. */
	QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
		if (op->opc != INDEX_op_call || tcg_call_func(op) != helper_sim_play)
			continue;
		op->args[1] = tcgv_i64_arg(tcg_constant_i64(shape.bits));
		op->args[TCGOP_CALLI(op)] =
			(uintptr_t)sim_short_player(all.accesses, outline->branch);
	}
}

/* The next block is mostly in the same page, and comparing is quicker than summing. */
static uint32_t page_crc(const uint8_t *page)
{
	static __thread uint8_t latest[TARGET_PAGE_SIZE];
	static __thread uint32_t crc;

	if (!crc || memcmp(latest, page, sizeof(latest))) {
		memcpy(latest, page, sizeof(latest));
		crc = crc32(0, latest, sizeof(latest));
	}
	return crc;
}

void sim_gen_block_end(struct pmu_gen *gen)
{
	struct sim_outline *outline = trace_accesses(gen);
	const uint8_t *code = gen->block->host_addr[0];

	if (gen->rep) {
		outline->string = strings[gen->kind];
		outline->element_bytes = memop_size(gen->rep_element);
		outline->address_bits = 8 * memop_size(gen->rep_address);
	} else if (gen->kind == PMU_JUMP_IF) {
		outline->branch = SIM_CONDITIONAL;
	} else if (gen->kind == PMU_JUMP_INDIRECT) {
		outline->branch = SIM_INDIRECT;
	}
	if (gen->sim->totals_path && code) {
		outline->page_offset = gen->block->pc_first & ~TARGET_PAGE_MASK;
		outline->page_crc = page_crc(code - outline->page_offset);
	}

	if (!gen->plays_part)
		take_short_way(outline);

	tcg_ctx->emit_before_op = QTAILQ_FIRST(&tcg_ctx->ops);
	tcg_gen_st_ptr(tcg_constant_ptr(sim_share_outline(outline)), tcg_env, TRACE(gen, block));
	tcg_gen_st_tl(gen->eip, tcg_env, TRACE(gen, address));
	tcg_gen_st_i32(tcg_constant_i32(0), tcg_env, TRACE(gen, played));
	tcg_ctx->emit_before_op = NULL;
}
