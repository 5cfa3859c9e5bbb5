// SPDX-License-Identifier: GPL-2.0
/* The guest's requests to start and stop the totals; see guest.h. */
#include "qemu/osdep.h"
#include "pmu/model.h"

int sim_request(CPUX86State *env, uint32_t request)
{
	struct sim *sim = &env->pmu->sim;
	CPUState *cpu;

	if (!sim->totals_path)
		return -ENODEV;

	/* This thread runs all CPUs, so none of the others is in a block. */
	switch (request) {
	case SIM_IGNORE:
		CPU_FOREACH(cpu) {
			cpu_env(cpu)->pmu->sim.space = SIM_NO_SPACE;
			cpu_env(cpu)->pmu->sim.plain_space = SIM_NO_SPACE;
		}
		return sim_ignore(env->cr[3]);
	case SIM_START:
		CPU_FOREACH(cpu)
			sim_empty(&cpu_env(cpu)->pmu->sim);
		sim_clear_totals();
		return 0;
	case SIM_STOP:
		return sim_write_totals(sim->totals_path);
	default:
		return -EINVAL;
	}
}
