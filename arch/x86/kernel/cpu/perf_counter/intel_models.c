// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's microarchitectures, after the event lists that Intel publishes for them.
 *
 * A cache event has the code that perf_events gives it, unless that needs a second
 * MSR or the list has another. The last level's loads are those that retire having
 * missed the L2.
 */
#include <linux/array_size.h>
#include <linux/init.h>

#include <asm/cpu_device_id.h>
#include <asm/intel-family.h>

#include "intel_models.h"

#define EVENTS(first, last, counters)		{ first, last, counters }
#define EVENT(event, counters)			{ event, 0, counters }
#define FIELDS(event, bits, value, counters)	{ event, 0, counters, bits, value }
#define UMASKS(event, bits, value, counters)	FIELDS(event, (bits) << 8, (value) << 8, counters)
#define CODE(event, umask, counters)		UMASKS(event, 0xff, umask, counters)

#define ANY		0xffff
#define FIRST_FOUR	0x000f

#define THREE_FIXED	{ INTEL_INSTRUCTIONS, INTEL_CYCLES, INTEL_REF_CYCLES }
#define TOPDOWN_SLOTS	0x01a4

#define BRANCHES	CACHE(BPU, READ, 0x00c4, 0x00c5)

/* Off-core response in both of its places, load latency and front-end filters */
static const u16 big_core_msr_codes[] = { 0x01b7, 0x01bb, 0x012a, 0x012b, 0x01cd, 0x01c6, 0 };

/* A model that we do not know: only architectural events are sure to count anywhere. */

static const struct intel_constraint unknown_constraints[] = {
	EVENT(0x2e, ANY), EVENT(0x3c, ANY), CODE(0xc0, 0, ANY), CODE(0xc4, 0, ANY),
	CODE(0xc5, 0, ANY), EVENTS(0x00, 0xff, FIRST_FOUR), {}
};

static const struct x86_cache_event unknown_cache[] = {
	BRANCHES,				{}
};

static const struct intel_core unknown = {
	.name		= "unknown",
	.fixed		= THREE_FIXED,
	.constraints	= unknown_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= unknown_cache,
};

/* Big cores */

static const struct intel_constraint core2_constraints[] = {
	EVENT(0x10, 0x1), EVENTS(0x11, 0x13, 0x2), EVENT(0x14, 0x1), EVENT(0x18, 0x1),
	EVENT(0x19, 0x2), EVENT(0xa1, 0x1), EVENT(0xc9, 0x1), EVENT(0xcb, 0x1), {}
};

static const struct x86_cache_event core2_cache[] = {
	CACHE(L1D, READ, 0x0f40, 0x0140),	CACHE(L1D, WRITE, 0x0f41, 0x0141),
	CACHE(L1D, PREFETCH, 0x104e, 0),	CACHE(L1I, READ, 0x0080, 0x0081),
	CACHE(LL, READ, 0x4f29, 0x4129),	CACHE(LL, WRITE, 0x4f2a, 0x412a),
	CACHE(DTLB, READ, 0x0f40, 0x0208),	CACHE(DTLB, WRITE, 0x0f41, 0x0808),
	CACHE(ITLB, READ, 0x00c0, 0x1282),	BRANCHES,
	{}
};

static const struct intel_core core2 = {
	.name		= "core2",
	.fixed		= THREE_FIXED,
	.constraints	= core2_constraints,
	.cache		= core2_cache,
};

static const struct intel_core nehalem = { .unusable = "erratum AAK100, AAP53 or BD53" };

/* Up to Skylake, a core has more than four general counters only without SMT. */
static const struct intel_constraint sandy_bridge_constraints[] = {
	CODE(0x48, 0x01, 0x4), UMASKS(0xa3, 0x02, 0x02, 0x4), EVENT(0xa3, FIRST_FOUR),
	CODE(0xc0, 0x01, 0x2), EVENT(0xcd, 0x8), EVENTS(0xd0, 0xd4, FIRST_FOUR), {}
};

static const struct x86_cache_event sandy_bridge_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0x0151),	CACHE(L1D, WRITE, 0x82d0, 0x0851),
	CACHE(L1D, PREFETCH, 0, 0x024e),	CACHE(L1I, READ, 0, 0x0280),
	CACHE(DTLB, READ, 0x81d0, 0x0108),	CACHE(DTLB, WRITE, 0x82d0, 0x0149),
	CACHE(ITLB, READ, 0x1085, 0x0185),	BRANCHES,
	{}
};

#define NO_UOPS_ISSUED		0x180010e
#define NO_UOPS_DISPATCHED	0x18001b1

static const struct intel_core sandy_bridge = {
	.name		= "sandy-bridge",
	.fixed		= THREE_FIXED,
	.constraints	= sandy_bridge_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= sandy_bridge_cache,
	.stalled_frontend = NO_UOPS_ISSUED,
	.stalled_backend = NO_UOPS_DISPATCHED,
	.spoils_sibling	= true,
};

static const struct intel_constraint ivy_bridge_constraints[] = {
	CODE(0x48, 0x01, 0x4), CODE(0x79, 0x02, FIRST_FOUR), EVENT(0x9c, FIRST_FOUR),
	UMASKS(0xa3, 0x08, 0x08, 0x4), EVENT(0xa3, FIRST_FOUR), CODE(0xc0, 0x01, 0x2),
	EVENT(0xcd, 0x8), EVENTS(0xd0, 0xd3, FIRST_FOUR), {}
};

static const struct x86_cache_event ivy_bridge_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0x0151),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0, 0x0280),		CACHE(LL, READ, 0x10d1, 0x20d1),
	CACHE(DTLB, READ, 0x81d0, 0x8108),	CACHE(DTLB, WRITE, 0x82d0, 0x0149),
	CACHE(ITLB, READ, 0x1085, 0x0185),	BRANCHES,
	{}
};

static const struct intel_core ivy_bridge = {
	.name		= "ivy-bridge",
	.fixed		= THREE_FIXED,
	.constraints	= ivy_bridge_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= ivy_bridge_cache,
	.stalled_frontend = NO_UOPS_ISSUED,
	.spoils_sibling	= true,
};

static const struct x86_cache_event haswell_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0x0151),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0, 0x0280),		CACHE(LL, READ, 0x10d1, 0x20d1),
	CACHE(LL, WRITE, 0x2224, 0),		CACHE(DTLB, READ, 0x81d0, 0x0108),
	CACHE(DTLB, WRITE, 0x82d0, 0x0149),	CACHE(ITLB, READ, 0x6085, 0x0185),
	BRANCHES,				{}
};

static const struct intel_core haswell = {
	.name		= "haswell",
	.fixed		= THREE_FIXED,
	.constraints	= ivy_bridge_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= haswell_cache,
	.min_period	= 32,
	.all_retired_period = 128,
	.spoils_sibling	= true,
};

static const struct intel_core broadwell = {
	.name		= "broadwell",
	.fixed		= THREE_FIXED,
	.constraints	= ivy_bridge_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= haswell_cache,
	.all_retired_period = 128,
	.all_retired_mask = 0x3f,
};

static const struct intel_constraint skylake_constraints[] = {
	FIELDS(0xc0, EVSEL_UMASK | EVSEL_INVERT, 0x0100 | EVSEL_INVERT, 0xd),
	CODE(0xc0, 0x01, 0x2), EVENT(0xc6, FIRST_FOUR), EVENT(0xcd, FIRST_FOUR),
	EVENTS(0xd0, 0xd4, FIRST_FOUR), {}
};

static const struct x86_cache_event skylake_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0x0151),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0, 0x0283),		CACHE(LL, READ, 0x10d1, 0x20d1),
	CACHE(LL, WRITE, 0x2224, 0),		CACHE(DTLB, READ, 0x81d0, 0x0e08),
	CACHE(DTLB, WRITE, 0x82d0, 0x0e49),	CACHE(ITLB, READ, 0x2085, 0x0e85),
	BRANCHES,				{}
};

static const struct intel_core skylake = {
	.name		= "skylake",
	.fixed		= THREE_FIXED,
	.constraints	= skylake_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= skylake_cache,
};

static const struct intel_constraint ice_lake_constraints[] = {
	EVENTS(0x03, 0x0a, FIRST_FOUR), EVENTS(0x1f, 0x28, FIRST_FOUR), EVENT(0x32, FIRST_FOUR),
	EVENTS(0x48, 0x56, FIRST_FOUR), EVENTS(0x60, 0x8b, FIRST_FOUR), CODE(0xa3, 0x04, ANY),
	CODE(0xa3, 0x10, ANY), CODE(0xa3, 0x14, ANY), EVENT(0xa3, FIRST_FOUR),
	EVENTS(0xa8, 0xb0, FIRST_FOUR), EVENTS(0xb7, 0xbd, FIRST_FOUR),
	EVENTS(0xd0, 0xe6, FIRST_FOUR), EVENTS(0xef, 0xf4, FIRST_FOUR), {}
};

static const struct intel_core ice_lake = {
	.name		= "ice-lake",
	.fixed		= { INTEL_INSTRUCTIONS, INTEL_CYCLES, INTEL_REF_CYCLES, TOPDOWN_SLOTS },
	.constraints	= ice_lake_constraints,
	.need_msr	= big_core_msr_codes,
	.cache		= skylake_cache,
};

#define COVE_FIXED	{ INTEL_INSTRUCTIONS, INTEL_CYCLES, INTEL_REF_CLOCK, TOPDOWN_SLOTS }

static const struct intel_constraint golden_cove_constraints[] = {
	EVENT(0x2e, ANY), EVENT(0x3c, ANY), EVENTS(0x01, 0x8f, FIRST_FOUR), CODE(0xa3, 0x04, ANY),
	CODE(0xa3, 0x10, ANY), CODE(0xa3, 0x14, ANY), EVENT(0xa3, FIRST_FOUR),
	CODE(0xa4, 0x04, 0x1), CODE(0xa4, 0x08, 0x1), EVENTS(0xcd, 0xce, 0x1),
	EVENTS(0xd0, 0xdf, FIRST_FOUR), {}
};

/* More events have a front-end filter. */
static const u16 cove_msr_codes[] = {
	0x01b7, 0x01bb, 0x012a, 0x012b, 0x01cd, 0x01c6, 0x02c6, 0x03c6, 0x04c2, 0x40ad, 0
};

static const struct x86_cache_event cove_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0xe124),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0, 0xe424),		CACHE(LL, READ, 0x10d1, 0x20d1),
	CACHE(LL, WRITE, 0x2224, 0),		CACHE(DTLB, READ, 0x81d0, 0x0e12),
	CACHE(DTLB, WRITE, 0x82d0, 0x0e13),	CACHE(ITLB, READ, 0, 0x0e11),
	BRANCHES,				{}
};

/* Raptor Cove counts as Golden Cove does. */
static const struct intel_core golden_cove = {
	.name		= "golden-cove",
	.fixed		= COVE_FIXED,
	.constraints	= golden_cove_constraints,
	.need_msr	= cove_msr_codes,
	.cache		= cove_cache,
	.hides_counters	= true,
};

static const struct intel_core redwood_cove = {
	.name		= "redwood-cove",
	.fixed		= COVE_FIXED,
	.constraints	= golden_cove_constraints,
	.need_msr	= cove_msr_codes,
	.cache		= cove_cache,
};

static const struct intel_constraint lion_cove_constraints[] = {
	EVENT(0x20, FIRST_FOUR), EVENT(0x48, 0x4), EVENT(0x75, 0x4), UMASKS(0xa3, 0x08, 0x08, 0x4),
	CODE(0xa4, 0x04, 0x1), CODE(0xa4, 0x08, 0x1), CODE(0xa4, 0x10, 0x8), CODE(0xb1, 0x01, 0x8),
	EVENT(0xcd, 0x3), CODE(0xd0, 0x87, ANY), EVENTS(0xd0, 0xdf, FIRST_FOUR), {}
};

/* So does Cougar Cove. */
static const struct intel_core lion_cove = {
	.name		= "lion-cove",
	.fixed		= COVE_FIXED,
	.constraints	= lion_cove_constraints,
	.need_msr	= cove_msr_codes,
	.cache		= cove_cache,
};

/* Where Nova Lake's list and perf_events differ, here and on Arctic Wolf, the stricter holds. */
static const struct intel_constraint panther_cove_constraints[] = {
	EVENT(0x20, FIRST_FOUR), CODE(0x46, 0x04, FIRST_FOUR), CODE(0x46, 0x08, FIRST_FOUR),
	CODE(0x47, 0x08, FIRST_FOUR), CODE(0x48, 0x01, FIRST_FOUR), CODE(0x75, 0x02, FIRST_FOUR),
	CODE(0x76, 0x01, FIRST_FOUR), EVENT(0x79, FIRST_FOUR), CODE(0xa4, 0x04, 0x1),
	CODE(0xa4, 0x08, 0x1), CODE(0xa4, 0x10, 0x8), CODE(0xb1, 0x01, 0x8),
	CODE(0xb2, 0x01, FIRST_FOUR), CODE(0xb2, 0x02, FIRST_FOUR), EVENT(0xcd, 0x3),
	EVENT(0xce, 0x1), EVENTS(0xd0, 0xd1, FIRST_FOUR), EVENT(0xd4, FIRST_FOUR),
	EVENT(0xd6, FIRST_FOUR), EVENT(0xdf, FIRST_FOUR), {}
};

/* Three events can each take any of four off-module responses. */
static const u16 panther_cove_msr_codes[] = {
	0x01cd, 0x02c6, 0x03c6, 0x04c2, 0x40ad, 0x012a, 0x022a, 0x042a, 0x082a,
	0x014f, 0x024f, 0x044f, 0x084f, 0x01d6, 0x02d6, 0x04d6, 0x08d6, 0
};

/* The sources of retired loads have new bits, and a miss of the L3 needs a second MSR. */
static const struct x86_cache_event panther_cove_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0xe124),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0, 0xe424),		CACHE(LL, READ, 0x8000000000d1ULL, 0),
	CACHE(LL, WRITE, 0x2224, 0),		CACHE(DTLB, READ, 0x81d0, 0x0e12),
	CACHE(DTLB, WRITE, 0x82d0, 0x0e13),	CACHE(ITLB, READ, 0, 0x0e11),
	BRANCHES,				{}
};

/* And Coyote Cove */
static const struct intel_core panther_cove = {
	.name		= "panther-cove",
	.fixed		= COVE_FIXED,
	.constraints	= panther_cove_constraints,
	.need_msr	= panther_cove_msr_codes,
	.cache		= panther_cove_cache,
};

/* Small cores, whose general counters are all alike until Arctic Wolf */

static const struct x86_cache_event bonnell_cache[] = {
	CACHE(L1D, READ, 0xa140, 0),		CACHE(L1D, WRITE, 0xa240, 0),
	CACHE(L1I, READ, 0x0380, 0x0280),	CACHE(LL, READ, 0x4f29, 0x4129),
	CACHE(LL, WRITE, 0x4f2a, 0x412a),	CACHE(DTLB, READ, 0xa140, 0x0508),
	CACHE(DTLB, WRITE, 0xa240, 0x0608),	CACHE(ITLB, READ, 0x00c0, 0x0282),
	BRANCHES,				{}
};

static const struct intel_core bonnell = {
	.name		= "bonnell",
	.fixed		= THREE_FIXED,
	.cache		= bonnell_cache,
};

/* Off-core response; from Gracemont load latency, and from Crestmont snoop response */
static const u16 atom_msr_codes[] = { 0x01b7, 0x02b7, 0 };
static const u16 gracemont_msr_codes[] = { 0x01b7, 0x02b7, 0x05d0, 0x0127, 0x0227, 0 };

static const struct x86_cache_event silvermont_cache[] = {
	CACHE(L1D, READ, 0x4004, 0x0104),	CACHE(L1D, WRITE, 0x8004, 0),
	CACHE(L1I, READ, 0x0380, 0x0280),	CACHE(DTLB, READ, 0x4004, 0x0804),
	BRANCHES,				{}
};

static const struct intel_core silvermont = {
	.name		= "silvermont",
	.fixed		= THREE_FIXED,
	.need_msr	= atom_msr_codes,
	.cache		= silvermont_cache,
};

static const struct x86_cache_event goldmont_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0x08d1),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0x0380, 0x0280),	CACHE(ITLB, READ, 0, 0x0481),
	BRANCHES,				{}
};

static const struct intel_core goldmont = {
	.name		= "goldmont",
	.fixed		= THREE_FIXED,
	.need_msr	= atom_msr_codes,
	.cache		= goldmont_cache,
};

static const struct x86_cache_event goldmont_plus_cache[] = {
	CACHE(L1D, READ, 0x81d0, 0x08d1),	CACHE(L1D, WRITE, 0x82d0, 0),
	CACHE(L1I, READ, 0x0380, 0x0280),	CACHE(DTLB, READ, 0x81d0, 0x0e08),
	CACHE(DTLB, WRITE, 0x82d0, 0x0e49),	CACHE(ITLB, READ, 0, 0x0481),
	BRANCHES,				{}
};

static const struct intel_core goldmont_plus = {
	.name		= "goldmont-plus",
	.fixed		= THREE_FIXED,
	.need_msr	= atom_msr_codes,
	.cache		= goldmont_plus_cache,
};

static const struct intel_core tremont = {
	.name		= "tremont",
	.fixed		= THREE_FIXED,
	.need_msr	= atom_msr_codes,
	.cache		= goldmont_plus_cache,
};

/*
 * From Gracemont, only the sources of retired loads differ. A miss of the iTLB is a
 * walk, as on the big cores, to whose count it is added.
 */
#define MONT_CACHE(l1_misses, l2_misses, l3_misses) {					\
	CACHE(L1D, READ, 0x81d0, l1_misses),	CACHE(L1D, WRITE, 0x82d0, 0),		\
	CACHE(L1I, READ, 0x0380, 0x0280),	CACHE(LL, READ, l2_misses, l3_misses),	\
	CACHE(DTLB, READ, 0x81d0, 0x0e08),	CACHE(DTLB, WRITE, 0x82d0, 0x0e49),	\
	CACHE(ITLB, READ, 0, 0x0e85),		BRANCHES,				\
	{}										\
}

static const struct x86_cache_event gracemont_cache[] = MONT_CACHE(0x08d1, 0x10d1, 0x80d1);
static const struct x86_cache_event crestmont_cache[] = MONT_CACHE(0x40d1, 0x80d1, 0x02d4);
static const struct x86_cache_event darkmont_cache[] = MONT_CACHE(0x40d1, 0x80d1, 0xffd3);
static const struct x86_cache_event arctic_wolf_cache[] = MONT_CACHE(0, 0, 0);

#define MONT_FIXED	{ INTEL_INSTRUCTIONS, INTEL_CYCLES, INTEL_REF_CLOCK }

static const struct intel_core gracemont = {
	.name		= "gracemont",
	.fixed		= MONT_FIXED,
	.need_msr	= gracemont_msr_codes,
	.cache		= gracemont_cache,
};

static const struct intel_core crestmont = {
	.name		= "crestmont",
	.fixed		= MONT_FIXED,
	.need_msr	= gracemont_msr_codes,
	.cache		= crestmont_cache,
};

static const struct intel_core crestmont_server = {
	.name		= "crestmont",
	.fixed		= MONT_FIXED,
	.need_msr	= gracemont_msr_codes,
	.cache		= darkmont_cache,
};

/* The last three count bad speculation, front-end stalls and retiring. */
#define SKYMONT_FIXED \
	{ INTEL_INSTRUCTIONS, INTEL_CYCLES, INTEL_REF_CLOCK, 0, 0x0073, 0x019c, 0x02c2 }

static const struct intel_core skymont = {
	.name		= "skymont",
	.fixed		= SKYMONT_FIXED,
	.need_msr	= gracemont_msr_codes,
	.cache		= crestmont_cache,
};

/* A revision of Skymont, whose cache events Lunar Lake already has */
static const struct intel_core darkmont = {
	.name		= "skymont",
	.fixed		= SKYMONT_FIXED,
	.need_msr	= gracemont_msr_codes,
	.cache		= darkmont_cache,
};

static const struct intel_constraint arctic_wolf_constraints[] = {
	CODE(0x75, 0x01, 0x1), CODE(0x75, 0x02, 0x2), CODE(0xd3, 0x21, 0x1), CODE(0xd3, 0x22, 0x1),
	{}
};

static const u16 arctic_wolf_msr_codes[] = {
	0x01b7, 0x02b7, 0x04b7, 0x08b7, 0x05d0, 0x0127, 0x0227, 0
};

static const struct intel_core arctic_wolf = {
	.name		= "arctic-wolf",
	.fixed		= SKYMONT_FIXED,
	.constraints	= arctic_wolf_constraints,
	.need_msr	= arctic_wolf_msr_codes,
	.cache		= arctic_wolf_cache,
};

struct model {
	u32 vfm;
	const struct intel_core *core, *efficiency_core;
};

/* A number stands for a model whose name is not in every kernel that we support. */
static const struct model models[] __initconst = {
	{ INTEL_CORE2_MEROM,	&core2 },
	{ INTEL_CORE2_MEROM_L,	&core2 },
	{ INTEL_CORE2_PENRYN,	&core2 },
	{ INTEL_CORE2_DUNNINGTON,	&core2 },
	{ INTEL_NEHALEM,		&nehalem },
	{ INTEL_NEHALEM_G,		&nehalem },
	{ INTEL_NEHALEM_EP,		&nehalem },
	{ INTEL_NEHALEM_EX,		&nehalem },
	{ INTEL_WESTMERE,		&nehalem },
	{ INTEL_WESTMERE_EP,	&nehalem },
	{ INTEL_WESTMERE_EX,	&nehalem },
	{ INTEL_SANDYBRIDGE,	&sandy_bridge },
	{ INTEL_SANDYBRIDGE_X,	&sandy_bridge },
	{ INTEL_IVYBRIDGE,		&ivy_bridge },
	{ INTEL_IVYBRIDGE_X,	&ivy_bridge },
	{ INTEL_HASWELL,		&haswell },
	{ INTEL_HASWELL_X,		&haswell },
	{ INTEL_HASWELL_L,		&haswell },
	{ INTEL_HASWELL_G,		&haswell },
	{ INTEL_BROADWELL,		&broadwell },
	{ INTEL_BROADWELL_D,	&broadwell },
	{ INTEL_BROADWELL_G,	&broadwell },
	{ INTEL_BROADWELL_X,	&broadwell },
	{ INTEL_SKYLAKE,		&skylake },
	{ INTEL_SKYLAKE_L,		&skylake },
	{ INTEL_SKYLAKE_X,		&skylake },
	{ INTEL_KABYLAKE,		&skylake },
	{ INTEL_KABYLAKE_L,		&skylake },
	{ INTEL_COMETLAKE,		&skylake },
	{ INTEL_COMETLAKE_L,	&skylake },
	{ INTEL_ICELAKE,		&ice_lake },
	{ INTEL_ICELAKE_L,		&ice_lake },
	{ INTEL_ICELAKE_D,		&ice_lake },
	{ INTEL_ICELAKE_X,		&ice_lake },
	{ INTEL_TIGERLAKE,		&ice_lake },
	{ INTEL_TIGERLAKE_L,	&ice_lake },
	{ INTEL_ROCKETLAKE,		&ice_lake },
	{ INTEL_SAPPHIRERAPIDS_X,	&golden_cove },
	{ INTEL_EMERALDRAPIDS_X,	&golden_cove },
	{ IFM(6, 0xd7),		&golden_cove },	/* Bartlett Lake */
	{ INTEL_GRANITERAPIDS_X,	&redwood_cove },
	{ INTEL_GRANITERAPIDS_D,	&redwood_cove },
	{ IFM(19, 0x01),		&panther_cove },	/* Diamond Rapids */

	{ INTEL_ALDERLAKE,	&golden_cove,	&gracemont },
	{ INTEL_ALDERLAKE_L,	&golden_cove,	&gracemont },
	{ INTEL_RAPTORLAKE,	&golden_cove,	&gracemont },
	{ INTEL_RAPTORLAKE_P,	&golden_cove,	&gracemont },
	{ INTEL_RAPTORLAKE_S,	&golden_cove,	&gracemont },
	{ INTEL_METEORLAKE,	&redwood_cove,	&crestmont },
	{ INTEL_METEORLAKE_L,	&redwood_cove,	&crestmont },
	{ INTEL_ARROWLAKE_U,	&redwood_cove,	&crestmont },
	{ INTEL_ARROWLAKE,	&lion_cove,	&skymont },
	{ INTEL_ARROWLAKE_H,	&lion_cove,	&skymont },
	{ INTEL_LUNARLAKE_M,	&lion_cove,	&darkmont },
	{ INTEL_PANTHERLAKE_L,	&lion_cove,	&darkmont },
	{ IFM(6, 0xe5),		&lion_cove,	&darkmont },	/* Panther Lake R */
	{ IFM(6, 0xd5),		&lion_cove,	&darkmont },	/* Wildcat Lake */
	{ IFM(18, 0x01),	&panther_cove,	&arctic_wolf },	/* Nova Lake */
	{ IFM(18, 0x03),	&panther_cove,	&arctic_wolf },

	{ INTEL_ATOM_BONNELL,	&bonnell },
	{ INTEL_ATOM_BONNELL_MID,	&bonnell },
	{ INTEL_ATOM_SALTWELL,	&bonnell },
	{ INTEL_ATOM_SALTWELL_MID,	&bonnell },
	{ INTEL_ATOM_SALTWELL_TABLET, &bonnell },
	{ INTEL_ATOM_SILVERMONT,	&silvermont },
	{ INTEL_ATOM_SILVERMONT_D,	&silvermont },
	{ INTEL_ATOM_SILVERMONT_MID, &silvermont },
	{ IFM(6, 0x5a),		&silvermont },	/* Anniedale */
	{ INTEL_ATOM_AIRMONT,	&silvermont },
	{ INTEL_ATOM_AIRMONT_NP,	&silvermont },
	{ INTEL_XEON_PHI_KNL,	&silvermont },
	{ INTEL_XEON_PHI_KNM,	&silvermont },
	{ INTEL_ATOM_GOLDMONT,	&goldmont },
	{ INTEL_ATOM_GOLDMONT_D,	&goldmont },
	{ INTEL_ATOM_GOLDMONT_PLUS,	&goldmont_plus },
	{ INTEL_ATOM_TREMONT,	&tremont },
	{ INTEL_ATOM_TREMONT_D,	&tremont },
	{ INTEL_ATOM_TREMONT_L,	&tremont },
	{ INTEL_ATOM_GRACEMONT,	&gracemont },
	{ INTEL_ATOM_CRESTMONT,	&crestmont_server },
	{ INTEL_ATOM_CRESTMONT_X,	&crestmont_server },
	{ INTEL_ATOM_DARKMONT_X,	&darkmont },
};

/* The microarchitecture of this machine's performance or efficiency cores. */
const struct intel_core *__init intel_find_core(bool efficiency)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].vfm == boot_cpu_data.x86_vfm)
			return (efficiency ? models[i].efficiency_core : NULL) ?: models[i].core;
	return &unknown;
}
