// SPDX-License-Identifier: GPL-2.0
#include "core/cpu.h"
#include "core/pmu.h"

DEFINE_PER_CPU_ALIGNED(struct perf_counter_cpu, perf_counter_cpus);

/* Do the work of the NMIs that found this CPU in a section. */
void perf_counter_run_deferred(struct perf_counter_cpu *cpu)
{
	void (*work)(struct perf_counter_cpu *cpu);

	while ((work = READ_ONCE(cpu->deferred))) {
		perf_counter_enter();
		WRITE_ONCE(cpu->deferred, NULL);
		work(cpu);
		barrier();
		WRITE_ONCE(cpu->section, SECTION_NONE);
	}
}

void __init perf_counter_init_timer(struct hrtimer *timer,
				    enum hrtimer_restart (*fn)(struct hrtimer *),
				    enum hrtimer_mode mode)
{
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = fn;
}

void __init perf_counter_init_cpus(void)
{
	int id;

	for_each_possible_cpu(id) {
		struct perf_counter_cpu *cpu = &per_cpu(perf_counter_cpus, id);

		cpu->id = id;
		cpu->hw.runnable = ALL_SLOTS;
		cpu->hw.off_limits = ALL_SLOTS;
		INIT_LIST_HEAD(&cpu->sched.shared);
		perf_counter_ctx_init(&cpu->ctx);
	}
}
