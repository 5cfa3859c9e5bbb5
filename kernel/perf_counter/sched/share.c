// SPDX-License-Identifier: GPL-2.0
/*
 * What perf_events asks and tells us as it schedules its events. hw/share.h has the
 * rules. It calls with interrupts off, and holds locks that we need in order to
 * displace it, so here we only ever give way.
 */
#include "hw/share.h"
#include "hw/regs.h"
#include "sched/turns.h"

static bool we_win(struct perf_counter_cpu *cpu, enum perf_counter_rank ours,
		   enum perf_counter_rank perf)
{
	if (ours != perf)
		return ours < perf;
	return !perf_counter_rank_takes_turns(ours) || !perf_counter_perf_wins_tie(cpu);
}

/**
 * perf_counter_kept_slots - the slots of this CPU that perf_events should stay off
 * @rank: of its event
 * @by_right: only those that it must stay off, however short it is
 *
 * Return: a set of slots.
 */
u32 perf_counter_kept_slots(enum perf_counter_rank rank, bool by_right)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	u32 kept = 0;
	unsigned int slot;

	lockdep_assert_irqs_disabled();

	/* It goes by pinning alone, so what we displace could push out its betters. */
	if (cpu->hw.wanted)
		return cpu->hw.wanted | perf_counter_perf_above(cpu, rank);
	if (!by_right)
		return READ_ONCE(cpu->hw.loaded);

	perf_counter_enter();
	for_each_slot(slot, cpu->hw.loaded)
		if (we_win(cpu, rank_of(cpu->hw.regs[slot].inst->sched.leader), rank))
			kept |= BIT(slot);
	perf_counter_leave(cpu);
	return kept;
}

static void give_way(struct perf_counter_cpu *cpu, u32 slots)
{
	struct perf_counter_context *ctx;
	u64 clock = perf_counter_clock();

	for_each_loaded(ctx, cpu)
		perf_counter_evict(ctx, slots, ctx->sched.time + clock);
	cpu->sched.thread_first = !cpu->sched.thread_first;
}

/**
 * perf_counter_perf_changed - make room for what perf_events is about to program
 * @perf: all that it will then have on this CPU
 */
void perf_counter_perf_changed(const struct perf_counter_perf_state *perf)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	u32 slots = perf->slots[PERF_COUNTER_NR_RANKS - 1];
	bool took, freed;

	if (perf->present == cpu->hw.perf.present &&
	    !memcmp(perf->slots, cpu->hw.perf.slots, sizeof(perf->slots)))
		return;

	/* We are displacing it, in our section and with no slot loaded. */
	if (cpu->hw.wanted) {
		perf_counter_note_perf(cpu, perf);
		return;
	}

	perf_counter_enter();
	took = slots & cpu->hw.loaded;
	freed = perf_counter_perf_slots(cpu) & ~slots;
	if (took)
		give_way(cpu, slots);
	perf_counter_note_perf(cpu, perf);
	if (took || (freed && cpu->sched.crowded))
		irq_work_queue(&cpu->sched.reassign_work);
	perf_counter_leave(cpu);
}
