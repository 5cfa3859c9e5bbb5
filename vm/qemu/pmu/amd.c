// SPDX-License-Identifier: GPL-2.0
/* AMD's core performance counters, after the APM, volume 2, and the BKDGs. */
#include "qemu/osdep.h"
#include "model.h"

#define LEAF_FEATURES		0x80000001
#define LEAF_PERFMON		0x80000022
#define PERFMON_V2		BIT(0)

#define GLOBAL_STATUS		0xc0000300
#define GLOBAL_CTL		0xc0000301
#define GLOBAL_STATUS_CLR	0xc0000302
#define GLOBAL_STATUS_SET	0xc0000303
#define LEGACY_CTL0		0xc0010000
#define LEGACY_CTR0		0xc0010004
#define LEGACY_COUNTERS		4
#define CORE_CTL0		0xc0010200	/* CTL and CTR take turns */

#define SELECT_RESERVED		BIT_ULL(21)
#define SELECT_EVENT_HIGH	MAKE_64BIT_MASK(32, 4)
#define SELECT_GUEST		BIT_ULL(40)
#define SELECT_HOST		BIT_ULL(41)
#define SELECT_HOST_GUEST	(SELECT_HOST | SELECT_GUEST)

static void amd_cpuid(const struct pmu_model *model, uint32_t leaf, uint32_t subleaf,
		      target_ulong *regs)
{
	if (leaf == LEAF_FEATURES && model->version >= AMD_CORE)
		regs[R_ECX] |= CPUID_EXT3_PERFCORE;

	if (leaf == LEAF_PERFMON && model->version >= AMD_PERFMON_V2) {
		regs[R_EAX] = PERFMON_V2;
		regs[R_EBX] = model->general;
	}
}

static struct pmu_counter *general(struct X86PMU *pmu, uint32_t index)
{
	return index < pmu->model->general ? &pmu->counters[index] : NULL;
}

static bool amd_rdpmc(struct X86PMU *pmu, uint32_t ecx, uint64_t *value)
{
	struct pmu_counter *counter = general(pmu, ecx);

	if (counter)
		*value = counter->value;
	return counter;
}

/* The legacy MSRs stay as other names for the first four core counters. */
static struct pmu_counter *find_counter(struct X86PMU *pmu, uint32_t msr,
					bool *is_select)
{
	if (msr - LEGACY_CTL0 < 2 * LEGACY_COUNTERS) {
		*is_select = msr < LEGACY_CTR0;
		return &pmu->counters[msr % LEGACY_COUNTERS];
	}
	if (pmu->model->version < AMD_CORE)
		return NULL;
	*is_select = msr % 2 == 0;
	return general(pmu, (msr - CORE_CTL0) / 2);
}

static uint64_t valid_select(const struct X86PMU *pmu)
{
	uint64_t valid = UINT32_MAX & ~SELECT_RESERVED;

	if (pmu->model->version >= AMD_CORE)
		valid |= SELECT_EVENT_HIGH | SELECT_HOST_GUEST;
	return valid;
}

static bool read_global(struct X86PMU *pmu, uint32_t msr, uint64_t *value)
{
	switch (msr) {
	case GLOBAL_STATUS:
		*value = pmu->global_status;
		return true;
	case GLOBAL_CTL:
		*value = pmu->global_control;
		return true;
	case GLOBAL_STATUS_CLR:
	case GLOBAL_STATUS_SET:
		*value = 0;
		return true;
	default:
		return false;
	}
}

static bool write_global(struct X86PMU *pmu, uint32_t msr, uint64_t value)
{
	switch (msr) {
	case GLOBAL_CTL:
		return pmu_store(&pmu->global_control, value, pmu_general_bits(pmu));
	case GLOBAL_STATUS_CLR:
		/* Linux also clears the bit of the LBR, which we lack. */
		pmu->global_status &= ~value;
		return true;
	case GLOBAL_STATUS_SET:
		pmu->global_status |= value & pmu_general_bits(pmu);
		return true;
	default:
		return false;
	}
}

static bool amd_read(struct X86PMU *pmu, uint32_t msr, uint64_t *value)
{
	struct pmu_counter *counter;
	bool is_select;

	counter = find_counter(pmu, msr, &is_select);
	if (!counter)
		return pmu->model->version >= AMD_PERFMON_V2 &&
		       read_global(pmu, msr, value);
	*value = is_select ? counter->select : counter->value;
	return true;
}

static bool amd_write(struct X86PMU *pmu, uint32_t msr, uint64_t value)
{
	struct pmu_counter *counter;
	bool is_select;

	counter = find_counter(pmu, msr, &is_select);
	if (!counter)
		return pmu->model->version >= AMD_PERFMON_V2 &&
		       write_global(pmu, msr, value);
	if (is_select)
		return pmu_store(&counter->select, value, valid_select(pmu));
	counter->value = value & pmu_value_mask(pmu);
	return true;
}

/* With SVM off, the CPU is neither a host nor a guest. */
static bool counts_here(const CPUX86State *env, uint64_t select)
{
	if (!(select & SELECT_HOST_GUEST))
		return true;
	return env->efer & MSR_EFER_SVME &&
	       select & (env->hflags & HF_GUEST_MASK ? SELECT_GUEST : SELECT_HOST);
}

static void amd_decode(struct X86PMU *pmu)
{
	for (int i = 0; i < pmu->model->general; i++) {
		uint64_t select = pmu->counters[i].select;
		bool on = pmu->model->version < AMD_PERFMON_V2 ||
			  pmu->global_control & BIT_ULL(i);

		pmu_decode_select(pmu, i, select & (SELECT_EVENT | SELECT_EVENT_HIGH),
				  on && counts_here(&pmu->cpu->env, select));
	}
}

static const struct pmu_vendor amd = {
	.cpuid		= amd_cpuid,
	.read		= amd_read,
	.write		= amd_write,
	.decode		= amd_decode,
	.rdpmc		= amd_rdpmc,
	.late_nmis	= true,
};

static const struct pmu_code k7_codes[] = {
	{ PMU_CYCLES,			0x0076 },
	{ PMU_INSTRUCTIONS,		0x00c0 },
	{ PMU_CACHE_REFERENCES,		0x077d },
	{ PMU_CACHE_MISSES,		0x077e },
	{ PMU_BRANCHES,			0x00c2 },
	{ PMU_BRANCH_MISSES,		0x00c3 },
	{ PMU_DATA_ACCESSES,		0x0040 },
	{ PMU_L1_DATA_MISSES,		0x0141 },
	{ PMU_FETCHES,			0x0080 },
	{ PMU_L1_FETCH_MISSES,		0x0081 },
	{ PMU_LL_LOADS,			0x037d },
	{ PMU_LL_LOAD_MISSES,		0x037e },
	{ PMU_LL_STORES,		0x017f },
	{ PMU_TLB_DATA_MISSES,		0x0746 },
	{ PMU_TLB_FETCH_MISSES,		0x0385 },
	{ PMU_FRONT_END_STALLS,		0x00d0 },
	{ PMU_BACK_END_STALLS,		0x00d1 },
	{}
};

/* Family 15h has the K7's codes, but wires some to counters 0 to 2 alone. */
#define COUNTERS_3_TO_5		0x38

static const struct pmu_code family_15h_codes[] = {
	{ PMU_CYCLES,			0x0076, COUNTERS_3_TO_5 },
	{ PMU_CACHE_REFERENCES,		0x077d, COUNTERS_3_TO_5 },
	{ PMU_CACHE_MISSES,		0x077e, COUNTERS_3_TO_5 },
	{ PMU_FETCHES,			0x0080, COUNTERS_3_TO_5 },
	{ PMU_L1_FETCH_MISSES,		0x0081, COUNTERS_3_TO_5 },
	{ PMU_LL_LOADS,			0x037d, COUNTERS_3_TO_5 },
	{ PMU_LL_LOAD_MISSES,		0x037e, COUNTERS_3_TO_5 },
	{ PMU_LL_STORES,		0x017f, COUNTERS_3_TO_5 },
	{ PMU_TLB_FETCH_MISSES,		0x0385, COUNTERS_3_TO_5 },
	{ PMU_FRONT_END_STALLS,		0x00d0, COUNTERS_3_TO_5 },
	{ PMU_BACK_END_STALLS,		0x00d1, COUNTERS_3_TO_5 },
	{}
};

static const struct pmu_code zen_codes[] = {
	{ PMU_CYCLES,			0x0076 },
	{ PMU_INSTRUCTIONS,		0x00c0 },
	{ PMU_CACHE_REFERENCES,		0xff60 },
	{ PMU_CACHE_MISSES,		0x0964 },
	{ PMU_BRANCHES,			0x00c2 },
	{ PMU_BRANCH_MISSES,		0x00c3 },
	{ PMU_CONDITIONAL_BRANCHES,	0x00d1 },
	{ PMU_DATA_ACCESSES,		0x0040 },
	{ PMU_L1_DATA_MISSES,		0xc860 },
	{ PMU_FETCHES,			0x0080 },
	{ PMU_L1_FETCH_MISSES,		0x0081 },
	{ PMU_L1_DATA_MISSES,		0xff45 },	/* looks into the large TLB */
	{ PMU_TLB_DATA_MISSES,		0xf045 },
	{ PMU_L1_FETCH_MISSES,		0x0084 },	/* the same for code */
	{ PMU_TLB_FETCH_MISSES,		0xff85 },
	{ PMU_FRONT_END_STALLS,		0x00a9 },
	{}
};

static const struct pmu_code zen4_codes[] = {
	{ PMU_REF_CYCLES,		0x100000120 },
	{ PMU_ISSUED_SLOTS,		0x07aa },
	{ PMU_RETIRING_SLOTS,		0x00c1 },
	{ PMU_FRONT_END_SLOTS,		0x1000001a0 },
	{ PMU_BACK_END_SLOTS,		0x100001ea0 },
	{}
};

const struct pmu_model pmu_amd_k7 = {
	.vendor = &amd, .codes = { k7_codes },
	.version = AMD_LEGACY, .general = LEGACY_COUNTERS, .width = 48,
};

const struct pmu_model pmu_amd_15h = {
	.vendor = &amd, .codes = { family_15h_codes, k7_codes },
	.version = AMD_CORE, .general = 6, .width = 48,
};

const struct pmu_model pmu_amd_zen = {
	.vendor = &amd, .codes = { zen_codes },
	.version = AMD_CORE, .general = 6, .width = 48,
};

const struct pmu_model pmu_amd_v2 = {
	.vendor = &amd, .codes = { zen_codes, zen4_codes },
	.version = AMD_PERFMON_V2, .general = 6, .width = 48, .slots = 6,
};

const struct pmu_model pmu_amd_zen5 = {
	.vendor = &amd, .codes = { zen_codes, zen4_codes },
	.version = AMD_PERFMON_V2, .general = 6, .width = 48, .slots = 8,
};
