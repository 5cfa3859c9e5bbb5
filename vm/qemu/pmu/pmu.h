/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An x86 performance-monitoring unit for TCG: what the rest of QEMU calls.
 *
 * Translated code knows nothing of counters. For each privilege level it keeps
 * two words of CPUX86State, whose sum is all that has retired at that level:
 *
 *   pmu_block	what the latest block has retired so far. It is stored wherever
 *		the block can be left, like EIP. As it is never added to, a fault
 *		or a restart cannot count an instruction twice.
 *   pmu_tally	what earlier blocks retired. Each block starts by moving
 *		pmu_block into it.
 *
 * Both pack three fields, so that one addition counts instructions, branches
 * and conditional branches. The tally is biased to reach zero before any
 * counter can overflow. A block that would take it there first asks
 * helper_pmu_admit(), which cuts the block short at the overflowing instruction
 * and has it end in helper_pmu_poll(), which raises the interrupt.
 *
 * A PMU is touched only by its own CPU's thread, or with all CPUs stopped.
 */
#ifndef I386_PMU_H
#define I386_PMU_H

#include "cpu.h"

#define PMU_FIELD_BITS		21
#define PMU_CONDITIONAL		BIT_ULL(0)
#define PMU_BRANCH		BIT_ULL(PMU_FIELD_BITS)
#define PMU_INSN		(PMU_BRANCH << PMU_FIELD_BITS)

/* Index of pmu_tally and pmu_block. Counters take rings 1 to 3 for user mode. */
enum { PMU_KERNEL, PMU_USER, PMU_LEVELS };

static inline int pmu_level(uint32_t hflags)
{
	return hflags & HF_CPL_MASK ? PMU_USER : PMU_KERNEL;
}

/* insns.c. The MSR functions return false for an MSR that is not the PMU's. */
void pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf);
bool pmu_rdmsr(CPUX86State *env, uintptr_t retaddr);
bool pmu_wrmsr(CPUX86State *env, uint64_t value, uintptr_t retaddr);
void pmu_rdpmc(CPUX86State *env, uintptr_t retaddr);

/* overflow.c */
void pmu_unwind(CPUX86State *env, uint32_t hflags, uint64_t retired);
void pmu_take_exception(CPUX86State *env);
void pmu_retire_int(CPUX86State *env, int level);
void pmu_halt(CPUX86State *env);
void pmu_switch_smm(CPUX86State *env, bool enter);
void pmu_switch_svm(CPUX86State *env);

#endif
