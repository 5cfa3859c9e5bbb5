// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>

#include "hw/peer.h"
#include "hw/regs.h"

/* Until we have joined, all is off limits, so that whoever needs a slot comes here. */
void perf_counter_set_limits(struct perf_counter_cpu *cpu)
{
	u32 open = perf_counter_thread_slots(cpu->slots) & ~perf_counter_peer_slots(cpu);

	cpu->off_limits = ALL_SLOTS & ~(cpu->joined ? open : 0);
}

/* None of the slots that @peer has is loaded. */
void perf_counter_note_peer(struct perf_counter_cpu *cpu, const struct perf_counter_peer *peer)
{
	cpu->peer = *peer;
	perf_counter_pmu_give_up(cpu, perf_counter_peer_slots(cpu));
	perf_counter_set_limits(cpu);
	perf_counter_pmu_route(cpu);
}

/* The caller has a hardware counter in hand, so the back end is ready for this. */
void perf_counter_join_peer(struct perf_counter_cpu *cpu)
{
	struct perf_counter_peer peer;

	perf_counter_assert_entered();
	perf_counter_pmu.join(&peer);
	cpu->joined = true;
	cpu->by_nmi = true;
	perf_counter_note_peer(cpu, &peer);
}

/* Leave the PMU as we found it. No slot is loaded. */
void perf_counter_leave_peer(struct perf_counter_cpu *cpu)
{
	perf_counter_assert_entered();
	if (!cpu->joined || WARN_ON_ONCE(cpu->loaded))
		return;

	perf_counter_pmu_give_up(cpu, ALL_SLOTS);
	perf_counter_pmu.route(true);
	perf_counter_pmu.leave(cpu->slots);
	cpu->joined = false;
	cpu->reroutes = false;
	cpu->peer = (struct perf_counter_peer){ };
	perf_counter_set_limits(cpu);
}

/*
 * Asked by either side when it has a tie to settle. A side that waits asks again
 * every tick, so half of one is long enough ago, and early timers do no harm.
 */
bool perf_counter_peer_wins_tie(struct perf_counter_cpu *cpu)
{
	u64 now = perf_counter_clock();

	if (now - cpu->tie_decided >= TICK_NSEC / 2) {
		cpu->tie_decided = now;
		cpu->peers_turn = !cpu->peers_turn;
	}
	return cpu->peers_turn;
}

/*
 * Move the peer off @slots. It calls back into sched/peer.c meanwhile. This fails if
 * it cannot move an event, such as one whose group has a leader on another PMU.
 */
bool perf_counter_displace_peer(struct perf_counter_cpu *cpu, u32 slots)
{
	perf_counter_assert_entered();
	cpu->wanted = slots;
	perf_counter_pmu.displace();
	cpu->wanted = 0;
	return !(slots & perf_counter_peer_slots(cpu));
}
