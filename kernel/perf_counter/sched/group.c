// SPDX-License-Identifier: GPL-2.0
#include "sched/group.h"

void perf_counter_activate(struct perf_counter_instance *leader, u64 now)
{
	activate(leader->ctx->cpu, leader, now, false);
}

void perf_counter_deactivate(struct perf_counter_instance *leader, u64 now)
{
	demote(leader->ctx->cpu, leader, NULL, leader->slots, STATE_WAITING, now, false);
	perf_counter_publish(leader);
}

void perf_counter_start_group(struct perf_counter_instance *leader, u64 now)
{
	if (likely(leader->lone))
		start_group(leader->ctx->cpu, leader, now, true);
	else
		start_group(leader->ctx->cpu, leader, now, false);
}

/* The caller publishes the result, or starts the group again. */
void perf_counter_stop_group(struct perf_counter_instance *leader, u64 now)
{
	if (likely(leader->lone))
		stop_group(leader->ctx->cpu, leader, now, true);
	else
		stop_group(leader->ctx->cpu, leader, now, false);
}

void perf_counter_stop_member(struct perf_counter_instance *inst, u64 now)
{
	u32 slots = inst->state == STATE_ACTIVE ? inst->slot_bit : 0;

	demote(inst->ctx->cpu, inst, inst->next, slots, STATE_OFF, now, false);
}

void perf_counter_start_member(struct perf_counter_instance *inst, u64 now)
{
	perf_counter_stop_group(inst->leader, now);
	perf_counter_start_group(inst->leader, now);
}

void perf_counter_turn_on(struct perf_counter_instance *inst, u8 reasons, u64 now)
{
	turn_on(inst->ctx->cpu, inst, reasons, now);
}

/* This starts nothing and takes no lock, so an NMI may call it. */
void perf_counter_turn_off(struct perf_counter_instance *inst, u8 reason, u64 now)
{
	turn_off(inst->ctx->cpu, inst, reason, now);
}

void perf_counter_stop_spent(struct perf_counter_instance *inst)
{
	struct perf_counter_cpu *cpu = inst->ctx->cpu;

	WARN_ON_ONCE(!inst->spent);
	if (WARN_ON_ONCE(!cpu))
		return;
	turn_off(cpu, inst, DISABLE_SETS, inst->ctx->time + perf_counter_clock());
	perf_counter_end_allowance(inst);
}
