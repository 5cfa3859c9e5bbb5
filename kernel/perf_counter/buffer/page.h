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
void __perf_counter_publish_count(struct perf_counter_instance *inst);

static __always_inline void perf_counter_bump(struct perf_counter_mmap_page *page)
{
	WRITE_ONCE(page->lock, page->lock + 2);
}

/* Bring up to date all control pages of @leader's group. */
static inline void perf_counter_publish(struct perf_counter_instance *leader)
{
	if (unlikely(leader->mapped))
		__perf_counter_publish(leader);
}

/* The same, when only the count or the register of an active @inst changed. */
static __always_inline void perf_counter_publish_count(struct perf_counter_instance *inst)
{
	struct perf_counter_mmap_page *page;
	u64 offset;

	if (unlikely(!inst->lone)) {
		if (inst->leader->mapped && inst->counter->sole_task)
			__perf_counter_publish_count(inst);
		return;
	}
	if (!inst->mapped || !inst->counter->sole_task)
		return;

	page = inst->counter->ring.page;
	offset = inst->count - inst->prev;
	page->offset = offset;
	page->members[0].offset = offset;
	perf_counter_bump(page);
}

#endif /* _PERF_COUNTER_BUFFER_PAGE_H */
