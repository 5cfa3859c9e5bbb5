// SPDX-License-Identifier: GPL-2.0
/* Give each block's trace to the timing model, and what comes of it to the PMU. */
#include "qemu/osdep.h"
#include "pmu/model.h"
#include "pmu/translate.h"

/* With less room, the PMU may need to look before its own budget runs out. */
#define AMPLE_ROOM	BIT(32)

/* The kernel's price is not split into causes, so all of it counts as work. */
void sim_take_events(struct sim *sim)
{
	struct timing_core *core;

	if (!sim->cpu)
		return;
	core = &sim->cpu->core;
	timing_take_events(core, sim->user_events);
	sim->kernel_events[EVENT_ISSUE_TICKS] = core->kernel_ticks - sim->kernel_ticks_taken;
	sim->kernel_ticks_taken = core->kernel_ticks;
	sim->ticks_taken = core->retired;
}

void sim_plan_look(struct sim *sim)
{
	sim->look_at = sim->room < AMPLE_ROOM ? 0 : MIN(sim_turn_ticks(sim), sim->sample_at);
}

void sim_set_room(struct sim *sim, uint64_t room)
{
	sim->room = room;
	sim_plan_look(sim);
}

/* No event has happened more often than this, since the PMU last took them. */
static uint64_t most_events(const struct sim *sim)
{
	const struct timing_core *core = &sim->cpu->core;
	uint64_t sum = DIV_ROUND_UP(core->retired - sim->ticks_taken, TICKS_PER_CYCLE);

	sum += core->work.loads + core->work.stores;
	for (int i = 0; i < EVENT_ISSUE_TICKS; i++)
		sum += core->memory.events[i];
	return sum;
}

/* See whether a counter may overflow, or the CPU's turn has ended. */
void sim_look(CPUX86State *env)
{
	struct sim *sim = &env->pmu->sim;

	if (most_events(sim) > sim->room)
		sim->out_of_room(env);
	if (sim->cpu->core.retired >= sim_turn_ticks(sim))
		cpu_exit(env_cpu(env));
}

static void play_string(struct sim *sim, int direction)
{
	const struct sim_trace *trace = &sim->trace;
	uint64_t mask = MAKE_64BIT_MASK(0, extract32(trace->string, SIM_ADDRESS_SHIFT, 8));
	struct timing_string string = {
		.source = trace->si & mask,
		.destination = trace->di & mask,
		.count = (trace->count - trace->left) & mask,
		.stride = direction * (int)extract32(trace->string, SIM_ELEMENT_SHIFT, 8),
		.reads_source = trace->string & SIM_READS_SI,
		.reads_destination = trace->string & SIM_READS_DI,
		.writes_destination = trace->string & SIM_WRITES_DI,
	};

	trace->timing.block->address = trace->timing.address;
	timing_play_string(sim->core, trace->timing.block, &string);
}

/* Catch up with the block, of which @retired instructions have retired. */
void helper_sim_play(CPUX86State *env, uint64_t retired, uint64_t outcome)
{
	struct sim *sim = &env->pmu->sim;
	struct sim_trace *trace = &sim->trace;

	if (sim->core) {
		if (retired > trace->played)
			timing_play_part(sim->core, &trace->timing, trace->played, retired,
					 outcome);
		if (trace->string)
			play_string(sim, env->df);
		sim_sample(env, trace->timing.block);
		sim_look(env);
	}
	trace->played = MAX(trace->played, retired);
	trace->string = 0;
}

/* The same, for a block that has no string and no exit before its end */
void sim_play_whole(CPUX86State *env, uint64_t retired, uint64_t outcome)
{
	struct sim *sim = &env->pmu->sim;

	if (likely(sim->core) &&
	    unlikely(timing_play(sim->core, &sim->trace.timing, outcome) >= sim->look_at)) {
		sim_sample(env, sim->trace.timing.block);
		sim_look(env);
	}
}

/* The block is left in the middle, perhaps in the middle of a string. */
void sim_unwind(CPUX86State *env, unsigned int retired)
{
	env->pmu->sim.trace.left = env->regs[R_ECX];
	helper_sim_play(env, retired, 0);
}

/* An INT retires outside its block. */
void sim_play_int(struct sim *sim)
{
	struct timing_trace *trace = &sim->trace.timing;

	if (!sim->core)
		return;
	timing_touch(&sim_machine->shared, trace->block);
	trace->block->address = trace->address;
	trace->block->costs[TIMING_INSTRUCTIONS]++;
}
