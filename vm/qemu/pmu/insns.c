// SPDX-License-Identifier: GPL-2.0
/* The instructions that reach the PMU: CPUID, RDMSR, WRMSR and RDPMC. */
#include "qemu/osdep.h"
#include "hw/boards.h"
#include "lines/lines.h"
#include "model.h"
#include "snapshot/snapshot.h"
#include "tcg/helper-tcg.h"

/* Tells programs that the PMU is emulated, and how often its MSRs were used. */
#define LEAF_EMULATOR		0x40000f00

#define LEAF_FEATURES		1
#define LEAF_CACHES		4
#define LEAF_AMD_FEATURES	0x80000001
#define LEAF_POWER		0x80000007

#define DEBUGCTL		0x1d9
#define FREEZE_WHILE_SMM	BIT_ULL(14)

/*
 * Where either vendor puts core PMU registers. QEMU lets an unknown MSR read as
 * zero; in these ranges, one that the model lacks raises #GP.
 */
static bool is_pmu_msr(uint32_t msr)
{
	switch (msr) {
	case 0xc1 ... 0xcb:		/* IA32_PMCx */
	case 0x10f:			/* TSX_FORCE_ABORT */
	case 0x186 ... 0x190:		/* IA32_PERFEVTSELx */
	case 0x309 ... 0x310:		/* IA32_FIXED_CTRx */
	case 0x329:			/* IA32_PERF_METRICS */
	case 0x345:			/* IA32_PERF_CAPABILITIES */
	case 0x38d ... 0x392:		/* fixed and global control */
	case 0x3f1:			/* IA32_PEBS_ENABLE */
	case 0x4c1 ... 0x4cb:		/* IA32_A_PMCx */
	case 0x1900 ... 0x19ff:		/* version 6 */
	case 0xc0000300 ... 0xc0000303:	/* PerfMonV2 */
	case 0xc0010000 ... 0xc0010007:	/* legacy AMD */
	case 0xc0010200 ... 0xc001020f:	/* PerfCtrCore */
		return true;
	default:
		return false;
	}
}

/* QEMU ignores IA32_DEBUGCTL, of which one bit is the PMU's. */
static bool is_debugctl(const struct X86PMU *pmu, uint32_t msr)
{
	return pmu && msr == DEBUGCTL && pmu->model->vendor == &pmu_intel &&
	       pmu->model->version >= 2 && !pmu->model->fake;
}

static void set_edx_eax(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

/*
 * A model's CPUID must never change, as users' baselines depend on it. QEMU
 * would round Intel's count of cores up to a power of two, and would hide
 * SYSCALL outside long mode.
 */
static void keep_intel_answers(CPUX86State *env, uint32_t leaf)
{
	const CpuTopology *smp = &current_machine->smp;
	target_ulong *regs = env->regs;

	if (leaf == LEAF_FEATURES && smp->cores > 1)
		regs[R_EBX] = deposit32(regs[R_EBX], 16, 8, smp->cores * smp->threads);
	else if (leaf == LEAF_CACHES && regs[R_EAX])
		regs[R_EAX] = deposit32(regs[R_EAX], 26, 6, smp->cores - 1);
	else if (leaf == LEAF_AMD_FEATURES)
		regs[R_EDX] |= CPUID_EXT2_SYSCALL;
}

/* Amend the answer that QEMU has left in the registers. */
void pmu_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf)
{
	struct X86PMU *pmu = env->pmu;

	if (!pmu)
		return;
	if (IS_INTEL_CPU(env))
		keep_intel_answers(env, leaf);

	switch (leaf) {
	case LEAF_EMULATOR:
		env->regs[R_EAX] = pmu->msr_writes;
		env->regs[R_EBX] = pmu->msr_reads;
		env->regs[R_ECX] = pmu->rdpmcs;
		env->regs[R_EDX] = SIM_SIGNATURE;
		break;
	case SIM_LEAF:
		env->regs[R_EAX] = -sim_request(env, subleaf);
		env->regs[R_EDX] = SIM_SIGNATURE;
		break;
	case SNAPSHOT_LEAF:
		snapshot_reach(subleaf);
		break;
	case LINES_LEAF:
		lines_request(env, subleaf);
		break;
	case LEAF_POWER:
		/* True under TCG, and it keeps Linux off the slow HPET. */
		env->regs[R_EDX] |= CPUID_APM_INVTSC;
		break;
	default:
		pmu->model->vendor->cpuid(pmu->model, leaf, subleaf, env->regs);
	}
}

bool pmu_rdmsr(CPUX86State *env, uintptr_t retaddr)
{
	uint32_t msr = env->regs[R_ECX];
	struct X86PMU *pmu = env->pmu;
	uint64_t value = 0;

	if (is_debugctl(pmu, msr)) {
		set_edx_eax(env, pmu->freezes_in_smm ? FREEZE_WHILE_SMM : 0);
		return true;
	}
	if (!pmu || !is_pmu_msr(msr))
		return false;

	pmu->msr_reads++;
	pmu_update(pmu);
	if (!pmu->model->fake && !pmu->model->vendor->read(pmu, msr, &value))
		raise_exception_ra(env, EXCP0D_GPF, retaddr);
	set_edx_eax(env, value);
	return true;
}

/* The WRMSR itself retires under the new settings, and its block then polls. */
bool pmu_wrmsr(CPUX86State *env, uint64_t value, uintptr_t retaddr)
{
	uint32_t msr = env->regs[R_ECX];
	struct X86PMU *pmu = env->pmu;

	if (is_debugctl(pmu, msr))
		pmu->freezes_in_smm = value & FREEZE_WHILE_SMM;
	if (!pmu || !is_pmu_msr(msr))
		return false;

	pmu->msr_writes++;
	if (pmu->model->fake)
		return true;

	pmu_update(pmu);
	if (!pmu->model->vendor->write(pmu, msr, value))
		raise_exception_ra(env, EXCP0D_GPF, retaddr);
	pmu_decode(pmu);
	return true;
}

/* The value takes in every instruction before the RDPMC, but not that one. */
void pmu_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	struct X86PMU *pmu = env->pmu;
	uint64_t value;

	if (pmu)
		pmu_update(pmu);
	if (!pmu || !pmu->model->vendor->rdpmc(pmu, env->regs[R_ECX], &value))
		raise_exception_ra(env, EXCP0D_GPF, retaddr);
	pmu->rdpmcs++;
	set_edx_eax(env, value);
}
