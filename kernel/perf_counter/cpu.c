// SPDX-License-Identifier: GPL-2.0
/*
 * The state of each CPU: its tick, hotplug and suspend.
 */
#include <linux/cpuhotplug.h>
#include <linux/syscore_ops.h>

#include "pmu.h"

DEFINE_PER_CPU_ALIGNED(struct perf_counter_cpu, perf_counter_cpus);

/*
 * The scheduler's tick may be off, so turns and throttling have their own. It is
 * never cancelled: it lapses when it finds nothing to do.
 */
void perf_counter_start_tick(struct perf_counter_cpu *cpu)
{
	if (cpu->ticking)
		return;

	cpu->ticking = true;
	hrtimer_start(&cpu->tick, TICK_NSEC, HRTIMER_MODE_REL_PINNED_HARD);
}

static void start_tick_work(struct irq_work *work)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_start_tick(cpu);
	perf_counter_leave(cpu);
}

/* The next tick is timed from the end of this one, however long that takes. */
static enum hrtimer_restart turn_timer(struct hrtimer *timer)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	/* Hotplug moves even pinned timers. */
	if (timer == &cpu->tick) {
		cpu->ticking = false;
		perf_counter_unthrottle(cpu);
		perf_counter_rotate(cpu);
	}
	perf_counter_leave(cpu);
	return HRTIMER_NORESTART;
}

/* Save all counts of this CPU, and leave its PMU as we found it. */
static void power_down(bool thread_too)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_context *thread = cpu->thread;

	if (cpu->wide)
		perf_counter_ctx_unload(cpu->wide);
	if (thread)
		perf_counter_ctx_unload(thread);
	perf_counter_pmu_reset(cpu, false);

	if (thread && !thread_too)
		perf_counter_ctx_load(cpu, thread);
	perf_counter_leave(cpu);
}

static void power_up(void)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (perf_counter_pmu_claimed)
		perf_counter_pmu_reset(cpu, true);
	perf_counter_ctx_load(cpu, &cpu->ctx);
	if (current->perf_counter_ctx && !cpu->thread)
		perf_counter_ctx_load(cpu, current->perf_counter_ctx);
	perf_counter_leave(cpu);
}

/* Runs elsewhere, before the CPU starts. Threads may have used it to the last. */
static int prepare_cpu(unsigned int id)
{
	struct perf_counter_cpu *cpu = &per_cpu(perf_counter_cpus, id);

	hrtimer_cancel(&cpu->tick);
	hrtimer_cancel(&cpu->clock_timer);
	cpu->ticking = false;
	perf_counter_pmu_forget(cpu);
	return 0;
}

static int cpu_comes_online(unsigned int id)
{
	guard(mutex)(&per_cpu(perf_counter_cpus, id).ctx.mutex);
	guard(irq)();
	power_up();
	return 0;
}

static int cpu_goes_offline(unsigned int id)
{
	guard(mutex)(&per_cpu(perf_counter_cpus, id).ctx.mutex);
	guard(irq)();
	power_down(false);
	return 0;
}

static int suspend(void *unused)
{
	power_down(true);
	return 0;
}

static void resume(void *unused)
{
	power_up();
}

/* After kexec, a kernel would take enabled registers for the firmware's. */
static void shutdown(void *unused)
{
	cpu_goes_offline(raw_smp_processor_id());
}

static const struct syscore_ops perf_counter_syscore_ops = {
	.suspend	= suspend,
	.resume		= resume,
	.shutdown	= shutdown,
};

static struct syscore perf_counter_syscore = { .ops = &perf_counter_syscore_ops };

/* Late, so as to resume after timekeeping and the interrupt controller. */
static int __init perf_counter_init_suspend(void)
{
	register_syscore(&perf_counter_syscore);
	return 0;
}
late_initcall(perf_counter_init_suspend);

int __init perf_counter_init_cpus(void)
{
	int id, ret;

	for_each_possible_cpu(id) {
		struct perf_counter_cpu *cpu = &per_cpu(perf_counter_cpus, id);

		cpu->id = id;
		cpu->gate = ALL_SLOTS;
		cpu->tick_work = IRQ_WORK_INIT_HARD(start_tick_work);
		hrtimer_init(&cpu->tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		cpu->tick.function = turn_timer;
		hrtimer_init(&cpu->clock_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
		cpu->clock_timer.function = perf_counter_clock_timer;
		perf_counter_ctx_init(&cpu->ctx);
	}

	ret = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "perf_counter:prepare",
					prepare_cpu, NULL);
	if (ret >= 0)
		ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf_counter:online",
					cpu_comes_online, cpu_goes_offline);
	return min(ret, 0);
}
