// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "buffer/memory.h"
#include "core/pmu.h"

static void vma_open(struct vm_area_struct *vma)
{
	arch_perf_counter_mapped(vma->vm_mm, true);
}

static void vma_close(struct vm_area_struct *vma)
{
	arch_perf_counter_mapped(vma->vm_mm, false);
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
	const struct perf_counter_ring *ring = vmf->vma->vm_private_data;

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

void perf_counter_own_vma(struct perf_counter_ring *ring, struct vm_area_struct *vma)
{
	vma->vm_private_data = ring;
	vma->vm_ops = &perf_counter_vm_ops;
	vma_open(vma);
}
