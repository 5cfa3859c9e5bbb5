/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counts and times on control pages, for a thread to read by itself.
 *
 * That thread is the only reader, and we write as the owner of its context: on
 * top of it, or while it is off the CPU. So it never sees half of an update, and
 * only needs @lock to have changed in order to know that it was interrupted. A
 * switch republishes, as the thread may have lost its registers or its CPU.
 */
#ifndef _PERF_COUNTER_BUFFER_PAGE_H
#define _PERF_COUNTER_BUFFER_PAGE_H

#include "core/counter.h"

void __perf_counter_publish(struct perf_counter_instance *leader);

static inline void perf_counter_bump(struct perf_counter_mmap_page *page)
{
	WRITE_ONCE(page->lock, page->lock + 2);
}

/* Bring up to date all control pages of @leader's group. */
static inline void perf_counter_publish(struct perf_counter_instance *leader)
{
	if (unlikely(leader->sched.mapped))
		__perf_counter_publish(leader);
}

/* The same, when only the count or the register of an active @inst has changed. */
static inline void perf_counter_publish_count(struct perf_counter_instance *inst)
{
	struct perf_counter_instance *member = inst->sched.leader;

	if (!member->sched.readable)
		return;

	do {
		struct perf_counter_mmap_page *page = member->counter->ring.page;
		u64 offset = inst->hw.count - inst->hw.prev;

		if (unlikely(!page))
			continue;
		page->members[inst->sched.position].offset = offset;
		if (likely(member == inst))
			page->offset = offset;
		perf_counter_bump(page);
	} while (unlikely(member = member->sched.next));
}

#endif /* _PERF_COUNTER_BUFFER_PAGE_H */
