// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters on Intel's architectural perfmon, version 2 and later.
 *
 * Slots 0 to 2 are the fixed counters, and the general ones follow. Every event
 * select stays enabled: the global control alone starts and stops.
 */
#include <linux/bitfield.h>
#include <linux/cpu_smt.h>
#include <linux/errno.h>
#include <linux/init.h>
#include <linux/minmax.h>
#include <linux/percpu.h>

#include <asm/cpu_device_id.h>
#include <asm/intel-family.h>
#include <asm/msr.h>
#include <asm/perf_event.h>
#include <asm/processor.h>

#include "evsel.h"
#include "intel.h"

#define NR_FIXED	3
#define FIXED_SLOTS	GENMASK(NR_FIXED - 1, 0)
#define GENERAL(mask)	((mask) << NR_FIXED)

/* A fixed counter's four bits in IA32_FIXED_CTR_CTRL */
#define FIXED_KERNEL	BIT(0)
#define FIXED_USER	BIT(1)
#define FIXED_INTERRUPT	BIT(3)

#define RDPMC_FIXED	BIT(30)
#define CAP_FULL_WIDTH	BIT_ULL(13)

#define CYCLES		0x003c
#define INSTRUCTIONS	0x00c0
#define ALL_RETIRED	0x01c0	/* INST_RETIRED.ALL */
#define REF_CYCLES	0x0300	/* no general counter has it; tools agree on this code */

static const u64 generic_codes[PERF_COUNTER_HW_MAX] = {
	[PERF_COUNTER_HW_CPU_CYCLES]		= CYCLES,
	[PERF_COUNTER_HW_INSTRUCTIONS]		= INSTRUCTIONS,
	[PERF_COUNTER_HW_CACHE_REFERENCES]	= 0x4f2e,
	[PERF_COUNTER_HW_CACHE_MISSES]		= 0x412e,
	[PERF_COUNTER_HW_BRANCH_INSTRUCTIONS]	= 0x00c4,
	[PERF_COUNTER_HW_BRANCH_MISSES]		= 0x00c5,
	[PERF_COUNTER_HW_BUS_CYCLES]		= 0x013c,
	[PERF_COUNTER_HW_REF_CYCLES]		= REF_CYCLES,
};

/* In the order of their bits in EBX of CPUID leaf 0xA */
static const u8 architectural_events[] __initconst = {
	PERF_COUNTER_HW_CPU_CYCLES,
	PERF_COUNTER_HW_INSTRUCTIONS,
	PERF_COUNTER_HW_BUS_CYCLES,
	PERF_COUNTER_HW_CACHE_REFERENCES,
	PERF_COUNTER_HW_CACHE_MISSES,
	PERF_COUNTER_HW_BRANCH_INSTRUCTIONS,
	PERF_COUNTER_HW_BRANCH_MISSES,
};

/* Events that count rightly only on some general counters. A zero row ends a table. */
struct wiring {
	u8 first, last;
	u8 umask;		/* bits that must all be set */
	u8 counters;
};

static const struct wiring core2_wiring[] = {
	{ 0x10, 0x10, 0, 0x1 }, { 0x11, 0x13, 0, 0x2 }, { 0x14, 0x14, 0, 0x1 },
	{ 0x18, 0x18, 0, 0x1 }, { 0x19, 0x19, 0, 0x2 }, { 0xa1, 0xa1, 0, 0x1 },
	{ 0xc9, 0xc9, 0, 0x1 }, { 0xcb, 0xcb, 0, 0x1 },
	{}
};

/* Up to Skylake. Each model needs only some rows, and the others do no harm. */
static const struct wiring sandy_bridge_wiring[] = {
	{ 0x48, 0x48, 0x00, 0x4 }, { 0xa3, 0xa3, 0x02, 0x4 }, { 0xa3, 0xa3, 0x08, 0x4 },
	{ 0xcd, 0xcd, 0x00, 0x8 }, { 0xc0, 0xc0, 0x01, 0x2 },
	{}
};

static const struct wiring skylake_wiring[] = {
	{ 0xc0, 0xc0, 0x01, 0x2 },
	{}
};

static const struct wiring golden_cove_wiring[] = {
	{ 0xa4, 0xa4, 0x04, 0x1 }, { 0xa4, 0xa4, 0x08, 0x1 }, { 0xcd, 0xcd, 0x02, 0x1 },
	{ 0xce, 0xce, 0x00, 0x1 },
	{}
};

/* What CPUID does not tell of a model. */
struct quirks {
	const char *unusable;
	const struct wiring *wiring;
	u16 min_period;
	u16 all_retired_period;	/* HSW11, BDM11: the shortest of INST_RETIRED.ALL */
	u16 all_retired_mask;	/* BDM55: bits that must be clear in it */
	bool spoils_sibling;	/* BJ122, BV98, HSD29: events 0xd0 to 0xd3 do */
};

static const struct quirks no_quirks;
static const struct quirks core2 = { .wiring = core2_wiring };
static const struct quirks nehalem = { .unusable = "erratum AAK100, AAP53 or BD53" };
static const struct quirks sandy_bridge = { .wiring = sandy_bridge_wiring, .spoils_sibling = true };
static const struct quirks haswell = {
	.wiring = sandy_bridge_wiring, .spoils_sibling = true,
	.min_period = 32, .all_retired_period = 128,
};

static const struct quirks broadwell = {
	.wiring = sandy_bridge_wiring, .all_retired_period = 128, .all_retired_mask = 0x3f,
};

static const struct quirks skylake = { .wiring = skylake_wiring };
static const struct quirks golden_cove = { .wiring = golden_cove_wiring };

static const struct x86_cpu_id quirky_models[] __initconst = {
	X86_MATCH_VFM(INTEL_CORE2_MEROM,	&core2),
	X86_MATCH_VFM(INTEL_CORE2_MEROM_L,	&core2),
	X86_MATCH_VFM(INTEL_CORE2_PENRYN,	&core2),
	X86_MATCH_VFM(INTEL_CORE2_DUNNINGTON,	&core2),
	X86_MATCH_VFM(INTEL_NEHALEM,		&nehalem),
	X86_MATCH_VFM(INTEL_NEHALEM_EP,		&nehalem),
	X86_MATCH_VFM(INTEL_NEHALEM_EX,		&nehalem),
	X86_MATCH_VFM(INTEL_WESTMERE,		&nehalem),
	X86_MATCH_VFM(INTEL_WESTMERE_EP,	&nehalem),
	X86_MATCH_VFM(INTEL_WESTMERE_EX,	&nehalem),
	X86_MATCH_VFM(INTEL_SANDYBRIDGE,	&sandy_bridge),
	X86_MATCH_VFM(INTEL_SANDYBRIDGE_X,	&sandy_bridge),
	X86_MATCH_VFM(INTEL_IVYBRIDGE,		&sandy_bridge),
	X86_MATCH_VFM(INTEL_IVYBRIDGE_X,	&sandy_bridge),
	X86_MATCH_VFM(INTEL_HASWELL,		&haswell),
	X86_MATCH_VFM(INTEL_HASWELL_X,		&haswell),
	X86_MATCH_VFM(INTEL_HASWELL_L,		&haswell),
	X86_MATCH_VFM(INTEL_HASWELL_G,		&haswell),
	X86_MATCH_VFM(INTEL_BROADWELL,		&broadwell),
	X86_MATCH_VFM(INTEL_BROADWELL_D,	&broadwell),
	X86_MATCH_VFM(INTEL_BROADWELL_G,	&broadwell),
	X86_MATCH_VFM(INTEL_BROADWELL_X,	&broadwell),
	X86_MATCH_VFM(INTEL_SKYLAKE,		&skylake),
	X86_MATCH_VFM(INTEL_SKYLAKE_L,		&skylake),
	X86_MATCH_VFM(INTEL_SKYLAKE_X,		&skylake),
	X86_MATCH_VFM(INTEL_KABYLAKE,		&skylake),
	X86_MATCH_VFM(INTEL_KABYLAKE_L,		&skylake),
	X86_MATCH_VFM(INTEL_COMETLAKE,		&skylake),
	X86_MATCH_VFM(INTEL_COMETLAKE_L,	&skylake),
	X86_MATCH_VFM(INTEL_ALDERLAKE,		&golden_cove),
	X86_MATCH_VFM(INTEL_ALDERLAKE_L,	&golden_cove),
	X86_MATCH_VFM(INTEL_SAPPHIRERAPIDS_X,	&golden_cove),
	X86_MATCH_VFM(INTEL_EMERALDRAPIDS_X,	&golden_cove),
	X86_MATCH_VFM(INTEL_GRANITERAPIDS_X,	&golden_cove),
	X86_MATCH_VFM(INTEL_GRANITERAPIDS_D,	&golden_cove),
	{}
};

static struct {
	u32 slots;
	u32 counter_msr;		/* of the first general counter */
	u64 general_mask, fixed_mask;	/* the bits of a register */
	const struct quirks *quirks;
} intel __ro_after_init;

static DEFINE_PER_CPU(u64, fixed_control);
static DEFINE_PER_CPU(u64, lenders_global_control);

static bool is_architectural(u64 code)
{
	unsigned int id;

	for (id = 0; id < PERF_COUNTER_HW_MAX; id++)
		if (generic_codes[id] == (code & (EVSEL_EVENT | EVSEL_UMASK)))
			return true;
	return false;
}

static u32 general_counters_for(u64 code)
{
	u8 event = FIELD_GET(EVSEL_EVENT, code), umask = FIELD_GET(EVSEL_UMASK, code);
	const struct wiring *row;

	if (intel.quirks->spoils_sibling && event >= 0xd0 && event <= 0xd3 && cpu_smt_possible())
		return 0;

	for (row = intel.quirks->wiring; row && row->counters; row++)
		if (event >= row->first && event <= row->last && !(row->umask & ~umask))
			return row->counters;

	/* Where there are more than four, many events work only on those. */
	return is_architectural(code) ? ~0U : 0xf;
}

static u32 slots_for(u64 code)
{
	switch (code) {
	case INSTRUCTIONS:
		return BIT(0) | GENERAL(~0U);
	case CYCLES:
		return BIT(1) | GENERAL(~0U);
	case REF_CYCLES:
		return BIT(2);
	default:
		return GENERAL(general_counters_for(code));
	}
}

static int intel_encode(const struct perf_counter_hw_event *event, struct perf_counter_hw *hw)
{
	int err = x86_perf_counter_encode(event, generic_codes, EVSEL_RAW, hw);

	if (err)
		return err;

	hw->slots = slots_for(hw->config & EVSEL_RAW) & intel.slots;
	hw->min_period = intel.quirks->min_period ?: 2;
	if ((hw->config & (EVSEL_EVENT | EVSEL_UMASK)) == ALL_RETIRED) {
		hw->min_period = max(hw->min_period, intel.quirks->all_retired_period);
		hw->period_mask = intel.quirks->all_retired_mask;
	}
	return 0;
}

static void intel_program(unsigned int slot, u64 config)
{
	u64 control = FIXED_INTERRUPT;

	if (slot >= NR_FIXED) {
		wrmsrl(MSR_ARCH_PERFMON_EVENTSEL0 + slot - NR_FIXED, config | EVSEL_ENABLE);
		return;
	}

	control |= (config & EVSEL_USER ? FIXED_USER : 0) |
		   (config & EVSEL_KERNEL ? FIXED_KERNEL : 0);
	control = (__this_cpu_read(fixed_control) & ~(0xfULL << 4 * slot)) | control << 4 * slot;
	__this_cpu_write(fixed_control, control);
	wrmsrl(MSR_CORE_PERF_FIXED_CTR_CTRL, control);
}

static void intel_write(unsigned int slot, s64 value)
{
	if (slot < NR_FIXED)
		wrmsrl(MSR_CORE_PERF_FIXED_CTR0 + slot, value & intel.fixed_mask);
	else
		wrmsrl(intel.counter_msr + slot - NR_FIXED, value & intel.general_mask);
}

static void intel_run(u32 slots, u32 before)
{
	wrmsr(MSR_CORE_PERF_GLOBAL_CTRL, slots >> NR_FIXED, slots & FIXED_SLOTS);
}

static bool intel_ack(void)
{
	u64 status;

	rdmsrl(MSR_CORE_PERF_GLOBAL_STATUS, status);
	if (status)
		wrmsrl(MSR_CORE_PERF_GLOBAL_OVF_CTRL, status);
	return status & ~GLOBAL_STATUS_COND_CHG;
}

static void intel_reset(bool ours)
{
	unsigned long slots = intel.slots;
	unsigned int slot;

	if (ours)
		rdmsrl(MSR_CORE_PERF_GLOBAL_CTRL, *this_cpu_ptr(&lenders_global_control));
	wrmsrl(MSR_CORE_PERF_GLOBAL_CTRL, 0);

	/* rdpmc also reaches counters that perf_events used and that have no slot. */
	if (ours)
		perf_clear_dirty_counters();

	__this_cpu_write(fixed_control, 0);
	if (slots & FIXED_SLOTS)
		wrmsrl(MSR_CORE_PERF_FIXED_CTR_CTRL, 0);
	for_each_set_bit(slot, &slots, PERF_COUNTER_MAX_SLOTS) {
		if (slot >= NR_FIXED)
			wrmsrl(MSR_ARCH_PERFMON_EVENTSEL0 + slot - NR_FIXED, 0);
		intel_write(slot, 0);
	}

	intel_ack();
	if (!ours)
		wrmsrl(MSR_CORE_PERF_GLOBAL_CTRL, __this_cpu_read(lenders_global_control));
}

static void intel_dump(void)
{
	unsigned long fixed = intel.slots & FIXED_SLOTS, general = intel.slots >> NR_FIXED;
	unsigned int nr;

	x86_perf_counter_dump_msr("global control", 0, MSR_CORE_PERF_GLOBAL_CTRL);
	x86_perf_counter_dump_msr("global status", 0, MSR_CORE_PERF_GLOBAL_STATUS);
	if (fixed)
		x86_perf_counter_dump_msr("fixed control", 0, MSR_CORE_PERF_FIXED_CTR_CTRL);
	for_each_set_bit(nr, &fixed, NR_FIXED)
		x86_perf_counter_dump_msr("fixed counter", nr, MSR_CORE_PERF_FIXED_CTR0 + nr);
	for_each_set_bit(nr, &general, PERF_COUNTER_MAX_SLOTS) {
		x86_perf_counter_dump_msr("event select", nr, MSR_ARCH_PERFMON_EVENTSEL0 + nr);
		x86_perf_counter_dump_msr("counter", nr, MSR_ARCH_PERFMON_PERFCTR0 + nr);
	}
}

static bool __init has_full_width_writes(void)
{
	u64 capabilities;

	return boot_cpu_has(X86_FEATURE_PDCM) &&
	       !rdmsrl_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities) &&
	       (capabilities & CAP_FULL_WIDTH);
}

static u32 __init events_present(u32 eax, u32 missing, u32 fixed)
{
	unsigned int bit, known = FIELD_GET(GENMASK(31, 24), eax);
	u32 events = fixed & BIT(2) ? BIT(PERF_COUNTER_HW_REF_CYCLES) : 0;

	for (bit = 0; bit < ARRAY_SIZE(architectural_events) && bit < known; bit++)
		if (!(missing & BIT(bit)))
			events |= BIT(architectural_events[bit]);
	return events;
}

const char *__init intel_perf_counter_init(struct perf_counter_pmu *pmu)
{
	const struct x86_cpu_id *model = x86_match_cpu(quirky_models);
	unsigned int slot, nr_general, nr_fixed, fixed_width;
	u32 eax, ebx, ecx, edx;
	u64 value;

	if (!boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return "no architectural perfmon";
	if (boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return "hybrid CPU, whose cores count differently";

	intel.quirks = model ? (const struct quirks *)model->driver_data : &no_quirks;
	if (intel.quirks->unusable)
		return intel.quirks->unusable;

	cpuid(0xa, &eax, &ebx, &ecx, &edx);
	pmu->version = FIELD_GET(GENMASK(7, 0), eax);
	if (pmu->version < 2)
		return "perfmon version 1";

	nr_general = min_t(u32, FIELD_GET(GENMASK(15, 8), eax), PERF_COUNTER_MAX_SLOTS - NR_FIXED);
	nr_fixed = FIELD_GET(GENMASK(4, 0), edx);
	pmu->width = FIELD_GET(GENMASK(23, 16), eax);
	fixed_width = FIELD_GET(GENMASK(12, 5), edx);
	if (pmu->width < 32 || pmu->width > 64 || rdmsrl_safe(MSR_CORE_PERF_GLOBAL_CTRL, &value) ||
	    !x86_perf_counter_probe(MSR_ARCH_PERFMON_EVENTSEL0 + nr_general - 1,
				    MSR_ARCH_PERFMON_PERFCTR0 + nr_general - 1))
		return "its registers do not work";

	intel.general_mask = GENMASK_ULL(pmu->width - 1, 0);
	if (fixed_width >= 32 && fixed_width <= 64) {
		pmu->fixed = ((BIT(nr_fixed) - 1) | (pmu->version >= 5 ? ecx : 0)) & FIXED_SLOTS;
		pmu->width = min(pmu->width, fixed_width);
		intel.fixed_mask = GENMASK_ULL(fixed_width - 1, 0);
	}
	pmu->slots = pmu->fixed | GENERAL(BIT(nr_general) - 1);

	/* A TSX transaction spoils this counter, unless all are made to abort. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
	    !boot_cpu_has(X86_FEATURE_RTM_ALWAYS_ABORT))
		pmu->slots &= ~GENERAL(BIT(3));

	pmu->events = events_present(eax, ebx, pmu->fixed);
	for (slot = 0; slot < PERF_COUNTER_MAX_SLOTS; slot++)
		pmu->index[slot] = slot < NR_FIXED ? RDPMC_FIXED | slot : slot - NR_FIXED;

	/* A plain write takes 32 bits, and extends their sign. */
	if (has_full_width_writes()) {
		intel.counter_msr = MSR_IA32_PMC0;
		pmu->max_period = BIT_ULL(pmu->width - 1) - 1;
	} else {
		intel.counter_msr = MSR_ARCH_PERFMON_PERFCTR0;
		pmu->max_period = S32_MAX;
	}
	intel.slots = pmu->slots;

	pmu->name = "intel";
	pmu->global = true;
	pmu->encode = intel_encode;
	pmu->reset = intel_reset;
	pmu->program = intel_program;
	pmu->write = intel_write;
	pmu->run = intel_run;
	pmu->ack = intel_ack;
	pmu->dump = intel_dump;
	return NULL;
}
