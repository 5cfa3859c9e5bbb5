// SPDX-License-Identifier: GPL-2.0
/* The guest's requests to start and stop the totals; see guest.h. */
#include "qemu/osdep.h"
#include "pmu/model.h"

int sim_request(CPUX86State *env, uint32_t request)
{
	struct sim *sim = &env->pmu->sim;
	CPUState *cpu;

	if (!sim->totals_path)
		return ENODEV;

	/* This thread runs them all, so none of the others is in a block. */
	CPU_FOREACH(cpu)
		pmu_update(cpu_env(cpu)->pmu);

	switch (request) {
	case SIM_IGNORE:
		sim->block = NULL;
		CPU_FOREACH(cpu)
			cpu_env(cpu)->pmu->sim.space = -1;
		return sim_ignore(env->cr[3]);
	case SIM_START:
		CPU_FOREACH(cpu)
			sim_empty(&cpu_env(cpu)->pmu->sim);
		sim_clear_totals();
		return 0;
	case SIM_STOP:
		return sim_write_totals(sim->totals_path);
	default:
		return EINVAL;
	}
}
