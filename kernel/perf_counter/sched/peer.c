// SPDX-License-Identifier: GPL-2.0
/*
 * What the peer asks and tells us as it schedules its events. hw/peer.h has the
 * rules. It calls with interrupts off, and holds locks that we need in order to
 * displace it, so here we only ever give way.
 */
#include "hw/peer.h"
#include "hw/regs.h"
#include "sched/turns.h"

static bool we_win(struct perf_counter_cpu *cpu, enum perf_counter_rank ours,
		   enum perf_counter_rank peers)
{
	if (ours != peers)
		return ours < peers;
	return !perf_counter_rank_takes_turns(ours) || !perf_counter_peer_wins_tie(cpu);
}

/**
 * perf_counter_kept_slots - the slots of this CPU that the peer should stay off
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
	if (cpu->wanted)
		return cpu->wanted | perf_counter_peer_above(cpu, rank);
	if (!by_right)
		return READ_ONCE(cpu->loaded);

	perf_counter_enter();
	for_each_slot(slot, cpu->loaded)
		if (we_win(cpu, rank_of(cpu->regs[slot].inst->leader), rank))
			kept |= BIT(slot);
	perf_counter_leave(cpu);
	return kept;
}

static void give_way(struct perf_counter_cpu *cpu, u32 slots)
{
	struct perf_counter_context *ctx;
	u64 clock = perf_counter_clock();

	for_each_loaded(ctx, cpu)
		perf_counter_evict(ctx, slots, ctx->time + clock);
	cpu->thread_first = !cpu->thread_first;
}

/**
 * perf_counter_peer_changed - make room for what the peer is about to program
 * @peer: all that it will then have on this CPU
 */
void perf_counter_peer_changed(const struct perf_counter_peer *peer)
{
	struct perf_counter_cpu *cpu = this_cpu_ptr(&perf_counter_cpus);
	u32 slots = peer->slots[PERF_COUNTER_NR_RANKS - 1];
	bool took, freed;

	if (peer->present == cpu->peer.present &&
	    !memcmp(peer->slots, cpu->peer.slots, sizeof(peer->slots)))
		return;

	/* We are displacing it, in our section and with no slot loaded. */
	if (cpu->wanted) {
		perf_counter_note_peer(cpu, peer);
		return;
	}

	perf_counter_enter();
	took = slots & cpu->loaded;
	freed = perf_counter_peer_slots(cpu) & ~slots;
	if (took)
		give_way(cpu, slots);
	perf_counter_note_peer(cpu, peer);
	if (took || (freed && cpu->crowded))
		irq_work_queue(&cpu->reassign_work);
	perf_counter_leave(cpu);
}
