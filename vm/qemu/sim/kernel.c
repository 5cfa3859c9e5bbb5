// SPDX-License-Identifier: GPL-2.0
/* Tell the timing model when a CPU enters the kernel or leaves it, by Linux's conventions. */
#include "qemu/osdep.h"
#include "pmu/model.h"
#include "pmu/translate.h"
#include "regions.h"
#include "timeline.h"

#define SYSCALL_VECTOR	0x80

static struct timing_call find_call(const CPUX86State *env, enum sim_entry entry)
{
	const target_ulong *regs = env->regs;

	if (entry == SIM_SYSCALL)
		return (struct timing_call){
			.number = regs[R_EAX],
			.arguments = {
				regs[R_EDI], regs[R_ESI], regs[R_EDX], regs[R_R10], regs[R_R8],
			},
			.stack = regs[R_ESP],
		};
	/* The vDSO puts into EBP what SYSCALL or SYSENTER would overwrite. */
	return (struct timing_call){
		.number = (uint32_t)regs[R_EAX],
		.is_32_bit = true,
		.arguments = {
			(uint32_t)regs[R_EBX],
			(uint32_t)regs[entry == SIM_SYSCALL_32 ? R_EBP : R_ECX],
			(uint32_t)regs[R_EDX], (uint32_t)regs[R_ESI],
		},
		.stack = (uint32_t)regs[entry == SIM_SYSENTER ? R_EBP : R_ESP],
	};
}

/* The block of user mode that the CPU is leaving, perhaps before its first instruction */
static struct timing_block *current_block(struct sim *sim)
{
	struct timing_trace *trace = &sim->trace.timing;

	trace->block->address = trace->address;
	return trace->block;
}

static void note_syscall(struct sim *sim, const struct timing_call *call)
{
	enum timing_effect effect = timing_find_syscall(call->number, call->is_32_bit)->effect;

	if (effect == SYSCALL_TIMES)
		sim_timeline_note_clock(sim->thread);
	sim_threads_note_call(sim->thread, effect, call);
}

void helper_sim_syscall(CPUX86State *env, uint32_t entry)
{
	struct timing_call call = find_call(env, entry);
	struct sim *sim = &env->pmu->sim;

	if (!sim->core)
		return;
	sim->caller = current_block(sim);
	if (sim->thread)
		note_syscall(sim, &call);
	timing_enter_syscall(sim->cpu, sim->caller, &call);
	sim_sample(env, sim->caller);
	sim_look(env);
}

/* The kernel takes page faults too, when it copies to a program's memory. */
static void take_page_fault(CPUX86State *env)
{
	struct sim *sim = &env->pmu->sim;
	struct timing_block *block = sim->caller;

	if (pmu_level(env->hflags) == PMU_USER && env->cr[2] != env->eip && sim->trace.timing.block)
		block = current_block(sim);
	timing_page_fault(sim->cpu, block ?: sim_machine->elsewhere, env->cr[2],
			  env->error_code & PG_ERROR_W_MASK);
	sim_look(env);
}

void sim_take_exception(CPUX86State *env)
{
	int vector = env_cpu(env)->exception_index;

	if (!sim_machine || sim_ignores(env))
		return;
	if (env->exception_is_int && vector == SYSCALL_VECTOR)
		helper_sim_syscall(env, SIM_INT_80);
	else if (!env->exception_is_int && vector == EXCP0E_PAGE)
		take_page_fault(env);
}

static void resume_thread(CPUX86State *env, struct sim *sim)
{
	bool is_64_bit = env->hflags & HF_CS64_MASK;
	struct timing_thread thread = {
		.root = env->cr[3] & TARGET_PAGE_MASK,
		.local_storage = env->segs[is_64_bit ? R_FS : R_GS].base,
		.stack = is_64_bit ? env->regs[R_ESP] : (uint32_t)env->regs[R_ESP],
	};
	int64_t result = is_64_bit ? (int64_t)env->regs[R_EAX] : (int32_t)env->regs[R_EAX];

	if (sim->totals_path) {
		sim->thread = sim_find_thread(&thread);
		sim_regions_follow(sim->thread);
	}
	sim_sample(env, timing_return(sim->cpu, &thread, result));
	sim_plan_look(sim);
	sim_look(env);
}

/* After each instruction by which the kernel may return to user mode */
void helper_sim_return(CPUX86State *env)
{
	struct sim *sim = &env->pmu->sim;

	if (pmu_level(env->hflags) != PMU_USER)
		return;
	sim->caller = NULL;
	sim->core = sim->cpu && !sim_ignores(env) ? &sim->cpu->core : NULL;
	if (sim->core)
		resume_thread(env, sim);
	if (sim_drives_clock && sim_turn_is_over(env_cpu(env)))
		cpu_exit(env_cpu(env));
}
