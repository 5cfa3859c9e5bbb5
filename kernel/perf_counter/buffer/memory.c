// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "buffer/memory.h"
#include "core/pmu.h"

static void note_mapping(struct vm_area_struct *vma, bool mapped)
{
	const struct perf_counter *counter = vma->vm_private_data;

	if (counter->may_rdpmc)
		arch_perf_counter_mapped(vma->vm_mm, mapped);
}

static void vma_open(struct vm_area_struct *vma)
{
	note_mapping(vma, true);
}

static void vma_close(struct vm_area_struct *vma)
{
	note_mapping(vma, false);
}

static int vma_may_split(struct vm_area_struct *vma, unsigned long addr)
{
	return -EINVAL;
}

static struct page *page_at(const struct perf_counter_ring *ring, pgoff_t index)
{
	if (!index)
		return virt_to_page(ring->page);
	return vmalloc_to_page(ring->data + (index - 1) * PAGE_SIZE);
}

/* Every page is mapped from the start, but MADV_DONTNEED can undo that. */
static vm_fault_t vma_fault(struct vm_fault *vmf)
{
	const struct perf_counter *counter = vmf->vma->vm_private_data;
	const struct perf_counter_ring *ring = &counter->ring;

	if (vmf->pgoff > ring->size / PAGE_SIZE)
		return VM_FAULT_SIGBUS;

	vmf->page = page_at(ring, vmf->pgoff);
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct perf_counter_vm_ops = {
	.open		= vma_open,
	.close		= vma_close,
	.may_split	= vma_may_split,
	.fault		= vma_fault,
};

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
		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE, page_at(ring, i));
		cond_resched();
	}
	return err;
}

/* Hand what perf_counter_alloc_pages() made to a @ring that others are looking at. */
void perf_counter_set_pages(struct perf_counter_ring *ring, const struct perf_counter_ring *pages)
{
	ring->size = pages->size;
	ring->locker = pages->locker;
	ring->overwrite = pages->overwrite;
	/* For perf_counter_ring_unread() */
	smp_store_release(&ring->page, pages->page);
	/* For perf_counter_has_ring() */
	smp_store_release(&ring->data, pages->data);
}

void perf_counter_own_vma(struct perf_counter *counter, struct vm_area_struct *vma)
{
	vma->vm_private_data = counter;
	vma->vm_ops = &perf_counter_vm_ops;
	vma_open(vma);
}
