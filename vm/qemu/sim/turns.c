// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs that work in parallel by the guest's clock, on one thread of the host.
 *
 * Each CPU has its own time, which the timing model advances. The one that is furthest
 * behind gets a turn, until it is a quantum ahead of the next or a timer is due. The
 * kernel's instructions take no time, so a CPU with work in the kernel goes first and is
 * not stopped until it halts, pauses or returns to user mode.
 *
 * QEMU's other threads may stop a CPU at any moment. It then just goes on with its turn,
 * so the order depends on nothing but the guest.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "accel/tcg/tcg-accel-ops.h"
#include "exec/translation-block.h"
#include "system/cpu-timers.h"
#include "system/cpus.h"
#include "pmu/model.h"
#include "repeatable/repeatable.h"
#include "regions.h"

/*
 * Turns are short only while lines move between CPUs. Then they are about as long as a
 * real core keeps a line that another one has asked for.
 */
#define LEAST_QUANTUM_NS	(TRANSFER_CYCLES / CYCLES_PER_NS)
#define MOST_QUANTUM_NS		4000

#define PAUSE_NS		1000
#define LONGEST_TURN_NS		NANOSECONDS_PER_SECOND
#define NEVER			INT64_MAX

bool sim_drives_clock;
static int64_t ticks_per_us = TICKS_PER_NS * SCALE_US;
static int64_t quantum_ns = MOST_QUANTUM_NS;

static struct sim *sim_of(const CPUState *cpu)
{
	return &cpu_env((CPUState *)cpu)->pmu->sim;
}

int64_t sim_busy_ns(const struct sim *sim)
{
	return sim->cpu ? (sim->cpu->core.retired + sim->cpu->waited) * SCALE_US / ticks_per_us : 0;
}

static int64_t own_time(const struct sim *sim)
{
	return sim->turn.idle_ns + sim_busy_ns(sim);
}

/* What the core will have retired at the end of its turn */
uint64_t sim_turn_ticks(const struct sim *sim)
{
	int64_t ticks;

	if (!sim_drives_clock || !sim->cpu)
		return UINT64_MAX;
	ticks = DIV_ROUND_UP((sim->turn.end_ns - sim->turn.idle_ns) * ticks_per_us, SCALE_US);
	return MAX(ticks - (int64_t)sim->cpu->waited, 0);
}

/* From now on, work takes so many times as long by the clock as the model says. */
void sim_set_clock_speed(double speed)
{
	CPUState *cpu;

	CPU_FOREACH(cpu)
		sim_of(cpu)->turn.idle_ns += sim_busy_ns(sim_of(cpu));
	ticks_per_us = MAX(TICKS_PER_NS * SCALE_US / speed, 1);
	CPU_FOREACH(cpu)
		sim_of(cpu)->turn.idle_ns -= sim_busy_ns(sim_of(cpu));
}

static void advance_to(int64_t ns)
{
	int64_t now = icount_get();

	if (ns > now)
		repeatable_advance(ns - now);
}

/* A long system call may have taken the CPU far ahead of the others. The clock stays with them. */
static void show_time_of(const struct sim *sim)
{
	advance_to(MIN(own_time(sim), sim->turn.end_ns));
}

void sim_show_time(void)
{
	if (sim_drives_clock && current_cpu && sim_of(current_cpu)->turn.is_on)
		show_time_of(sim_of(current_cpu));
}

void sim_pause(CPUState *cpu)
{
	sim_show_time();
	sim_of(cpu)->turn.paused_until_ns = icount_get() + PAUSE_NS;
	cpu_exit(cpu);
}

static bool is_running(const CPUState *cpu)
{
	return !cpu->halted && !sim_of(cpu)->turn.paused_until_ns;
}

static bool is_running_kernel(CPUState *cpu)
{
	return is_running(cpu) && pmu_level(cpu_env(cpu)->hflags) == PMU_KERNEL;
}

static bool has_kernel_work(CPUState *cpu)
{
	return is_running_kernel(cpu) || (cpu->interrupt_request && cpu_has_work(cpu));
}

/* For a CPU in user mode */
bool sim_turn_is_over(CPUState *cpu)
{
	CPUState *other;

	CPU_FOREACH(other)
		if (other != cpu && has_kernel_work(other))
			return true;
	return own_time(sim_of(cpu)) >= sim_of(cpu)->turn.end_ns;
}

/* When the CPU's next turn is due. Work in the kernel comes before all else. */
static int64_t due_time(CPUState *cpu)
{
	if (has_kernel_work(cpu))
		return -1;
	return cpu->halted ? NEVER : sim_of(cpu)->turn.paused_until_ns ?: own_time(sim_of(cpu));
}

/* Return the CPU that is due first, if any but @except is, and set @due. */
static CPUState *first_due(const CPUState *except, int64_t *due)
{
	CPUState *cpu, *first = NULL;

	*due = NEVER;
	CPU_FOREACH(cpu) {
		int64_t time = cpu == except ? NEVER : due_time(cpu);

		if (time < *due) {
			*due = time;
			first = cpu;
		}
	}
	return first;
}

static int64_t next_timer(void)
{
	int64_t ns = qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL, QEMU_TIMER_ATTR_ALL);

	return ns < 0 ? NEVER : icount_get() + ns;
}

static void start_turn(CPUState *cpu, int64_t timer)
{
	struct sim *sim = sim_of(cpu);
	int64_t now = icount_get(), next;

	if (!is_running(cpu))
		sim->turn.idle_ns += MAX(now - own_time(sim), 0);
	if (cpu->halted && sim->cpu)
		sim->cpu->has_halted = true;
	if (cpu->halted)
		sim->caller = NULL;
	first_due(cpu, &next);
	next = MIN(next < 0 ? now : next, now + LONGEST_TURN_NS);
	sim->turn = (struct sim_turn){
		.idle_ns = sim->turn.idle_ns, .end_ns = MIN(next + quantum_ns, timer),
		.is_on = true,
	};
}

static void end_turn(struct sim *sim)
{
	static uint64_t transfers;

	show_time_of(sim);
	sim->turn.is_on = false;
	if (sim_machine && sim_machine->shared.transfers != transfers) {
		transfers = sim_machine->shared.transfers;
		quantum_ns = MAX(quantum_ns / 2, LEAST_QUANTUM_NS);
	} else {
		quantum_ns = MIN(quantum_ns + quantum_ns / 8, MOST_QUANTUM_NS);
	}
}

/* The CPU may have set a timer during its turn. */
static bool turn_goes_on(CPUState *cpu, int64_t timer)
{
	struct sim *sim = sim_of(cpu);

	sim->turn.end_ns = MIN(sim->turn.end_ns, timer);
	return is_running_kernel(cpu) || (is_running(cpu) && !sim_turn_is_over(cpu));
}

/* Run the timers that come first. Only a repeatable guest skips the time when all is idle. */
static CPUState *choose_cpu(void)
{
	int64_t timer = next_timer(), due;
	CPUState *cpu;

	CPU_FOREACH(cpu) {
		if (!sim_of(cpu)->turn.is_on)
			continue;
		if (turn_goes_on(cpu, timer))
			return cpu;
		end_turn(sim_of(cpu));
	}
	for (cpu = first_due(NULL, &due); due >= timer; cpu = first_due(NULL, &due)) {
		int64_t wait = MAX(timer - icount_get(), 0);

		if (!cpu && (timer == NEVER || (wait && !repeatable_clock)))
			return NULL;
		if (!cpu && sim_machine)
			sim_machine->idle_ns += wait;
		advance_to(timer);
		qemu_clock_run_timers(QEMU_CLOCK_VIRTUAL);
		timer = next_timer();
	}
	advance_to(due);
	start_turn(cpu, timer);
	return cpu;
}

/* Blocks count no instructions for -icount, so a budget of one is never used up. */
static void run(CPUState *cpu)
{
	current_cpu = cpu;
	cpu->tcg_cflags &= ~CF_USE_ICOUNT;
	cpu->icount_extra = 1;
	cpu->icount_budget = 1;
	sim_plan_look(sim_of(cpu));
	sim_regions_follow(sim_of(cpu)->thread);
	bql_unlock();
	tcg_cpu_exec(cpu);
	bql_lock();
}

static bool qemu_wants_cpus(void)
{
	CPUState *cpu;

	CPU_FOREACH(cpu)
		if (!cpu_can_run(cpu) || !QSIMPLEQ_EMPTY_ATOMIC(&cpu->work_list))
			return true;
	return false;
}

void sim_take_turns(void)
{
	CPUState *cpu;

	icount_account_warp_timer();
	while (!qemu_wants_cpus() && (cpu = choose_cpu()))
		run(cpu);
	/* The main thread lets time pass while all CPUs are idle. */
	qemu_notify_event();
}
