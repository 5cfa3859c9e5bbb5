// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "core/cpu.h"
#include "core/pmu.h"

static u64 offset_of(const struct perf_counter_instance *inst)
{
	return inst->hw.count - (inst->sched.state == STATE_ACTIVE ? inst->hw.prev : 0);
}

static s32 index_of(const struct perf_counter_instance *inst, u32 flags)
{
	if (!(flags & PERF_COUNTER_PAGE_COUNTS))
		return PERF_COUNTER_INDEX_READ;
	if (inst->sched.state != STATE_ACTIVE || !runs_freely(inst))
		return PERF_COUNTER_INDEX_NONE;
	/* A thread that is away is told of its registers when it comes back. */
	if (inst->source == SOURCE_PMU)
		return inst->ctx->sched.cpu && arch_perf_counter_user_can_read() ?
		       perf_counter_pmu.index[inst->sched.slot] + 1 : PERF_COUNTER_INDEX_READ;
	return (flags & PERF_COUNTER_PAGE_CLOCK) && !(inst->excluded & MODE_IRQ) ?
	       PERF_COUNTER_INDEX_CLOCK : PERF_COUNTER_INDEX_READ;
}

static void fill(struct perf_counter_mmap_page *page, const struct perf_counter_instance *inst)
{
	const struct perf_counter_instance *leader = inst->sched.leader, *member;
	unsigned int nr = 0;
	u32 flags = 0;

	if (leader->sched.off & OFF_ERROR) {
		flags = PERF_COUNTER_PAGE_ERROR;
	} else if (inst->counter->sole_task && !(leader->sched.off & OFF_GONE)) {
		flags = PERF_COUNTER_PAGE_COUNTS;
		if (inst->sched.state != STATE_OFF)
			flags |= PERF_COUNTER_PAGE_ENABLED;
		if (inst->sched.state == STATE_ACTIVE)
			flags |= PERF_COUNTER_PAGE_RUNNING;

		/* The page's clock is the time of the context. */
		if (static_branch_likely(&perf_counter_time_is_cycles)) {
			flags |= PERF_COUNTER_PAGE_CLOCK;
			page->time_offset = inst->ctx->sched.time;
			page->time_mult = perf_counter_time_mult;
			page->time_shift = TIME_SHIFT;
		}
	}

	for_each_in_group(member, leader) {
		s32 index = index_of(member, flags);
		u64 offset = offset_of(member);

		page->members[nr].index = index;
		page->members[nr++].offset = offset;
		if (member == inst) {
			page->index = index;
			page->offset = offset;
		}
	}
	page->nr_members = nr;
	page->time_enabled = inst->sched.enabled;
	page->time_running = inst->sched.running;
	page->flags = flags;
	perf_counter_bump(page);
}

void __perf_counter_publish(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *member;

	perf_counter_assert_entered();
	for_each_in_group(member, leader)
		if (member->counter->ring.page)
			fill(member->counter->ring.page, member);
}
