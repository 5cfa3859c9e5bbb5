// SPDX-License-Identifier: GPL-2.0
/*
 * Intel's architectural perfmon, version 2 and later: which registers each CPU
 * has, and which of them can count an event.
 */
#include <linux/bitfield.h>
#include <linux/cpu_smt.h>
#include <linux/init.h>
#include <linux/minmax.h>
#include <linux/nospec.h>

#include <asm/cpufeature.h>
#include <asm/cpuid.h>
#include <asm/msr.h>
#include <asm/perf_event.h>
#include <asm/processor.h>

#include "intel.h"
#include "intel_models.h"
#include "registers.h"

#define LEAF_PERFMON		0x0a
#define LEAF_CORE_TYPE		0x1a
#define LEAF_PERFMON_EXT	0x23
#define SUBLEAF_COUNTERS	1

#define CORE_TYPE		GENMASK(31, 24)
#define CORE_TYPE_ATOM		0x20

#define CAP_SMM_FREEZE		BIT_ULL(12)
#define CAP_FULL_WIDTH		BIT_ULL(13)
#define RDPMC_FIXED		BIT(30)

#define EVSEL_EQUAL		BIT_ULL(36)
#define EVSEL_UMASK2		GENMASK_ULL(47, 40)

#define ALL_RETIRED		0x01c0	/* INST_RETIRED.ALL */

struct generic_event {
	u8 id;
	u16 code;
};

/* In the order of their bits in EBX of leaf 0xA */
static const struct generic_event architectural[] __initconst = {
	{ PERF_COUNTER_HW_CPU_CYCLES,		INTEL_CYCLES },
	{ PERF_COUNTER_HW_INSTRUCTIONS,		INTEL_INSTRUCTIONS },
	{ PERF_COUNTER_HW_BUS_CYCLES,		INTEL_REF_CLOCK },
	{ PERF_COUNTER_HW_CACHE_REFERENCES,	0x4f2e },
	{ PERF_COUNTER_HW_CACHE_MISSES,		0x412e },
	{ PERF_COUNTER_HW_BRANCH_INSTRUCTIONS,	0x00c4 },
	{ PERF_COUNTER_HW_BRANCH_MISSES,	0x00c5 },
};

static struct {
	const struct intel_core *model;
	struct x86_events events;
	struct perf_counter_hw generic[PERF_COUNTER_HW_MAX];	/* in neither mode */
} types[PERF_COUNTER_MAX_CPU_TYPES] __ro_after_init;

/* What leaf 0xA shows, which all cores have; and those that we may use at all */
static u32 common_slots __ro_after_init;
static u32 usable_slots __ro_after_init;

static enum perf_counter_reason check_code(const struct intel_core *model, u64 code)
{
	u8 event = FIELD_GET(EVSEL_EVENT, code);
	const u16 *other;

	/* Tools use event 0 to name the fixed counters and the top-down metrics. */
	if (!event && code != INTEL_REF_CYCLES)
		return PERF_COUNTER_REASON_PSEUDO_EVENT;

	for (other = model->need_msr; other && *other; other++)
		if (*other == (code & (EVSEL_EVENT | EVSEL_UMASK)))
			return PERF_COUNTER_REASON_SECOND_REGISTER;

	if (model->spoils_sibling && event >= 0xd0 && event <= 0xd3 && cpu_smt_possible())
		return PERF_COUNTER_REASON_MISCOUNTS;
	return 0;
}

static u32 general_slots_for(const struct intel_core *model, u64 code)
{
	u8 event = FIELD_GET(EVSEL_EVENT, code);
	const struct intel_constraint *row;

	if (code == INTEL_REF_CYCLES)
		return 0;

	for (row = model->constraints; row && row->counters; row++)
		if (event >= row->first && event <= (row->last ?: row->first) &&
		    (code & row->bits) == row->value)
			return X86_GENERAL_SLOTS(row->counters);
	return X86_GENERAL_SLOTS(~0U);
}

static u32 fixed_slot_for(const struct intel_core *model, u64 code)
{
	unsigned int slot;

	for (slot = 0; slot < X86_FIRST_GENERAL_SLOT; slot++)
		if (model->fixed[slot] == code)
			return BIT(slot);
	return 0;
}

/* Fill in @hw, but for the modes that it counts. */
static enum perf_counter_reason look_up(u64 config, unsigned int type, struct perf_counter_hw *hw)
{
	const struct intel_core *model = types[type].model;
	enum perf_counter_reason reason;
	u64 code;

	reason = x86_event_code(&types[type].events, config, &code) ?: check_code(model, code);
	if (reason)
		return reason;

	/* Newer cores can count these on a general counter as well. */
	if (code == INTEL_REF_CYCLES)
		code = model->fixed[2];

	hw->config = code;
	hw->slots = fixed_slot_for(model, code) | general_slots_for(model, code);
	hw->min_period = model->min_period ?: 2;
	if ((code & (EVSEL_EVENT | EVSEL_UMASK)) == ALL_RETIRED) {
		hw->min_period = max(hw->min_period, model->all_retired_period);
		hw->period_mask = model->all_retired_mask;
	}
	return 0;
}

/* Most opens are of generic events, which were looked up at boot. */
static enum perf_counter_reason
intel_encode(const struct perf_counter_hw_event *event, unsigned int type,
	     struct perf_counter_hw *hw)
{
	unsigned long id = event->config;

	if (event->config < PERF_COUNTER_HW_MAX)
		*hw = types[type].generic[array_index_nospec(id, PERF_COUNTER_HW_MAX)];
	else
		hw->refusal = look_up(event->config, type, hw);

	hw->config = x86_event_select(event, hw->config);
	return hw->refusal;
}

static bool is_efficiency_core(void)
{
	return boot_cpu_data.cpuid_level >= LEAF_CORE_TYPE &&
	       FIELD_GET(CORE_TYPE, cpuid_eax(LEAF_CORE_TYPE)) == CORE_TYPE_ATOM;
}

static u32 slots_of_this_cpu(const struct intel_core *model)
{
	u32 general, fixed, ecx, edx;

	if (boot_cpu_has(X86_FEATURE_ARCH_PERFMON_EXT)) {
		cpuid_count(LEAF_PERFMON_EXT, 0, &general, &fixed, &ecx, &edx);
		if (general & BIT(SUBLEAF_COUNTERS)) {
			cpuid_count(LEAF_PERFMON_EXT, SUBLEAF_COUNTERS, &general, &fixed,
				    &ecx, &edx);
			return X86_GENERAL_SLOTS(general) | (fixed & X86_FIXED_SLOTS);
		}
	}

	/* A hypervisor need not pass on what the leaf hides. */
	if (model->hides_counters && boot_cpu_has(X86_FEATURE_HYBRID_CPU) &&
	    x86_slot_exists(3) && x86_slot_exists(X86_FIRST_GENERAL_SLOT + 7))
		return X86_GENERAL_SLOTS(0xff) | 0xf;
	return common_slots;
}

static unsigned int intel_identify(u32 *slots)
{
	unsigned int type = boot_cpu_has(X86_FEATURE_HYBRID_CPU) && is_efficiency_core();

	*slots = slots_of_this_cpu(types[type].model) & usable_slots;
	return type;
}

static void __init find_events(struct x86_events *events, const struct intel_core *model,
			       unsigned int version)
{
	unsigned int bit, known = FIELD_GET(GENMASK(31, 24), cpuid_eax(LEAF_PERFMON));
	u32 missing = cpuid_ebx(LEAF_PERFMON), eax, extras, ecx, edx;

	for (bit = 0; bit < ARRAY_SIZE(architectural) && bit < known; bit++)
		if (!(missing & BIT(bit)))
			events->generic[architectural[bit].id] = architectural[bit].code;
	events->generic[PERF_COUNTER_HW_REF_CYCLES] = INTEL_REF_CYCLES;
	events->generic[PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND] = model->stalled_frontend;
	events->generic[PERF_COUNTER_HW_STALLED_CYCLES_BACKEND] = model->stalled_backend;
	events->cache = model->cache;
	events->raw_bits = EVSEL_RAW;

	/* Before version 6, some cores of a hybrid may lack what this one has. */
	if (version >= 6 && boot_cpu_has(X86_FEATURE_ARCH_PERFMON_EXT)) {
		cpuid_count(LEAF_PERFMON_EXT, 0, &eax, &extras, &ecx, &edx);
		events->raw_bits |= (extras & BIT(0) ? EVSEL_UMASK2 : 0) |
				    (extras & BIT(1) ? EVSEL_EQUAL : 0);
	}
}

static const char *__init find_cpu_types(struct perf_counter_pmu *pmu)
{
	bool hybrid = boot_cpu_has(X86_FEATURE_HYBRID_CPU);
	unsigned int type, id;

	pmu->nr_cpu_types = hybrid ? 2 : 1;
	for (type = 0; type < pmu->nr_cpu_types; type++) {
		const struct intel_core *model = intel_find_core(hybrid ? type :
									  is_efficiency_core());

		if (model->unusable)
			return model->unusable;
		types[type].model = model;
		find_events(&types[type].events, model, pmu->version);
		pmu->microarchitecture[type] = model->name;
		for (id = 0; id < PERF_COUNTER_HW_MAX; id++)
			types[type].generic[id].refusal =
				look_up(id, type, &types[type].generic[id]);
	}
	return NULL;
}

static u64 __init read_capabilities(void)
{
	u64 capabilities;

	if (!boot_cpu_has(X86_FEATURE_PDCM) ||
	    rdmsrl_safe(MSR_IA32_PERF_CAPABILITIES, &capabilities))
		return 0;
	return capabilities;
}

static void __init find_registers(struct perf_counter_pmu *pmu, unsigned int general_width,
				  unsigned int fixed_width)
{
	u64 capabilities = read_capabilities();
	bool v6 = pmu->version >= 6, full_width = v6 || (capabilities & CAP_FULL_WIDTH);
	u32 counter = full_width ? MSR_IA32_PMC0 : MSR_ARCH_PERFMON_PERFCTR0;
	unsigned int nr;

	for (nr = 0; nr < X86_FIRST_GENERAL_SLOT; nr++) {
		x86_describe_slot(nr, 0, v6 ? MSR_IA32_PMC_V6_FX0_CTR + nr * MSR_IA32_PMC_V6_STEP :
					      MSR_CORE_PERF_FIXED_CTR0 + nr, fixed_width);
		pmu->index[nr] = RDPMC_FIXED | nr;
	}
	if (v6)
		x86_describe_general(pmu, MSR_IA32_PMC_V6_GP0_CFG_A, MSR_IA32_PMC_V6_GP0_CTR,
				     MSR_IA32_PMC_V6_STEP, general_width);
	else
		x86_describe_general(pmu, MSR_ARCH_PERFMON_EVENTSEL0, counter, 1, general_width);

	x86_registers.may_reload = v6;
	x86_registers.global_control = MSR_CORE_PERF_GLOBAL_CTRL;
	x86_registers.status = MSR_CORE_PERF_GLOBAL_STATUS;
	x86_registers.status_clear = MSR_CORE_PERF_GLOBAL_OVF_CTRL;

	/* A plain write takes 32 bits, and extends their sign. */
	pmu->max_period = full_width ? BIT_ULL(pmu->width - 1) - 1 : S32_MAX;

	/*
	 * perf_events has the counters stop for an SMI. On its way out, the SMI then
	 * sets every bit of the global control, whatever it held before.
	 */
	pmu->may_restart = capabilities & CAP_SMM_FREEZE;
}

static bool __init is_sane_width(unsigned int width)
{
	return width >= 32 && width <= 64;
}

const char *__init intel_perf_counter_init(struct perf_counter_pmu *pmu)
{
	unsigned int nr_general, general_width, fixed_width;
	u32 eax, ebx, ecx, edx;
	const char *problem;
	u64 value;

	if (!boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		return "no architectural perfmon";

	cpuid(LEAF_PERFMON, &eax, &ebx, &ecx, &edx);
	pmu->version = FIELD_GET(GENMASK(7, 0), eax);
	if (pmu->version < 2)
		return "perfmon version 1";

	problem = find_cpu_types(pmu);
	if (problem)
		return problem;

	nr_general = min_t(u32, FIELD_GET(GENMASK(15, 8), eax), X86_MAX_GENERAL);
	general_width = FIELD_GET(GENMASK(23, 16), eax);
	fixed_width = FIELD_GET(GENMASK(12, 5), edx);
	if (!nr_general || !is_sane_width(general_width))
		return "its registers do not work";

	usable_slots = X86_GENERAL_SLOTS(~0U);
	if (is_sane_width(fixed_width))
		usable_slots |= X86_FIXED_SLOTS;
	else
		fixed_width = general_width;

	/* A TSX transaction spoils this counter, so all must abort while it is in use. */
	if (boot_cpu_has(X86_FEATURE_TSX_FORCE_ABORT) &&
	    !boot_cpu_has(X86_FEATURE_RTM_ALWAYS_ABORT))
		pmu->transient = X86_GENERAL_SLOTS(BIT(X86_TSX_COUNTER));

	common_slots = (BIT(FIELD_GET(GENMASK(4, 0), edx)) - 1) | (pmu->version >= 5 ? ecx : 0);
	common_slots = (common_slots & X86_FIXED_SLOTS) | X86_GENERAL_SLOTS(BIT(nr_general) - 1);
	pmu->slots = common_slots & usable_slots;
	pmu->width = min(general_width, fixed_width);

	find_registers(pmu, general_width, fixed_width);
	if (rdmsrl_safe(MSR_CORE_PERF_GLOBAL_CTRL, &value) ||
	    !x86_slot_works(__fls(pmu->slots)))
		return "its registers do not work";

	pmu->name = "intel";
	pmu->encode = intel_encode;
	pmu->identify = intel_identify;
	return NULL;
}
