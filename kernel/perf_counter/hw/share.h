/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sharing this CPU's registers with perf_events.
 *
 * We join it on a CPU when a group first needs a slot there, so a CPU on which
 * nothing is counted does no work for us. Either side takes free slots if it can,
 * and then those that the other holds by a worse rank. Between flexible groups of
 * one rank, the two sides take turns to win.
 */
#ifndef _PERF_COUNTER_HW_SHARE_H
#define _PERF_COUNTER_HW_SHARE_H

#include "core/cpu.h"

static inline u32 perf_counter_perf_slots(const struct perf_counter_cpu *cpu)
{
	return cpu->hw.perf.slots[PERF_COUNTER_NR_RANKS - 1];
}

/* Those that it holds by a better rank than @rank */
static inline u32 perf_counter_perf_above(const struct perf_counter_cpu *cpu,
					  enum perf_counter_rank rank)
{
	return rank ? cpu->hw.perf.slots[rank - 1] : 0;
}

static inline bool perf_counter_rank_takes_turns(enum perf_counter_rank rank)
{
	return rank == PERF_COUNTER_RANK_PRIVILEGED_FLEXIBLE || rank == PERF_COUNTER_RANK_FLEXIBLE;
}

void perf_counter_join_perf(struct perf_counter_cpu *cpu);
void perf_counter_leave_perf(struct perf_counter_cpu *cpu);
void perf_counter_note_perf(struct perf_counter_cpu *cpu,
			    const struct perf_counter_perf_state *perf);
void perf_counter_set_limits(struct perf_counter_cpu *cpu);
bool perf_counter_perf_wins_tie(struct perf_counter_cpu *cpu);
bool perf_counter_displace_perf(struct perf_counter_cpu *cpu, u32 slots);

#endif /* _PERF_COUNTER_HW_SHARE_H */
