// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>

#include "hw/share.h"
#include "hw/regs.h"

/* Until we have joined, all is off limits, so that whoever needs a slot comes here. */
void perf_counter_set_limits(struct perf_counter_cpu *cpu)
{
	u32 open = perf_counter_thread_slots(cpu->hw.slots) & ~perf_counter_perf_slots(cpu);

	cpu->hw.off_limits = ALL_SLOTS & ~(cpu->hw.joined ? open : 0);
}

/* None of the slots that @perf has is loaded. */
void perf_counter_note_perf(struct perf_counter_cpu *cpu,
			    const struct perf_counter_perf_state *perf)
{
	cpu->hw.perf = *perf;
	perf_counter_pmu_give_up(cpu, perf_counter_perf_slots(cpu));
	perf_counter_set_limits(cpu);
	perf_counter_pmu_route(cpu);
}

/* The caller has a hardware counter in hand, so the back end is ready for this. */
void perf_counter_join_perf(struct perf_counter_cpu *cpu)
{
	struct perf_counter_perf_state perf;

	perf_counter_assert_entered();
	perf_counter_pmu.join(&perf);
	cpu->hw.joined = true;
	cpu->hw.by_nmi = true;
	perf_counter_note_perf(cpu, &perf);
}

/* Leave the PMU as we found it. No slot is loaded. */
void perf_counter_leave_perf(struct perf_counter_cpu *cpu)
{
	perf_counter_assert_entered();
	if (!cpu->hw.joined || WARN_ON_ONCE(cpu->hw.loaded))
		return;

	perf_counter_pmu_give_up(cpu, ALL_SLOTS);
	perf_counter_pmu.route(true);
	perf_counter_pmu.leave(cpu->hw.slots);
	cpu->hw.joined = false;
	cpu->hw.reroutes = false;
	cpu->hw.perf = (struct perf_counter_perf_state){ };
	perf_counter_set_limits(cpu);
}

/*
 * Asked by either side when it has a tie to settle. A side that waits asks again
 * every tick, so half of one is long enough ago, and early timers do no harm.
 */
bool perf_counter_perf_wins_tie(struct perf_counter_cpu *cpu)
{
	u64 now = perf_counter_clock();

	if (now - cpu->hw.tie_decided >= TICK_NSEC / 2) {
		cpu->hw.tie_decided = now;
		cpu->hw.perf_wins = !cpu->hw.perf_wins;
	}
	return cpu->hw.perf_wins;
}

/*
 * Move perf_events off @slots. It calls back into sched/share.c meanwhile. This fails if
 * it cannot move an event, such as one whose group has a leader on another PMU.
 */
bool perf_counter_displace_perf(struct perf_counter_cpu *cpu, u32 slots)
{
	perf_counter_assert_entered();
	cpu->hw.wanted = slots;
	perf_counter_pmu.displace();
	cpu->hw.wanted = 0;
	return !(slots & perf_counter_perf_slots(cpu));
}
