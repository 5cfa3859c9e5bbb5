// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters on AMD, from the K7 on.
 *
 * With PerfMonV2 a global control starts and stops counters. Before that, each
 * has only the enable bit of its event select, and its top bit to show an overflow.
 */
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/init.h>
#include <linux/percpu.h>

#include <asm/msr.h>
#include <asm/processor.h>

#include "amd.h"
#include "evsel.h"

#define WIDTH			48
#define EVSEL_EVENT_HIGH	GENMASK_ULL(35, 32)

#define ZEN_FLOPS		0x003
#define ZEN_MERGE		0xfff
#define NORTHBRIDGE		0x0e0	/* bits that each of its events has */

static u64 generic_codes[PERF_COUNTER_HW_MAX] __ro_after_init = {
	[PERF_COUNTER_HW_CPU_CYCLES]		= 0x0076,
	[PERF_COUNTER_HW_INSTRUCTIONS]		= 0x00c0,
	[PERF_COUNTER_HW_CACHE_REFERENCES]	= 0x077d,
	[PERF_COUNTER_HW_CACHE_MISSES]		= 0x077e,
	[PERF_COUNTER_HW_BRANCH_INSTRUCTIONS]	= 0x00c2,
	[PERF_COUNTER_HW_BRANCH_MISSES]		= 0x00c3,
};

static struct {
	unsigned int nr, stride;
	u32 evsel_msr, counter_msr;	/* of the first counter */
	u64 raw_bits;
	bool global;
} amd __ro_after_init;

/* Without the enable bit */
static DEFINE_PER_CPU(u64 [PERF_COUNTER_MAX_SLOTS], event_selects);

/* Family 15h wires each unit of the core to some counters. The first match holds. */
static const struct {
	u16 first, last;
	u8 slots;
} family_15h_wiring[] = {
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

static u32 family_15h_slots(u32 event, u32 umask)
{
	unsigned int i;

	/* These can then count more in one cycle than most counters can take. */
	if ((event == 0x000 && (umask & 0x0f) && (umask & 0xf0)) ||
	    (event == 0x004 && hweight8(umask) > 1))
		return BIT(3);
	if (event == 0x031 && hweight8(umask) > 1)
		return 0;

	for (i = 0; i < ARRAY_SIZE(family_15h_wiring); i++)
		if (event >= family_15h_wiring[i].first && event <= family_15h_wiring[i].last)
			return family_15h_wiring[i].slots;
	return 0;
}

static u32 slots_for(u64 config)
{
	u32 event = FIELD_GET(EVSEL_EVENT_HIGH, config) << 8 | FIELD_GET(EVSEL_EVENT, config);

	if (boot_cpu_data.x86 == 0x15 && amd.nr == 6)
		return family_15h_slots(event, FIELD_GET(EVSEL_UMASK, config));

	/* Zen counts FLOPs on a pair of counters; before it, cores share a northbridge. */
	if (boot_cpu_data.x86 >= 0x17 ? event == ZEN_FLOPS || event == ZEN_MERGE :
	    boot_cpu_data.x86 >= 0x0f && (event & NORTHBRIDGE) == NORTHBRIDGE)
		return 0;
	return BIT(amd.nr) - 1;
}

static int amd_encode(const struct perf_counter_hw_event *event, struct perf_counter_hw *hw)
{
	int err = x86_perf_counter_encode(event, generic_codes, amd.raw_bits, hw);

	hw->slots = slots_for(hw->config);
	hw->min_period = 2;
	return err;
}

static __always_inline void write_evsel(unsigned int slot, u64 value)
{
	wrmsrl(amd.evsel_msr + slot * amd.stride, value);
}

static void amd_write(unsigned int slot, s64 value)
{
	wrmsrl(amd.counter_msr + slot * amd.stride, value & GENMASK_ULL(WIDTH - 1, 0));
}

static void amd_program(unsigned int slot, u64 config)
{
	__this_cpu_write(event_selects[slot], config);
}

static void amd_run(u32 slots, u32 before)
{
	const u64 *selects = *this_cpu_ptr(&event_selects);
	u32 left;

	for (left = before & ~slots; left; left &= left - 1)
		write_evsel(__ffs(left), selects[__ffs(left)]);
	for (left = slots & ~before; left; left &= left - 1)
		write_evsel(__ffs(left), selects[__ffs(left)] | EVSEL_ENABLE);
}

static void amd_v2_program(unsigned int slot, u64 config)
{
	write_evsel(slot, config | EVSEL_ENABLE);
}

static void amd_v2_run(u32 slots, u32 before)
{
	wrmsrl(MSR_AMD64_PERF_CNTR_GLOBAL_CTL, slots);
}

static bool amd_v2_ack(void)
{
	u64 status;

	rdmsrl(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS, status);
	status &= BIT(amd.nr) - 1;
	if (status)
		wrmsrl(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR, status);
	return status;
}

static void amd_reset(bool ours)
{
	unsigned int slot;

	if (amd.global)
		wrmsrl(MSR_AMD64_PERF_CNTR_GLOBAL_CTL, 0);
	for (slot = 0; slot < amd.nr; slot++) {
		write_evsel(slot, 0);
		amd_write(slot, 0);
	}
	if (amd.global)
		amd_v2_ack();
}

static void amd_dump(void)
{
	unsigned int slot;

	if (amd.global) {
		x86_perf_counter_dump_msr("global control", 0, MSR_AMD64_PERF_CNTR_GLOBAL_CTL);
		x86_perf_counter_dump_msr("global status", 0, MSR_AMD64_PERF_CNTR_GLOBAL_STATUS);
	}
	for (slot = 0; slot < amd.nr; slot++) {
		x86_perf_counter_dump_msr("event select", slot, amd.evsel_msr + slot * amd.stride);
		x86_perf_counter_dump_msr("counter", slot, amd.counter_msr + slot * amd.stride);
	}
}

static void __init find_registers(void)
{
	bool core = boot_cpu_has(X86_FEATURE_PERFCTR_CORE);

	amd.nr = core ? 6 : 4;
	amd.stride = core ? 2 : 1;
	amd.evsel_msr = core ? MSR_F15H_PERF_CTL : MSR_K7_EVNTSEL0;
	amd.counter_msr = core ? MSR_F15H_PERF_CTR : MSR_K7_PERFCTR0;
	amd.raw_bits = EVSEL_RAW | (boot_cpu_data.x86 >= 0x10 ? EVSEL_EVENT_HIGH : 0);

	amd.global = core && boot_cpu_has(X86_FEATURE_PERFMON_V2);
	if (amd.global)
		amd.nr = FIELD_GET(GENMASK(3, 0), cpuid_ebx(0x80000022));
}

const char *__init amd_perf_counter_init(struct perf_counter_pmu *pmu)
{
	unsigned int i, last;

	if (boot_cpu_data.x86 < 6)
		return "older than the K7";

	find_registers();
	last = (amd.nr - 1) * amd.stride;
	if (!amd.nr || !x86_perf_counter_probe(amd.evsel_msr + last, amd.counter_msr + last))
		return "its registers do not work";

	if (boot_cpu_data.x86 >= 0x17) {
		generic_codes[PERF_COUNTER_HW_CACHE_REFERENCES] = 0xff60;
		generic_codes[PERF_COUNTER_HW_CACHE_MISSES] = 0x0964;
	}
	if (boot_cpu_has(X86_FEATURE_ZEN4) || boot_cpu_data.x86 >= 0x1a)
		generic_codes[PERF_COUNTER_HW_REF_CYCLES] = 0x100000120ULL;

	for (i = 0; i < PERF_COUNTER_HW_MAX; i++)
		if (generic_codes[i])
			pmu->events |= BIT(i);
	for (i = 0; i < amd.nr; i++)
		pmu->index[i] = i;

	pmu->name = "amd";
	pmu->global = amd.global;
	pmu->version = amd.global ? 2 : 1;
	pmu->width = WIDTH;
	pmu->slots = BIT(amd.nr) - 1;
	pmu->max_period = BIT_ULL(WIDTH - 1) - 1;
	pmu->encode = amd_encode;
	pmu->reset = amd_reset;
	pmu->program = amd.global ? amd_v2_program : amd_program;
	pmu->write = amd_write;
	pmu->run = amd.global ? amd_v2_run : amd_run;
	pmu->ack = amd.global ? amd_v2_ack : NULL;
	pmu->dump = amd_dump;
	return NULL;
}
