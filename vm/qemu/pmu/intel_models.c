// SPDX-License-Identifier: GPL-2.0
/* Intel's processors: their counters, and their codes after Intel's event lists. */
#include "qemu/osdep.h"
#include "model.h"

/* For pmu_code.not_on */
#define ONLY_0			0xfffe
#define ONLY_0_TO_3		0xfff0

/* For pmu_model.events: the first seven, and those of the top-down method */
#define BASIC			0x7f
#define SLOTS			BIT(7)
#define BACK_END		BIT(8)
#define BAD_SPECULATION		BIT(9)
#define FRONT_END		BIT(10)
#define RETIRING		BIT(11)

/* For pmu_model.core_type */
#define EFFICIENCY(generation)	(0x20000000 | (generation))
#define PERFORMANCE(generation)	(0x40000000 | (generation))

static const struct pmu_code architectural[] = {
	{ PMU_CYCLES,			0x003c },
	{ PMU_INSTRUCTIONS,		0x00c0 },
	{ PMU_CLOCK,			0x013c },
	{ PMU_CACHE_REFERENCES,		0x4f2e },
	{ PMU_CACHE_MISSES,		0x412e },
	{ PMU_BRANCHES,			0x00c4 },
	{ PMU_BRANCH_MISSES,		0x00c5 },
	{}
};

static const struct pmu_code penryn[] = {
	{ PMU_LOADS,			0x0f40 },
	{ PMU_STORES,			0x0f41 },
	{ PMU_FETCHES,			0x0080 },
	{ PMU_L1_LOAD_MISSES,		0x0140 },
	{ PMU_L1_STORE_MISSES,		0x0141 },
	{ PMU_L1_FETCH_MISSES,		0x0081 },
	{ PMU_LL_LOADS,			0x4f29 },
	{ PMU_LL_STORES,		0x4f2a },
	{ PMU_LL_LOAD_MISSES,		0x4129 },
	{ PMU_LL_STORE_MISSES,		0x412a },
	{ PMU_TLB_LOAD_MISSES,		0x0208 },
	{ PMU_TLB_STORE_MISSES,		0x0808 },
	{ PMU_TLB_FETCH_MISSES,		0x1282 },
	{}
};

static const struct pmu_code skylake[] = {
	{ PMU_CONDITIONAL_BRANCHES,	0x01c4 },
	{ PMU_LOADS,			0x81d0 },
	{ PMU_STORES,			0x82d0 },
	{ PMU_L1_LOAD_MISSES,		0x08d1 },
	{ PMU_L1_DATA_MISSES,		0x0151 },
	{ PMU_L1_FETCH_MISSES,		0x0283 },
	{ PMU_LL_LOADS,			0x10d1 },
	{ PMU_LL_STORES,		0x2224 },
	{ PMU_LL_LOAD_MISSES,		0x20d1 },
	{ PMU_TLB_LOAD_MISSES,		0x0e08 },
	{ PMU_TLB_STORE_MISSES,		0x0e49 },
	{ PMU_L1_FETCH_MISSES,		0x2085 },	/* looks into the large TLB */
	{ PMU_TLB_FETCH_MISSES,		0x0e85 },
	{}
};

static const struct pmu_code golden_cove[] = {
	{ PMU_CONDITIONAL_BRANCHES,	0x11c4 },
	{ PMU_LOADS,			0x81d0, ONLY_0_TO_3 },
	{ PMU_STORES,			0x82d0, ONLY_0_TO_3 },
	{ PMU_L1_LOAD_MISSES,		0xe124, ONLY_0_TO_3 },
	{ PMU_L1_LOAD_MISSES,		0x08d1, ONLY_0_TO_3 },
	{ PMU_L1_DATA_MISSES,		0x0151, ONLY_0_TO_3 },
	{ PMU_L1_FETCH_MISSES,		0xe424, ONLY_0_TO_3 },
	{ PMU_LL_LOADS,			0x10d1, ONLY_0_TO_3 },
	{ PMU_LL_STORES,		0x2224, ONLY_0_TO_3 },
	{ PMU_LL_LOAD_MISSES,		0x20d1, ONLY_0_TO_3 },
	{ PMU_TLB_LOAD_MISSES,		0x0e12, ONLY_0_TO_3 },
	{ PMU_TLB_STORE_MISSES,		0x0e13, ONLY_0_TO_3 },
	{ PMU_TLB_FETCH_MISSES,		0x0e11, ONLY_0_TO_3 },
	{ PMU_SLOTS,			0x01a4 },
	{ PMU_RETIRING_SLOTS,		0x02c2 },
	{ PMU_BAD_SPECULATION_SLOTS,	0x04a4, ONLY_0 },
	{ PMU_FRONT_END_SLOTS,		0x019c },
	{ PMU_BACK_END_SLOTS,		0x02a4 },
	{}
};

/* Where it differs from Golden Cove */
static const struct pmu_code lion_cove[] = {
	{ PMU_L1_LOAD_MISSES,		0xe124 },
	{ PMU_L1_FETCH_MISSES,		0xe424 },
	{ PMU_LL_STORES,		0x2224 },
	{ PMU_TLB_LOAD_MISSES,		0x0e12 },
	{ PMU_TLB_STORE_MISSES,		0x0e13 },
	{ PMU_TLB_FETCH_MISSES,		0x0e11 },
	{}
};

static const struct pmu_code atom[] = {
	{ PMU_CONDITIONAL_BRANCHES,	0x7ec4 },
	{ PMU_LOADS,			0x81d0 },
	{ PMU_STORES,			0x82d0 },
	{ PMU_FETCHES,			0x0380 },
	{ PMU_L1_FETCH_MISSES,		0x0280 },
	{ PMU_TLB_LOAD_MISSES,		0x0e08 },
	{ PMU_TLB_STORE_MISSES,		0x0e49 },
	{ PMU_TLB_FETCH_MISSES,		0x0481 },
	{ PMU_TLB_FETCH_MISSES,		0x0e85 },
	{ PMU_BAD_SPECULATION_SLOTS,	0x0073 },
	{}
};

static const struct pmu_code gracemont[] = {
	{ PMU_L1_LOAD_MISSES,		0x08d1 },
	{ PMU_LL_LOADS,			0x10d1 },
	{ PMU_LL_LOAD_MISSES,		0x80d1 },
	{ PMU_RETIRING_SLOTS,		0x00c2 },
	{ PMU_FRONT_END_SLOTS,		0x0071 },
	{ PMU_BACK_END_SLOTS,		0x0074 },
	{}
};

static const struct pmu_code skymont[] = {
	{ PMU_L1_LOAD_MISSES,		0x40d1 },
	{ PMU_LL_LOADS,			0x80d1 },
	{ PMU_LL_LOAD_MISSES,		0xffd3 },
	{ PMU_RETIRING_SLOTS,		0x02c2 },
	{ PMU_FRONT_END_SLOTS,		0x019c },
	{ PMU_BACK_END_SLOTS,		0x02a4 },
	{}
};

const struct pmu_model pmu_none = { .vendor = &pmu_intel };

const struct pmu_model pmu_intel_v1 = {
	.vendor = &pmu_intel, .codes = { architectural }, .events = BASIC,
	.version = 1, .general = 2, .width = 40,
};

const struct pmu_model pmu_intel_v2 = {
	.vendor = &pmu_intel, .codes = { architectural, penryn }, .events = BASIC,
	.version = 2, .general = 2, .fixed = 0x7, .width = 40,
};

const struct pmu_model pmu_intel_v4 = {
	.vendor = &pmu_intel, .codes = { architectural, skylake }, .events = BASIC,
	.version = 4, .general = 4, .fixed = 0x7, .width = 48,
};

const struct pmu_model pmu_intel_fake = {
	.vendor = &pmu_intel, .fake = true, .events = BASIC,
	.version = 4, .general = 4, .fixed = 0x7, .width = 48,
};

const struct pmu_model pmu_intel_tsx = {
	.vendor = &pmu_intel, .codes = { architectural, skylake }, .events = BASIC,
	.version = 4, .general = 4, .fixed = 0x7, .width = 48, .tsx_erratum = true,
};

/* Sapphire Rapids */
const struct pmu_model pmu_intel_v5 = {
	.vendor = &pmu_intel, .codes = { architectural, golden_cove }, .events = BASIC | SLOTS,
	.version = 5, .general = 8, .fixed = 0xf, .width = 48, .slots = 6, .metrics = true,
};

/* Alder Lake */
static const struct pmu_model alder_lake_efficient = {
	.vendor = &pmu_intel, .codes = { architectural, atom, gracemont }, .events = BASIC,
	.version = 5, .general = 6, .fixed = 0x7, .width = 48, .slots = 5,
	.core_type = EFFICIENCY(1), .other_core = &pmu_intel_hybrid,
};

const struct pmu_model pmu_intel_hybrid = {
	.vendor = &pmu_intel, .codes = { architectural, golden_cove }, .events = BASIC | SLOTS,
	.version = 5, .general = 8, .fixed = 0xf, .width = 48, .slots = 6, .metrics = true,
	.core_type = PERFORMANCE(1), .other_core = &alder_lake_efficient,
};

/* Lunar Lake */
static const struct pmu_model lunar_lake_efficient = {
	.vendor = &pmu_intel, .codes = { architectural, atom, skymont },
	.events = BASIC | BACK_END | BAD_SPECULATION | FRONT_END | RETIRING,
	.version = 6, .general = 8, .fixed = 0x77, .width = 48, .slots = 8,
	.core_type = EFFICIENCY(3), .other_core = &pmu_intel_v6,
};

const struct pmu_model pmu_intel_v6 = {
	.vendor = &pmu_intel, .codes = { architectural, lion_cove, golden_cove },
	.events = BASIC | SLOTS | BACK_END | FRONT_END | RETIRING,
	.version = 6, .general = 10, .fixed = 0xf, .width = 48, .slots = 8, .metrics = true,
	.core_type = PERFORMANCE(3), .other_core = &lunar_lake_efficient,
};
