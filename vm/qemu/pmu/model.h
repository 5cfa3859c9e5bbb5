/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's registers, and what tells one model of it from another. */
#ifndef I386_PMU_MODEL_H
#define I386_PMU_MODEL_H

#include "events.h"
#include "pmu.h"

/* Where each kind of counter starts in X86PMU.counters */
#define PMU_FIXED		10
#define PMU_METRICS		(PMU_FIXED + 7)
#define PMU_METRIC_COUNT	4
#define PMU_MAX_COUNTERS	(PMU_METRICS + PMU_METRIC_COUNT)

/* Where they start in Intel's global registers */
#define GLOBAL_FIXED_SHIFT	32
#define GLOBAL_METRICS_SHIFT	48

/* The bits of an event select register on which Intel and AMD agree */
#define SELECT_EVENT		0xffffULL	/* with its unit mask */
#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_INTERRUPT	BIT_ULL(20)
#define SELECT_ENABLE		BIT_ULL(22)
#define SELECT_THRESHOLD	MAKE_64BIT_MASK(24, 8)

/* A row of an event table, which ends with PMU_NOTHING. */
struct pmu_code {
	enum pmu_event event;
	uint64_t code;		/* as it stands in the event select */
	uint16_t not_on;	/* counters that cannot count it */
};

struct pmu_counter {
	uint64_t value;
	uint64_t select;	/* general counters only */
	uint64_t reload_after;	/* CFG_B: the overflows that reload it, as bits of the status */
	uint64_t reload;	/* CFG_C: the low half is what it then gets */
	uint32_t fraction;	/* of a modelled event, not yet in @value */

	/* What the control registers ask for, as the vendor decodes them */
	enum pmu_event event;
	bool counts[PMU_LEVELS];
	bool interrupts;

	/* What follows from @event */
	const struct pmu_weight *weight;
	uint32_t scale;
};

struct X86PMU {
	const struct pmu_model *model;
	X86CPU *cpu;

	struct pmu_counter counters[PMU_MAX_COUNTERS];
	uint32_t counting;		/* a bit for each that has an event */
	uint64_t global_control;
	uint64_t global_status;
	uint64_t fixed_control;
	bool freezes_in_smm;
	bool aborts_transactions;

	uint64_t seen[PMU_LEVELS];	/* tally + block at the last update */
	uint32_t skid;			/* instructions from overflow to PMI */
	uint32_t skid_left;		/* 0 when no PMI is on its way */
	bool skid_is_nmi;		/* and stays one, whatever the APIC is told meanwhile */
	uint32_t msr_reads;
	uint32_t msr_writes;
	uint32_t rdpmcs;

	/* The clock is read only while a counter follows it. */
	bool follows_clock;
	int64_t clock;			/* at the last update */
	int clock_level;		/* that has run since; PMU_LEVELS if halted */

	struct sim sim;
};

/* @read, @write and @rdpmc refuse what raises #GP on silicon. */
struct pmu_vendor {
	void (*cpuid)(const struct pmu_model *model, uint32_t leaf, uint32_t subleaf,
		      target_ulong *regs);
	bool (*read)(struct X86PMU *pmu, uint32_t msr, uint64_t *value);
	bool (*write)(struct X86PMU *pmu, uint32_t msr, uint64_t value);
	void (*decode)(struct X86PMU *pmu);
	bool (*rdpmc)(struct X86PMU *pmu, uint32_t ecx, uint64_t *value);
	bool masks_lvt;		/* a PMI masks its own APIC entry */
	bool late_nmis;		/* an NMI is past the APIC as soon as its skid begins */
};

/* pmu_model.version on AMD */
enum { AMD_LEGACY, AMD_CORE, AMD_PERFMON_V2 };

struct pmu_model {
	const struct pmu_vendor *vendor;
	const struct pmu_code *codes[3];	/* tables, searched in this order */
	int version;
	int general;
	uint8_t fixed;		/* a bit for each fixed counter */
	int width;
	int slots;		/* in a cycle */
	bool fake;		/* MSRs read as zero and ignore writes */

	/* On Intel */
	bool metrics;		/* it has IA32_PERF_METRICS */
	bool tsx_erratum;	/* counter 3 works only while transactions are made to abort */
	uint32_t events;	/* architectural ones, as bits of CPUID */
	uint32_t core_type;	/* on a hybrid CPU, as CPUID gives it */
	const struct pmu_model *other_core;	/* on a hybrid CPU, the other kind */
};

extern const struct pmu_vendor pmu_intel;
extern const struct pmu_model pmu_intel_v1, pmu_intel_v2, pmu_intel_v4, pmu_intel_v5;
extern const struct pmu_model pmu_intel_hybrid, pmu_intel_v6, pmu_intel_fake, pmu_none;
extern const struct pmu_model pmu_intel_tsx;
extern const struct pmu_model pmu_amd_k7, pmu_amd_15h, pmu_amd_zen, pmu_amd_v2, pmu_amd_zen5;

static inline uint64_t pmu_value_mask(const struct X86PMU *pmu)
{
	return MAKE_64BIT_MASK(0, pmu->model->width);
}

static inline uint64_t pmu_general_bits(const struct X86PMU *pmu)
{
	return BIT_ULL(pmu->model->general) - 1;
}

/* The bits of the global control that enable something */
static inline uint64_t pmu_control_bits(const struct X86PMU *pmu)
{
	return pmu_general_bits(pmu) | (uint64_t)pmu->model->fixed << GLOBAL_FIXED_SHIFT |
	       (uint64_t)pmu->model->metrics << GLOBAL_METRICS_SHIFT;
}

/* From version 5, Intel's reference cycles are ticks of the TSC. */
static inline bool pmu_follows_tsc(const struct X86PMU *pmu)
{
	return pmu->model->version >= 5;
}

#define for_each_counting(i, pmu) \
	for (uint32_t rest = (pmu)->counting, i; rest && (i = ctz32(rest), true); rest &= rest - 1)

/* Write a register that faults on any bit outside @valid. */
static inline bool pmu_store(uint64_t *reg, uint64_t value, uint64_t valid)
{
	if (value & ~valid)
		return false;
	*reg = value;
	return true;
}

/* intel_cpuid.c */
void pmu_intel_cpuid(const struct pmu_model *model, uint32_t leaf, uint32_t subleaf,
		     target_ulong *regs);

/* count.c */
void pmu_decode_select(struct X86PMU *pmu, int index, uint64_t code, bool on);
void pmu_decode(struct X86PMU *pmu);
void pmu_update(struct X86PMU *pmu);
void pmu_interrupt(struct X86PMU *pmu);

/* overflow.c */
void pmu_reset(struct X86PMU *pmu);

/* state.c */
extern const VMStateDescription pmu_state;

#endif
