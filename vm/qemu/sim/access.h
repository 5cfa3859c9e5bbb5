/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a translated block's operations reach the guest's memory. */
#ifndef I386_SIM_ACCESS_H
#define I386_SIM_ACCESS_H

#include "tcg/tcg-op.h"

struct sim_access {
	TCGv_i64 address;
	MemOpIdx how;
	bool is_store;
};

static inline bool sim_find_access(const TCGOp *op, struct sim_access *access)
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
		access->address = temp_tcgv_i64(arg_temp(op->args[address]));
		access->how = op->args[address + 1];
		access->is_store = !def->nb_oargs;
		return true;
	default:
		return false;
	}
}

#endif
