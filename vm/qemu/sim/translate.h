/* SPDX-License-Identifier: GPL-2.0 */
/* What the PMU's part of the translator calls, for a CPU that is simulated. */
#ifndef I386_SIM_TRANSLATE_H
#define I386_SIM_TRANSLATE_H

#include "exec/translation-block.h"
#include "pmu/translate.h"
#include "timing/block.h"

struct timing_insn *sim_describe_insn(struct pmu_gen *gen);
void sim_gen_prefetch(struct pmu_gen *gen, TCGv_i64 address);
void sim_gen_rep(struct pmu_gen *gen, MemOp element, MemOp address);
void sim_gen_play(struct pmu_gen *gen, int retired);
void sim_gen_change_of_mode(struct pmu_gen *gen);
void sim_gen_block_end(struct pmu_gen *gen);

#endif
