// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/syscore_ops.h>

#include "hw/claim.h"
#include "hw/regs.h"
#include "sched/switch.h"
#include "task/hotplug.h"

/* Save all counts of this CPU, and leave its PMU as we found it. */
static void power_down(bool thread_too)
{
	struct perf_counter_cpu *cpu = perf_counter_enter();
	struct perf_counter_context *thread = cpu->task_ctx;

	if (cpu->cpu_ctx)
		perf_counter_ctx_unload(cpu->cpu_ctx);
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
	if (current->perf_counter_ctx && !cpu->task_ctx)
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
