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

/* A snapshot is taken before the guest starts the timing model, so only the turns are kept. */
static const VMStateDescription simulation_state = {
	.name = "pmu/simulation",
	.needed = simulates,
	.fields = (const VMStateField[]) {
		VMSTATE_INT64(sim.turn.idle_ns, struct X86PMU),
		VMSTATE_INT64(sim.turn.end_ns, struct X86PMU),
		VMSTATE_INT64(sim.turn.paused_until_ns, struct X86PMU),
		VMSTATE_BOOL(sim.turn.is_on, struct X86PMU),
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
