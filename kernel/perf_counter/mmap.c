// SPDX-License-Identifier: GPL-2.0
/*
 * The memory behind a mapping. The first mapping makes it, and it lasts as long
 * as the descriptor, so no writer has to fear that it will go away.
 */
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "pmu.h"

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

static void set_pages(struct perf_counter *counter, void *info)
{
	struct perf_counter_desc *desc = counter->desc;
	const struct perf_counter_ring *ring = info;

	perf_counter_lock_output(desc);
	desc->ring.size = ring->size;
	desc->ring.locker = ring->locker;
	desc->ring.overwrite = ring->overwrite;
	WRITE_ONCE(desc->ring.data, ring->data);
	/* Last, and in one piece, for perf_counter_ring_unread(). */
	smp_store_release(&desc->ring.page, ring->page);
	perf_counter_unlock_output(desc);
	perf_counter_set_mapped(counter);
}

static int insert_pages(struct vm_area_struct *vma, const struct perf_counter_ring *ring)
{
	unsigned long i;
	int err = 0;

	for (i = 0; i < vma_pages(vma) && !err; i++) {
		err = vm_insert_page(vma, vma->vm_start + i * PAGE_SIZE, page_at(ring, i));
		cond_resched();
	}
	return err;
}

static int map_first(struct perf_counter_desc *desc, struct vm_area_struct *vma,
		     unsigned long pages)
{
	struct perf_counter_ring ring = {
		.size		= pages * PAGE_SIZE,
		.overwrite	= pages && !(vma->vm_flags & VM_WRITE),
		.locker		= current_ucounts(),
	};
	int err = -ENOMEM;

	if (pages && !user_shm_lock(ring.size, ring.locker))
		return -EPERM;

	ring.page = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	if (pages)
		ring.data = __vmalloc(ring.size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
	if (ring.page && (ring.data || !pages))
		err = insert_pages(vma, &ring);
	if (err) {
		perf_counter_free_pages(&ring);
		return err;
	}

	ring.page->data_size = ring.size;
	ring.page->pmc_width = perf_counter_pmu.width;
	perf_counter_call(&desc->counter, set_pages, &ring);
	return 0;
}

/* @vma is shared, and is a page and a ring of a valid size. */
int perf_counter_map(struct perf_counter_desc *desc, struct vm_area_struct *vma)
{
	struct perf_counter_ring *ring = &desc->ring;
	unsigned long pages = vma_pages(vma) - 1;
	int err;

	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP | VM_MIXEDMAP);
	if (!(vma->vm_flags & VM_WRITE))
		vm_flags_clear(vma, VM_MAYWRITE);

	scoped_guard(mutex, &root_of(desc)->mutex) {
		if (!ring->page)
			err = map_first(desc, vma, pages);
		else if (ring->size != pages * PAGE_SIZE ||
			 (ring->overwrite && (vma->vm_flags & VM_WRITE)))
			err = -EINVAL;
		else
			err = insert_pages(vma, ring);
	}
	if (err)
		return err;

	vma->vm_private_data = ring;
	vma->vm_ops = &perf_counter_vm_ops;
	vma_open(vma);
	return 0;
}
