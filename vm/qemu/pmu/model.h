/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's registers, and what tells one model of it from another. */
#ifndef I386_PMU_MODEL_H
#define I386_PMU_MODEL_H

#include "pmu.h"

#define PMU_MAX_COUNTERS	7

/* The bits of an event select register on which Intel and AMD agree */
#define SELECT_EVENT		0xffffULL	/* with its unit mask */
#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_THRESHOLD	MAKE_64BIT_MASK(24, 8)

enum pmu_event {
	PMU_NOTHING,
	PMU_INSTRUCTIONS,
	PMU_BRANCHES,
	PMU_CONDITIONAL_BRANCHES,
	PMU_CYCLES,
	PMU_REF_CYCLES,
	PMU_BUS_CYCLES,
	PMU_CACHE_REFERENCES,
	PMU_CACHE_MISSES,
	PMU_BRANCH_MISSES,
};

/* A row of a model's event table, which ends with PMU_NOTHING. */
struct pmu_code {
	enum pmu_event event;
	uint64_t code;		/* as it stands in the event select */
	uint8_t not_on;		/* counters that cannot count it */
};

struct pmu_counter {
	uint64_t value;
	uint64_t select;	/* general counters only */
	uint32_t fraction;	/* of a modelled event, not yet in @value */

	/* What the control registers ask for, as the vendor decodes them */
	enum pmu_event event;
	bool counts[PMU_LEVELS];
	bool interrupts;
};

struct X86PMU {
	const struct pmu_model *model;
	X86CPU *cpu;

	/* General counters come first, then the fixed ones. */
	struct pmu_counter counters[PMU_MAX_COUNTERS];
	uint64_t global_control;
	uint64_t global_status;
	uint64_t fixed_control;

	uint64_t seen[PMU_LEVELS];	/* tally + block at the last update */
	uint32_t skid;			/* instructions from overflow to PMI */
	uint32_t skid_left;		/* 0 when no PMI is on its way */
	uint32_t msr_reads;
	uint32_t msr_writes;
	uint32_t rdpmcs;
};

/* @read, @write and @counter_of refuse what raises #GP on silicon. */
struct pmu_vendor {
	void (*cpuid)(const struct pmu_model *model, uint32_t leaf,
		      target_ulong *regs);
	void (*reset)(struct X86PMU *pmu);
	bool (*read)(struct X86PMU *pmu, uint32_t msr, uint64_t *value);
	bool (*write)(struct X86PMU *pmu, uint32_t msr, uint64_t value);
	void (*decode)(struct X86PMU *pmu);
	struct pmu_counter *(*counter_of)(struct X86PMU *pmu, uint32_t ecx);
	bool masks_lvt;		/* a PMI masks its own APIC entry */
};

/* pmu_model.version on AMD */
enum { AMD_LEGACY, AMD_CORE, AMD_PERFMON_V2 };

struct pmu_model {
	const struct pmu_vendor *vendor;
	const struct pmu_code *codes;
	int version;
	int general;
	int fixed;
	int width;
	bool fake;		/* MSRs read as zero and ignore writes */
};

extern const struct pmu_model pmu_intel_v1, pmu_intel_v2, pmu_intel_v4;
extern const struct pmu_model pmu_intel_fake, pmu_none;
extern const struct pmu_model pmu_amd_k7, pmu_amd_15h, pmu_amd_zen, pmu_amd_v2;

static inline uint64_t pmu_value_mask(const struct X86PMU *pmu)
{
	return MAKE_64BIT_MASK(0, pmu->model->width);
}

static inline uint64_t pmu_general_bits(const struct X86PMU *pmu)
{
	return BIT_ULL(pmu->model->general) - 1;
}

/* Write a register that faults on any bit outside @valid. */
static inline bool pmu_store(uint64_t *reg, uint64_t value, uint64_t valid)
{
	if (value & ~valid)
		return false;
	*reg = value;
	return true;
}

/* count.c */
void pmu_decode_select(struct X86PMU *pmu, int index, uint64_t code, bool on);
void pmu_update(struct X86PMU *pmu);
void pmu_reset(void *opaque);

#endif
