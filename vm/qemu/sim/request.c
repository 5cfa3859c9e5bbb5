// SPDX-License-Identifier: GPL-2.0
/* Setting the simulation up, and the guest's requests to start and stop it; see guest.h. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "hw/boards.h"
#include "system/cpu-timers.h"
#include "pmu/model.h"
#include "pmu/translate.h"
#include "regions.h"
#include "timeline.h"

struct timing_machine *sim_machine;

static int64_t start_ns;
static uint64_t ignored[SIM_MAX_IGNORED];
static int ignored_count;

bool sim_set_up(struct sim *sim, Error **errp)
{
	unsigned int cpus = current_machine->smp.max_cpus;

	if (!sim->enabled && (sim->totals_path || sim->drives_clock))
		error_setg(errp, "pmu-totals and pmu-clock need pmu-simulate");
	else if (sim->enabled && (cpus > TIMING_MAX_CPUS || (cpus > 1 && qemu_tcg_mttcg_enabled())))
		error_setg(errp, "pmu-simulate needs at most %d CPUs, on one thread",
			   TIMING_MAX_CPUS);
	else if (sim->drives_clock && !icount_enabled())
		error_setg(errp, "pmu-clock needs -icount");
	sim_drives_clock = sim->drives_clock;
	return !*errp;
}

bool sim_ignores(const CPUX86State *env)
{
	for (int i = 0; i < ignored_count; i++)
		if (ignored[i] == env->cr[3])
			return true;
	return false;
}

static int ignore(CPUX86State *env)
{
	if (sim_ignores(env))
		return 0;
	if (ignored_count == SIM_MAX_IGNORED)
		return -ENOSPC;
	ignored[ignored_count++] = env->cr[3];
	env->pmu->sim.core = NULL;
	return 0;
}

static void read_memory(uint64_t address, void *bytes, size_t size)
{
	cpu_physical_memory_read(address, bytes, size);
}

static uint64_t read_word(uint64_t address)
{
	uint64_t word = 0;

	cpu_memory_rw_debug(current_cpu, address, &word, sizeof(word), false);
	return word;
}

/* The model knows the page tables of x86-64 and of i386 without PAE. */
static int paging_levels(const CPUX86State *env)
{
	if (env->hflags & HF_LMA_MASK)
		return 4;
	return env->cr[0] & CR0_PG_MASK && !(env->cr[4] & CR4_PAE_MASK) ? 2 : 0;
}

/* A CPU is simulated from its next return to user mode on. */
static void start(CPUX86State *env)
{
	struct timing_machine *old = sim_machine;
	CPUState *cpu;

	sim_machine = timing_new_machine();
	sim_machine->read_word = read_word;
	if (env->pmu->sim.totals_path)
		sim_machine->note_write = sim_timeline_note_write;
	sim_machine->spaces.read_memory = read_memory;
	sim_machine->spaces.levels = paging_levels(env);
	CPU_FOREACH(cpu) {
		struct sim *sim = &cpu_env(cpu)->pmu->sim;

		helper_pmu_poll(cpu_env(cpu));
		sim->turn.idle_ns += sim_busy_ns(sim);
		sim->cpu = timing_add_cpu(sim_machine);
		sim->core = NULL;
		sim->thread = NULL;
		sim->sample_at = sim->totals_path ? 0 : UINT64_MAX;
		sim->ticks_taken = 0;
		sim->kernel_ticks_taken = 0;
		sim_plan_look(sim);
	}
	if (old)
		timing_free_machine(old);
	sim_clear_totals();
}

int64_t sim_now_ns(void)
{
	sim_show_time();
	return sim_drives_clock ? icount_get() : 0;
}

/* Serve a request that comes with a string. */
static int take_text(CPUX86State *env, uint32_t request)
{
	g_autoptr(GString) text = g_string_new("");
	uint64_t address = env->regs[R_EDI] & (env->hflags & HF_CS64_MASK ? ~0ULL : UINT32_MAX);
	struct sim *sim = &env->pmu->sim;
	char piece[LINE_BYTES];

	if (request != SIM_HURRY && (!sim->core || !sim->thread))
		return -ENODEV;
	/* No piece crosses into a page that the string does not reach. */
	while (text->len == strlen(text->str)) {
		size_t size = sizeof(piece) - address % sizeof(piece);

		if (cpu_memory_rw_debug(current_cpu, address, piece, size, false))
			return -EFAULT;
		g_string_append_len(text, piece, size);
		address += size;
	}
	if (request == SIM_HURRY)
		sim_hurry_at(text->str);
	else
		sim_regions_mark(sim->thread, text->str, request == SIM_END);
	return 0;
}

int sim_request(CPUX86State *env, uint32_t request)
{
	struct sim *sim = &env->pmu->sim;

	if (!sim->enabled)
		return -ENODEV;
	switch (request) {
	case SIM_IGNORE:
		return ignore(env);
	case SIM_START:
		start_ns = sim_now_ns();
		start(env);
		return 0;
	case SIM_STOP:
		if (!sim->totals_path || !sim_machine)
			return -ENODEV;
		timing_update_peak(&sim_machine->spaces);
		return sim_write_totals(sim->totals_path, sim_now_ns() - start_ns);
	case SIM_SLOW_CLOCK:
		sim_set_clock_speed(0.5);
		return 0;
	case SIM_SPINS:
		return sim_timeline_take_reads() >= SIM_SPIN_READS ? 0 : -EAGAIN;
	case SIM_BEGIN:
	case SIM_END:
	case SIM_HURRY:
		return take_text(env, request);
	default:
		return -EINVAL;
	}
}
