// SPDX-License-Identifier: GPL-2.0
/* Intel's architectural performance monitoring, after the SDM, volume 3B. */
#include "qemu/osdep.h"
#include "model.h"

#define LEAF_FEATURES		1
#define LEAF_PERFMON		0xa
#define ARCHITECTURAL_EVENTS	7

#define PMC0			0xc1
#define PERFEVTSEL0		0x186
#define FIXED_CTR0		0x309
#define PERF_CAPABILITIES	0x345
#define FIXED_CTR_CTRL		0x38d
#define GLOBAL_STATUS		0x38e
#define GLOBAL_CTRL		0x38f
#define GLOBAL_STATUS_RESET	0x390
#define GLOBAL_STATUS_SET	0x391
#define GLOBAL_INUSE		0x392
#define PEBS_ENABLE		0x3f1
#define A_PMC0			0x4c1

#define CAP_FULL_WIDTH		BIT_ULL(13)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define RDPMC_FIXED		BIT(30)

/* Each fixed counter's field of FIXED_CTR_CTRL */
#define FIXED_FIELD_BITS	4
#define FIXED_KERNEL		BIT(0)
#define FIXED_USER		BIT(1)
#define FIXED_ANY_THREAD	BIT(2)
#define FIXED_INTERRUPT		BIT(3)

/* The global registers */
#define GLOBAL_FIXED_SHIFT	32
#define STATUS_FROZEN		MAKE_64BIT_MASK(58, 2)
#define STATUS_UNCORE		BIT_ULL(61)
#define STATUS_BUFFER		BIT_ULL(62)
#define STATUS_CHANGED		BIT_ULL(63)
#define INUSE_INTERRUPT		BIT_ULL(63)

static const enum pmu_event fixed_events[] = {
	PMU_INSTRUCTIONS, PMU_CYCLES, PMU_REF_CYCLES
};

static void intel_cpuid(const struct pmu_model *model, uint32_t leaf,
			target_ulong *regs)
{
	if (leaf == LEAF_FEATURES && model->version >= 2)
		regs[R_ECX] |= CPUID_EXT_PDCM;

	if (leaf == LEAF_PERFMON && model->version) {
		regs[R_EAX] = model->version | model->general << 8 |
			      model->width << 16 | ARCHITECTURAL_EVENTS << 24;
		regs[R_EBX] = 0;
		regs[R_ECX] = 0;
		regs[R_EDX] = model->fixed ? model->fixed | model->width << 5 : 0;
	}
}

/* So that software which knows only version 1 finds its counters working. */
static void intel_reset(struct X86PMU *pmu)
{
	pmu->global_control = pmu_general_bits(pmu);
}

static struct pmu_counter *general(struct X86PMU *pmu, uint32_t index)
{
	return index < pmu->model->general ? &pmu->counters[index] : NULL;
}

static struct pmu_counter *fixed(struct X86PMU *pmu, uint32_t index)
{
	if (index >= pmu->model->fixed)
		return NULL;
	return &pmu->counters[pmu->model->general + index];
}

static struct pmu_counter *intel_counter_of(struct X86PMU *pmu, uint32_t ecx)
{
	return ecx & RDPMC_FIXED ? fixed(pmu, ecx & ~RDPMC_FIXED) : general(pmu, ecx);
}

static bool has_aliases(const struct X86PMU *pmu)
{
	return pmu->model->version >= 4;
}

/* The counter behind an MSR that takes all of its bits in one write */
static struct pmu_counter *full_width(struct X86PMU *pmu, uint32_t msr)
{
	if (has_aliases(pmu) && msr >= A_PMC0)
		return general(pmu, msr - A_PMC0);
	return fixed(pmu, msr - FIXED_CTR0);
}

static unsigned int fixed_field(const struct X86PMU *pmu, int index)
{
	return extract64(pmu->fixed_control, index * FIXED_FIELD_BITS,
			 FIXED_FIELD_BITS);
}

static uint64_t valid_select(const struct X86PMU *pmu)
{
	return pmu->model->version >= 3 ? UINT32_MAX : UINT32_MAX & ~SELECT_ANY_THREAD;
}

static uint64_t valid_fixed_control(const struct X86PMU *pmu)
{
	uint64_t field = FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT;
	uint64_t valid = 0;

	if (pmu->model->version >= 3)
		field |= FIXED_ANY_THREAD;
	for (int i = 0; i < pmu->model->fixed; i++)
		valid |= field << (i * FIXED_FIELD_BITS);
	return valid;
}

static uint64_t counter_bits(const struct X86PMU *pmu)
{
	return pmu_general_bits(pmu) |
	       MAKE_64BIT_MASK(GLOBAL_FIXED_SHIFT, pmu->model->fixed);
}

static uint64_t status_bits(const struct X86PMU *pmu)
{
	uint64_t bits = counter_bits(pmu) | STATUS_BUFFER | STATUS_CHANGED;

	return pmu->model->version >= 4 ? bits | STATUS_UNCORE | STATUS_FROZEN : bits;
}

static uint64_t in_use(struct X86PMU *pmu)
{
	uint64_t bits = 0;

	for (int i = 0; i < pmu->model->general; i++) {
		if (pmu->counters[i].select & 0xff)
			bits |= BIT_ULL(i);
		if (pmu->counters[i].select & SELECT_INTERRUPT)
			bits |= INUSE_INTERRUPT;
	}
	for (int i = 0; i < pmu->model->fixed; i++) {
		if (fixed_field(pmu, i) & (FIXED_KERNEL | FIXED_USER))
			bits |= BIT_ULL(GLOBAL_FIXED_SHIFT + i);
		if (fixed_field(pmu, i) & FIXED_INTERRUPT)
			bits |= INUSE_INTERRUPT;
	}
	return bits;
}

static bool read_global(struct X86PMU *pmu, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case PERF_CAPABILITIES:
		*value = has_aliases(pmu) ? CAP_FULL_WIDTH : 0;
		return true;
	case FIXED_CTR_CTRL:
		*value = pmu->fixed_control;
		return true;
	case GLOBAL_STATUS:
		*value = pmu->global_status;
		return true;
	case GLOBAL_CTRL:
		*value = pmu->global_control;
		return true;
	case GLOBAL_STATUS_RESET:
	case PEBS_ENABLE:
		*value = 0;
		return true;
	case GLOBAL_STATUS_SET:
		*value = 0;
		return pmu->model->version >= 4;
	case GLOBAL_INUSE:
		*value = in_use(pmu);
		return pmu->model->version >= 4;
	default:
		return false;
	}
}

static bool write_global(struct X86PMU *pmu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case FIXED_CTR_CTRL:
		return pmu_store(&pmu->fixed_control, value, valid_fixed_control(pmu));
	case GLOBAL_CTRL:
		return pmu_store(&pmu->global_control, value, counter_bits(pmu));
	case GLOBAL_STATUS_RESET:
		if (value & ~status_bits(pmu))
			return false;
		pmu->global_status &= ~value;
		return true;
	case GLOBAL_STATUS_SET:
		return pmu->model->version >= 4 && !(value & STATUS_CHANGED) &&
		       pmu_store(&pmu->global_status, pmu->global_status | value,
				 status_bits(pmu));
	case PEBS_ENABLE:
		/* These processors have the register, but we offer no PEBS. */
		return !value;
	default:
		return false;
	}
}

static bool intel_read(struct X86PMU *pmu, uint32_t msr, uint64_t *value)
{
	struct pmu_counter *counter = general(pmu, msr - PERFEVTSEL0);

	if (counter) {
		*value = counter->select;
		return true;
	}
	counter = general(pmu, msr - PMC0) ?: full_width(pmu, msr);
	if (counter) {
		*value = counter->value;
		return true;
	}
	return pmu->model->version >= 2 && read_global(pmu, msr, value);
}

static bool intel_write(struct X86PMU *pmu, uint32_t msr, uint64_t value)
{
	struct pmu_counter *counter = general(pmu, msr - PERFEVTSEL0);

	if (counter)
		return pmu_store(&counter->select, value, valid_select(pmu));

	/* IA32_PMCx ignores EDX, and fills its upper bits from bit 31. */
	counter = general(pmu, msr - PMC0);
	if (counter) {
		counter->value = (int32_t)value & pmu_value_mask(pmu);
		return true;
	}
	counter = full_width(pmu, msr);
	if (counter)
		return pmu_store(&counter->value, value, pmu_value_mask(pmu));

	return pmu->model->version >= 2 && write_global(pmu, msr, value);
}

static void intel_decode(struct X86PMU *pmu)
{
	for (int i = 0; i < pmu->model->general; i++)
		pmu_decode_select(pmu, i, pmu->counters[i].select & SELECT_EVENT,
				  pmu->global_control & BIT_ULL(i));

	for (int i = 0; i < pmu->model->fixed; i++) {
		bool on = pmu->global_control & BIT_ULL(GLOBAL_FIXED_SHIFT + i);
		struct pmu_counter *counter = fixed(pmu, i);
		unsigned int field = fixed_field(pmu, i);

		counter->event = on ? fixed_events[i] : PMU_NOTHING;
		counter->counts[PMU_KERNEL] = field & FIXED_KERNEL;
		counter->counts[PMU_USER] = field & FIXED_USER;
		counter->interrupts = field & FIXED_INTERRUPT;
	}
}

static const struct pmu_vendor intel = {
	.cpuid		= intel_cpuid,
	.reset		= intel_reset,
	.read		= intel_read,
	.write		= intel_write,
	.decode		= intel_decode,
	.counter_of	= intel_counter_of,
	.masks_lvt	= true,
};

/* Skylake's own event stands first, so that older models can leave it out. */
static const struct pmu_code skylake_codes[] = {
	{ PMU_CONDITIONAL_BRANCHES,	0x01c4 },
	{ PMU_CYCLES,			0x003c },
	{ PMU_INSTRUCTIONS,		0x00c0 },
	{ PMU_BUS_CYCLES,		0x013c },
	{ PMU_CACHE_REFERENCES,		0x4f2e },
	{ PMU_CACHE_MISSES,		0x412e },
	{ PMU_BRANCHES,			0x00c4 },
	{ PMU_BRANCH_MISSES,		0x00c5 },
	{}
};

#define ARCHITECTURAL_CODES	(&skylake_codes[1])

const struct pmu_model pmu_intel_v1 = {
	.vendor = &intel, .codes = ARCHITECTURAL_CODES,
	.version = 1, .general = 2, .width = 40,
};

const struct pmu_model pmu_intel_v2 = {
	.vendor = &intel, .codes = ARCHITECTURAL_CODES,
	.version = 2, .general = 2, .fixed = 3, .width = 40,
};

const struct pmu_model pmu_intel_v4 = {
	.vendor = &intel, .codes = skylake_codes,
	.version = 4, .general = 4, .fixed = 3, .width = 48,
};

const struct pmu_model pmu_intel_fake = {
	.vendor = &intel, .fake = true,
	.version = 4, .general = 4, .fixed = 3, .width = 48,
};

const struct pmu_model pmu_none = { .vendor = &intel };
