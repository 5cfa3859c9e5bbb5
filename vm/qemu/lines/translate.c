// SPDX-License-Identifier: GPL-2.0
/* The calls to the meter, as they are put into each block while it is on. */
#include "qemu/osdep.h"
#include "lines.h"
#include "sim/access.h"

#define HELPER_H "lines/helpers.h.inc"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"

static void gen_insn(uint64_t address, unsigned int traits)
{
	gen_helper_lines_insn(tcg_env, tcg_constant_i64(address), tcg_constant_i32(traits));
}

/* The instruction lies in [@start, @end). Most lie in the line where the one before ended. */
void lines_gen_insn(bool is_first, uint64_t start, uint64_t end, unsigned int traits)
{
	if (!lines_are_metered)
		return;
	if (start / LINES_BYTES != (end - 1) / LINES_BYTES)
		gen_insn(end - 1, 0);
	if (is_first || traits || start % LINES_BYTES == 0)
		gen_insn(start, traits);
}

/* For a block that is otherwise complete */
void lines_gen_accesses(void)
{
	struct sim_access access;
	TCGOp *op;

	if (!lines_are_metered)
		return;
	QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
		if (!sim_find_access(op, &access))
			continue;
		tcg_ctx->emit_before_op = op;
		gen_helper_lines_access(tcg_env, access.address, tcg_constant_i32(access.how),
					tcg_constant_i32(access.is_store));
	}
	tcg_ctx->emit_before_op = NULL;
}
