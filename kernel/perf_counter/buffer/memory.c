// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "buffer/memory.h"
#include "core/pmu.h"

/* The page at @index of a mapping, or NULL if that is past its end */
struct page *perf_counter_page_at(const struct perf_counter_ring *ring, pgoff_t index)
{
	if (index > ring->size / PAGE_SIZE)
		return NULL;
	if (!index)
		return virt_to_page(ring->page);
	return vmalloc_to_page(ring->data + (index - 1) * PAGE_SIZE);
}

void perf_counter_free_pages(struct perf_counter_ring *ring)
{
	vfree(ring->data);
	free_page((unsigned long)ring->page);
	if (ring->size)
		user_shm_unlock(ring->size, ring->locker);
}

/* Give the zeroed @ring a control page, and @size bytes for records. */
int perf_counter_alloc_pages(struct perf_counter_ring *ring, unsigned long size, bool overwrite)
{
	ring->size = size;
	ring->overwrite = overwrite;
	ring->locker = current_ucounts();
	if (size && !user_shm_lock(size, ring->locker))
		return -EPERM;

	ring->page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (size)
		ring->data = __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
	if (!ring->page || (size && !ring->data)) {
		perf_counter_free_pages(ring);
		return -ENOMEM;
	}

	ring->page->data_size = size;
	ring->page->pmc_width = perf_counter_pmu.width;
	return 0;
}

int perf_counter_map_pages(struct perf_counter_ring *ring, struct vm_area_struct *vma)
{
	unsigned long i;
	int err = 0;

	for (i = 0; i < vma_pages(vma) && !err; i++) {
		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE,
				     perf_counter_page_at(ring, i));
		cond_resched();
	}
	return err;
}

/* Hand what perf_counter_alloc_pages() made to a @ring that others are looking at. */
void perf_counter_set_pages(struct perf_counter_ring *ring, const struct perf_counter_ring *pages,
			    bool may_rdpmc)
{
	static atomic64_t last_serial;

	ring->serial = atomic64_inc_return(&last_serial);
	ring->may_rdpmc = may_rdpmc;
	ring->size = pages->size;
	ring->locker = pages->locker;
	ring->overwrite = pages->overwrite;
	ring->shared |= pages->shared;
	/* For perf_counter_ring_unread() */
	smp_store_release(&ring->page, pages->page);
	/* For perf_counter_has_ring() */
	smp_store_release(&ring->data, pages->data);
}
