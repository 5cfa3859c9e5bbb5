// SPDX-License-Identifier: GPL-2.0
/*
 * The counts and times on control pages, for a thread to read by itself.
 *
 * That thread is the only reader, and we write as the owner of its context: on
 * top of it, or while it is off the CPU. So it never sees half of an update, and
 * only needs @lock to have changed in order to know that it was interrupted. A
 * switch republishes, as the thread may have lost its registers or its CPU.
 */
#include "pmu.h"

static __always_inline u64 offset_of(const struct perf_counter *counter)
{
	bool moving = counter->state == STATE_ACTIVE && runs_freely(counter);

	return counter->count - (moving ? counter->prev : 0);
}

static s32 index_of(const struct perf_counter *counter, u32 flags)
{
	if (!(flags & PERF_COUNTER_PAGE_COUNTS))
		return PERF_COUNTER_INDEX_READ;
	if (counter->state != STATE_ACTIVE || !runs_freely(counter))
		return PERF_COUNTER_INDEX_NONE;
	if (counter->source == SOURCE_PMU)
		return perf_counter_pmu.index[counter->slot] + 1;
	return (flags & PERF_COUNTER_PAGE_CLOCK) && !(counter->excluded & MODE_IRQ) ?
	       PERF_COUNTER_INDEX_CLOCK : PERF_COUNTER_INDEX_READ;
}

static __always_inline void bump(struct perf_counter_mmap_page *page)
{
	WRITE_ONCE(page->lock, page->lock + 2);
}

static void fill(struct perf_counter_mmap_page *page, const struct perf_counter *counter)
{
	const struct perf_counter *leader = counter->leader, *member;
	struct perf_counter_user_clock clock;
	unsigned int nr = 0;
	u32 flags = 0;

	if (leader->off & OFF_ERROR) {
		flags = PERF_COUNTER_PAGE_ERROR;
	} else if (counter->desc->sole_task && !(leader->off & OFF_GONE)) {
		flags = PERF_COUNTER_PAGE_COUNTS;
		if (counter->state != STATE_OFF)
			flags |= PERF_COUNTER_PAGE_ENABLED;
		if (counter->state == STATE_ACTIVE)
			flags |= PERF_COUNTER_PAGE_RUNNING;

		/* The page's clock is the time of the context. */
		if (arch_perf_counter_user_clock(&clock)) {
			flags |= PERF_COUNTER_PAGE_CLOCK;
			page->time_offset = clock.offset + counter->ctx->time;
			page->time_mult = clock.mult;
			page->time_shift = clock.shift;
		}
	}

	for_each_in_group(member, leader) {
		page->members[nr].index = index_of(member, flags);
		page->members[nr++].offset = offset_of(member);
	}
	page->nr_members = nr;
	page->index = index_of(counter, flags);
	page->offset = offset_of(counter);
	page->time_enabled = counter->enabled;
	page->time_running = counter->running;
	page->flags = flags;
	bump(page);
}

void __perf_counter_publish(struct perf_counter *leader)
{
	struct perf_counter *member;

	perf_counter_assert_entered();
	for_each_in_group(member, leader)
		if (member->desc->ring.page)
			fill(member->desc->ring.page, member);
}

void __perf_counter_publish_count(struct perf_counter *counter)
{
	u64 offset = offset_of(counter);
	struct perf_counter *member;

	for_each_in_group(member, counter->leader) {
		struct perf_counter_mmap_page *page = member->desc->ring.page;

		if (!page)
			continue;
		page->members[counter->position].offset = offset;
		if (member == counter)
			page->offset = offset;
		bump(page);
	}
}
