// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/smp.h>
#include <linux/syscore_ops.h>

#include "hw/clock.h"
#include "hw/regs.h"
#include "hw/share.h"
#include "sched/cgroup.h"
#include "sched/hotplug.h"
#include "sched/switch.h"
#include "sched/turns.h"

/* Save the counts, and leave the PMU as we found it. Threads that come later wait. */
static void stop_pmu(void *unused)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_pmu_set_usable(cpu, false);
	perf_counter_reassign(cpu, perf_counter_clock());
	perf_counter_leave_perf(cpu);
	perf_counter_leave(cpu);
}

static void power_up(void)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	perf_counter_pmu_set_usable(cpu, true);
	perf_counter_ctx_load(cpu, &cpu->ctx);
	perf_counter_enter_cgroup(cpu);
	if (current->perf_counter_ctx && !cpu->sched.task_ctx)
		perf_counter_ctx_load(cpu, current->perf_counter_ctx);
	perf_counter_leave(cpu);
}

static void power_down(bool thread_too)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();

	if (cpu->sched.cpu_ctx) {
		perf_counter_leave_cgroup(cpu);
		perf_counter_ctx_unload(cpu->sched.cpu_ctx);
	}
	if (cpu->sched.task_ctx && thread_too)
		perf_counter_ctx_unload(cpu->sched.task_ctx);
	perf_counter_leave(cpu);
}

/* Runs elsewhere, before the CPU starts. Threads may have used its timers to the last. */
static int prepare_cpu(unsigned int id)
{
	struct perf_counter_cpu *cpu = &per_cpu(perf_counter_cpus, id);

	hrtimer_cancel(&cpu->sched.tick);
	perf_counter_cancel_clock(cpu);
	cpu->sched.ticking = false;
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

/**
 * perf_counter_cpu_dying - stop using the PMU of a CPU that is going offline
 *
 * Threads are still being moved off it when our own hotplug callback runs, so the
 * back end calls this later, from the last steps that the CPU takes.
 *
 * Context: interrupts off.
 */
void perf_counter_cpu_dying(void)
{
	stop_pmu(NULL);
}

static int suspend(void *unused)
{
	power_down(true);
	stop_pmu(NULL);
	return 0;
}

static void resume(void *unused)
{
	power_up();
}

/* After kexec, a kernel would take enabled registers for the firmware's. */
static void shutdown(void *unused)
{
	on_each_cpu(stop_pmu, NULL, true);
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

int __init perf_counter_init_hotplug(void)
{
	int ret;

	ret = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "perf_counter:prepare",
					prepare_cpu, NULL);
	if (ret >= 0)
		ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf_counter:online",
					cpu_comes_online, cpu_goes_offline);
	return min(ret, 0);
}
