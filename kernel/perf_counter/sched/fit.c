// SPDX-License-Identifier: GPL-2.0
#include "core/cpu.h"
#include "core/refuse.h"
#include "sched/assign.h"
#include "sched/fit.h"

/* The kinds of core that @inst is meant for, as a mask */
static unsigned long types_of(const struct perf_counter_instance *inst)
{
	const struct perf_counter *counter = inst->counter;
	unsigned long types = BIT(perf_counter_pmu.nr_cpu_types) - 1;
	const struct perf_counter_cpu *cpu = NULL;

	if (counter->event.core_type)
		types = BIT(counter->event.core_type - 1);

	if (counter->cpu >= 0)
		cpu = per_cpu_ptr(&perf_counter_cpus, counter->cpu);
	else if (!inst->ctx->task && !counter->on_cpu)
		cpu = cpu_with(inst->ctx);
	return cpu && READ_ONCE(cpu->hw.slots) ? types & BIT(READ_ONCE(cpu->hw.cpu_type)) : types;
}

static bool group_fits(struct perf_counter_instance *inst,
		       struct perf_counter_instance *leader, unsigned int type, u32 slots)
{
	struct perf_counter_assignment assignment;

	perf_counter_assign_init(&assignment, type, slots);
	return perf_counter_assign_group(&assignment, leader, true) &&
	       perf_counter_assign_one(&assignment, inst);
}

static enum perf_counter_reason check_type(struct perf_counter_instance *inst,
					   struct perf_counter_instance *leader, unsigned int type)
{
	const struct perf_counter_hw *hw = &inst->counter->source.encodings[type];
	u32 slots = READ_ONCE(perf_counter_type_slots[type]);
	u32 open = inst->ctx->task ? perf_counter_thread_slots(slots) : slots;

	if (!hw->slots)
		return hw->refusal;
	if (leader ? group_fits(inst, leader, type, slots) : hw->slots & open)
		return 0;
	return open == slots ? PERF_COUNTER_REASON_NEVER_FITS :
			       PERF_COUNTER_REASON_RESERVED_FOR_CPUS;
}

/* Could the hardware event @inst run in the group of @leader, or if NULL by itself? */
int perf_counter_check_fit(struct perf_counter_instance *inst, struct perf_counter_instance *leader,
			   enum perf_counter_reason *why)
{
	unsigned long types = types_of(inst);
	struct perf_counter_instance *member;

	perf_counter_assert_root_held(inst->counter);
	if (!types)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NOT_ON_THIS_CPU);

	for (member = leader; member; member = member->sched.next)
		if (member->sched.slot_bit)
			types &= types_of(member);
	if (!types)
		return perf_counter_refuse(why, PERF_COUNTER_REASON_NEVER_FITS);

	for (; types; types &= types - 1) {
		enum perf_counter_reason reason = check_type(inst, leader, __ffs(types));

		if (reason)
			return perf_counter_refuse(why, reason);
	}
	return 0;
}
