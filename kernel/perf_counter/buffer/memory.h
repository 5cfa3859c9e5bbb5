/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory behind a mapping. The first mapping makes it, and it lasts as long
 * as the counter, so no writer has to fear that it will go away.
 */
#ifndef _PERF_COUNTER_BUFFER_MEMORY_H
#define _PERF_COUNTER_BUFFER_MEMORY_H

#include <linux/mm_types.h>

#include "core/counter.h"

int perf_counter_alloc_pages(struct perf_counter_ring *ring, unsigned long size, bool overwrite);
void perf_counter_free_pages(struct perf_counter_ring *ring);
int perf_counter_map_pages(struct perf_counter_ring *ring, struct vm_area_struct *vma);
void perf_counter_set_pages(struct perf_counter_ring *ring, const struct perf_counter_ring *pages,
			    bool may_rdpmc);
struct page *perf_counter_page_at(const struct perf_counter_ring *ring, pgoff_t index);

#endif /* _PERF_COUNTER_BUFFER_MEMORY_H */
