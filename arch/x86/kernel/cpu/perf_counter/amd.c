// SPDX-License-Identifier: GPL-2.0
/*
 * AMD's counters, from the K7 on: which registers there are, and which of them
 * can count an event.
 */
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/init.h>

#include <asm/cpufeature.h>
#include <asm/cpuid.h>
#include <asm/msr.h>
#include <asm/processor.h>

#include "amd.h"
#include "events.h"
#include "registers.h"

#define EVSEL_EVENT_HIGH	GENMASK_ULL(35, 32)

#define ZEN_FLOPS		0x003
#define ZEN_MERGE		0xfff
#define NORTHBRIDGE		0x0e0	/* bits that each of its events has */

static const struct x86_cache_event k7_cache[] = {
	CACHE(L1D, READ, 0x0040, 0x0141),	CACHE(L1D, PREFETCH, 0x0267, 0x0167),
	CACHE(L1I, READ, 0x0080, 0x0081),	CACHE(L1I, PREFETCH, 0x014b, 0),
	CACHE(LL, READ, 0x037d, 0x037e),	CACHE(LL, WRITE, 0x017f, 0),
	CACHE(DTLB, READ, 0x0040, 0x0746),	CACHE(ITLB, READ, 0x0080, 0x0385),
	CACHE(BPU, READ, 0x00c2, 0x00c3),	{}
};

/* The last level has a PMU of its own, which is not the core's. */
static const struct x86_cache_event zen_cache[] = {
	CACHE(L1D, READ, 0x0040, 0xc860),	CACHE(L1D, PREFETCH, 0xff5a, 0),
	CACHE(L1I, READ, 0x0080, 0x0081),	CACHE(DTLB, READ, 0xff45, 0xf045),
	CACHE(ITLB, READ, 0x0084, 0xff85),	CACHE(BPU, READ, 0x00c2, 0x00c3),
	{}
};

/* As on the K7, until find_events() has run */
static struct x86_events events __ro_after_init = {
	.generic = {
		[PERF_COUNTER_HW_CPU_CYCLES]			= 0x0076,
		[PERF_COUNTER_HW_INSTRUCTIONS]			= 0x00c0,
		[PERF_COUNTER_HW_CACHE_REFERENCES]		= 0x077d,
		[PERF_COUNTER_HW_CACHE_MISSES]			= 0x077e,
		[PERF_COUNTER_HW_BRANCH_INSTRUCTIONS]		= 0x00c2,
		[PERF_COUNTER_HW_BRANCH_MISSES]			= 0x00c3,
		[PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND]	= 0x00d0,
		[PERF_COUNTER_HW_STALLED_CYCLES_BACKEND]	= 0x00d1,
	},
	.cache		= k7_cache,
	.raw_bits	= EVSEL_RAW,
};

/* Family 15h wires each unit of the core to some counters. The first match holds. */
static const struct {
	u16 first, last;
	u8 counters;
} family_15h_constraints[] = {
	{ 0x003, 0x003, 0x08 }, { 0x00b, 0x00b, 0x08 }, { 0x00d, 0x00d, 0x08 },
	{ 0x000, 0x01f, 0x38 },				/* floating point */
	{ 0x023, 0x023, 0x07 }, { 0x02d, 0x02d, 0x08 }, { 0x02e, 0x02e, 0x09 },
	{ 0x031, 0x031, 0x07 }, { 0x043, 0x043, 0x07 }, { 0x045, 0x046, 0x07 },
	{ 0x054, 0x055, 0x07 },
	{ 0x020, 0x05f, 0x3f },				/* load, store and data cache */
	{ 0x08f, 0x08f, 0x01 }, { 0x187, 0x188, 0x01 },
	{ 0x060, 0x09f, 0x07 }, { 0x160, 0x19f, 0x07 },	/* L2 and instruction cache */
	{ 0x1c0, 0x1c0, 0x38 },
	{ 0x0c0, 0x0cf, 0x3f }, { 0x1c0, 0x1cf, 0x3f },	/* execution */
	{ 0x0db, 0x0df, 0x3f }, { 0x1d6, 0x1d6, 0x3f }, { 0x1d8, 0x1d8, 0x3f },
	{ 0x0d0, 0x0df, 0x07 }, { 0x1d0, 0x1df, 0x07 },	/* decoding */
};

static u32 family_15h_counters(u32 event, u32 umask)
{
	unsigned int i;

	/* These can then count more in one cycle than most counters can take. */
	if ((event == 0x000 && (umask & 0x0f) && (umask & 0xf0)) ||
	    (event == 0x004 && hweight8(umask) > 1))
		return BIT(3);
	if (event == 0x031 && hweight8(umask) > 1)
		return 0;

	for (i = 0; i < ARRAY_SIZE(family_15h_constraints); i++)
		if (event >= family_15h_constraints[i].first &&
		    event <= family_15h_constraints[i].last)
			return family_15h_constraints[i].counters;
	return 0;
}

static enum perf_counter_reason check_event(u32 event)
{
	bool zen = boot_cpu_data.x86 >= 0x17;

	/* Zen counts FLOPs on a pair of counters; before it, cores share a northbridge. */
	if (zen && event == ZEN_FLOPS)
		return PERF_COUNTER_REASON_SECOND_REGISTER;
	if (zen && event == ZEN_MERGE)
		return PERF_COUNTER_REASON_PSEUDO_EVENT;
	if (!zen && boot_cpu_data.x86 >= 0x0f && (event & NORTHBRIDGE) == NORTHBRIDGE)
		return PERF_COUNTER_REASON_MISCOUNTS;
	return 0;
}

static enum perf_counter_reason
amd_encode(const struct perf_counter_hw_event *event, unsigned int type, struct perf_counter_hw *hw)
{
	enum perf_counter_reason reason;
	u32 number, counters = ~0U;
	u64 code;

	reason = x86_event_code(&events, event->config, &code);
	if (reason)
		return reason;
	if (event->exclude_host && !x86_registers.knows_guests)
		return PERF_COUNTER_REASON_NOT_ON_THIS_CPU;

	number = FIELD_GET(EVSEL_EVENT_HIGH, code) << 8 | FIELD_GET(EVSEL_EVENT, code);
	if (boot_cpu_data.x86 == 0x15 && boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		counters = family_15h_counters(number, FIELD_GET(EVSEL_UMASK, code));

	hw->config = x86_event_select(event, code);
	hw->slots = X86_GENERAL_SLOTS(counters);
	hw->min_period = 2;
	return check_event(number);
}

/* 0 for the cores before Zen. Hygon's are the first Zen. */
static unsigned int __init zen_generation(void)
{
	if (boot_cpu_data.x86 > 0x1a)
		return 7;
	if (boot_cpu_data.x86 == 0x1a)
		return boot_cpu_has(X86_FEATURE_ZEN5) ? 5 : 6;
	if (boot_cpu_data.x86 == 0x19)
		return boot_cpu_has(X86_FEATURE_ZEN4) ? 4 : 3;
	if (boot_cpu_data.x86 >= 0x17)
		return boot_cpu_has(X86_FEATURE_ZEN2) ? 2 : 1;
	return 0;
}

static void __init find_events(struct perf_counter_pmu *pmu)
{
	static const char * const names[] = {
		"k7", "zen", "zen2", "zen3", "zen4", "zen5", "zen6", "unknown"
	};
	unsigned int zen = zen_generation();

	pmu->microarchitecture[0] = names[zen];
	if (boot_cpu_data.x86 >= 0x10)
		events.raw_bits |= EVSEL_EVENT_HIGH;
	if (!zen)
		return;

	events.cache = zen_cache;
	events.generic[PERF_COUNTER_HW_CACHE_REFERENCES] = 0xff60;
	events.generic[PERF_COUNTER_HW_CACHE_MISSES] = 0x0964;
	events.generic[PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND] = zen == 1 ? 0x0287 : 0x00a9;
	events.generic[PERF_COUNTER_HW_STALLED_CYCLES_BACKEND] = zen == 1 ? 0x0187 : 0;
	if (zen >= 4)
		events.generic[PERF_COUNTER_HW_REF_CYCLES] = 0x100000120ULL;
}

static void __init find_registers(struct perf_counter_pmu *pmu)
{
	unsigned int nr = 6;

	pmu->version = 1;
	if (!boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		x86_describe_general(pmu, MSR_K7_EVNTSEL0, MSR_K7_PERFCTR0, 1, AMD_COUNTER_WIDTH);
		pmu->slots = X86_GENERAL_SLOTS(0xf);
		return;
	}

	x86_describe_general(pmu, MSR_F15H_PERF_CTL, MSR_F15H_PERF_CTR, 2, AMD_COUNTER_WIDTH);
	if (boot_cpu_has(X86_FEATURE_PERFMON_V2)) {
		pmu->version = 2;
		nr = FIELD_GET(GENMASK(3, 0), cpuid_ebx(0x80000022));
		x86_registers.global_control = MSR_AMD64_PERF_CNTR_GLOBAL_CTL;
		x86_registers.status = MSR_AMD64_PERF_CNTR_GLOBAL_STATUS;
		x86_registers.status_clear = MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR;
	}
	pmu->slots = X86_GENERAL_SLOTS(BIT(nr) - 1);
}

const char *__init amd_perf_counter_init(struct perf_counter_pmu *pmu)
{
	if (boot_cpu_data.x86 < 6)
		return "older than the K7";

	find_registers(pmu);
	if (!pmu->slots || !x86_slot_works(__fls(pmu->slots)))
		return "its registers do not work";

	find_events(pmu);
	x86_registers.late_nmis = true;
	x86_registers.knows_guests = boot_cpu_data.x86 >= 0x10;
	pmu->name = "amd";
	pmu->nr_cpu_types = 1;
	pmu->width = AMD_COUNTER_WIDTH;
	pmu->max_period = BIT_ULL(AMD_COUNTER_WIDTH - 1) - 1;
	pmu->encode = amd_encode;
	return NULL;
}
