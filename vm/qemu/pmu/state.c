// SPDX-License-Identifier: GPL-2.0
/* What a snapshot of the machine keeps of a PMU. All else follows from it. */
#include "qemu/osdep.h"
#include "migration/vmstate.h"
#include "model.h"
#include "translate.h"

static const VMStateDescription counter_state = {
	.name = "pmu/counter",
	.fields = (const VMStateField[]) {
		VMSTATE_UINT64(value, struct pmu_counter),
		VMSTATE_UINT64(select, struct pmu_counter),
		VMSTATE_UINT64(reload_after, struct pmu_counter),
		VMSTATE_UINT64(reload, struct pmu_counter),
		VMSTATE_UINT32(fraction, struct pmu_counter),
		VMSTATE_END_OF_LIST()
	},
};

static bool simulates(void *pmu)
{
	return ((struct X86PMU *)pmu)->sim.enabled;
}

/* The totals by address are not kept: a guest starts them afresh. */
static const VMStateDescription simulation_state = {
	.name = "pmu/simulation",
	.needed = simulates,
	.fields = (const VMStateField[]) {
		VMSTATE_BUFFER_UNSAFE(sim.code, struct X86PMU, 0, sizeof_field(struct sim, code)),
		VMSTATE_BUFFER_UNSAFE(sim.data, struct X86PMU, 0, sizeof_field(struct sim, data)),
		VMSTATE_BUFFER_UNSAFE(sim.tlb, struct X86PMU, 0, sizeof_field(struct sim, tlb)),
		VMSTATE_BUFFER_POINTER_UNSAFE(sim.last_level, struct X86PMU, 0,
					      SIM_LL_LINES * sizeof(uint32_t)),
		VMSTATE_UINT64(sim.history, struct X86PMU),
		VMSTATE_BUFFER(sim.counters, struct X86PMU),
		VMSTATE_UINT64_ARRAY(sim.targets, struct X86PMU, SIM_TARGETS),
		VMSTATE_END_OF_LIST()
	},
};

static int before_saving(void *pmu)
{
	pmu_update(pmu);
	return 0;
}

static int after_loading(void *opaque, int version)
{
	struct X86PMU *pmu = opaque;

	pmu_decode(pmu);
	helper_pmu_poll(&pmu->cpu->env);
	return 0;
}

const VMStateDescription pmu_state = {
	.name = "pmu",
	.pre_save = before_saving,
	.post_load = after_loading,
	.fields = (const VMStateField[]) {
		VMSTATE_STRUCT_ARRAY(counters, struct X86PMU, PMU_MAX_COUNTERS, 0, counter_state,
				     struct pmu_counter),
		VMSTATE_UINT64(global_control, struct X86PMU),
		VMSTATE_UINT64(global_status, struct X86PMU),
		VMSTATE_UINT64(fixed_control, struct X86PMU),
		VMSTATE_BOOL(freezes_in_smm, struct X86PMU),
		VMSTATE_BOOL(aborts_transactions, struct X86PMU),
		VMSTATE_UINT32(skid_left, struct X86PMU),
		VMSTATE_BOOL(skid_is_nmi, struct X86PMU),
		VMSTATE_UINT32(msr_reads, struct X86PMU),
		VMSTATE_UINT32(msr_writes, struct X86PMU),
		VMSTATE_UINT32(rdpmcs, struct X86PMU),
		VMSTATE_END_OF_LIST()
	},
	.subsections = (const VMStateDescription * const []) { &simulation_state, NULL },
};
