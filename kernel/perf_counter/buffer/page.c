// SPDX-License-Identifier: GPL-2.0
#include "buffer/page.h"
#include "core/cpu.h"
#include "core/pmu.h"

static __always_inline u64 offset_of(const struct perf_counter_instance *inst)
{
	return inst->count - (inst->state == STATE_ACTIVE ? inst->prev : 0);
}

static __always_inline s32 index_of(const struct perf_counter_instance *inst, u32 flags)
{
	if (!(flags & PERF_COUNTER_PAGE_COUNTS))
		return PERF_COUNTER_INDEX_READ;
	if (inst->state != STATE_ACTIVE || !runs_freely(inst))
		return PERF_COUNTER_INDEX_NONE;
	/* A thread that is away is told of its registers when it comes back. */
	if (inst->source == SOURCE_PMU)
		return inst->ctx->cpu && arch_perf_counter_user_can_read() ?
		       perf_counter_pmu.index[inst->slot] + 1 : PERF_COUNTER_INDEX_READ;
	return (flags & PERF_COUNTER_PAGE_CLOCK) && !(inst->excluded & MODE_IRQ) ?
	       PERF_COUNTER_INDEX_CLOCK : PERF_COUNTER_INDEX_READ;
}

static void fill(struct perf_counter_mmap_page *page, const struct perf_counter_instance *inst)
{
	const struct perf_counter_instance *leader = inst->leader, *member;
	unsigned int nr = 0;
	u32 flags = 0;

	if (leader->off & OFF_ERROR) {
		flags = PERF_COUNTER_PAGE_ERROR;
	} else if (inst->counter->sole_task && !(leader->off & OFF_GONE)) {
		flags = PERF_COUNTER_PAGE_COUNTS;
		if (inst->state != STATE_OFF)
			flags |= PERF_COUNTER_PAGE_ENABLED;
		if (inst->state == STATE_ACTIVE)
			flags |= PERF_COUNTER_PAGE_RUNNING;

		/* The page's clock is the time of the context. */
		if (static_branch_likely(&perf_counter_time_is_cycles)) {
			flags |= PERF_COUNTER_PAGE_CLOCK;
			page->time_offset = inst->ctx->time;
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
	page->time_enabled = inst->enabled;
	page->time_running = inst->running;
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

void __perf_counter_publish_count(struct perf_counter_instance *inst)
{
	u64 offset = offset_of(inst);
	struct perf_counter_instance *member;

	for_each_in_group(member, inst->leader) {
		struct perf_counter_mmap_page *page = member->counter->ring.page;

		if (!page)
			continue;
		page->members[inst->position].offset = offset;
		if (member == inst)
			page->offset = offset;
		perf_counter_bump(page);
	}
}
