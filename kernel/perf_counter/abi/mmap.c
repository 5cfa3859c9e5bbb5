// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/mm.h>

#include "abi/mmap.h"
#include "buffer/memory.h"
#include "sample/output.h"
#include "sched/call.h"
#include "sched/members.h"

static void note_mapping(struct vm_area_struct *vma, bool mapped)
{
	const struct perf_counter *counter = vma->vm_private_data;

	if (counter->ring.may_rdpmc)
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

/* Every page is mapped from the start, but MADV_DONTNEED can undo that. */
static vm_fault_t vma_fault(struct vm_fault *vmf)
{
	const struct perf_counter *counter = vmf->vma->vm_private_data;

	vmf->page = perf_counter_page_at(&counter->ring, vmf->pgoff);
	if (!vmf->page)
		return VM_FAULT_SIGBUS;

	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct perf_counter_vm_ops = {
	.open		= vma_open,
	.close		= vma_close,
	.may_split	= vma_may_split,
	.fault		= vma_fault,
};

/* Only a thread's own group with a hardware event has any use for its registers. */
static bool needs_rdpmc(const struct perf_counter *counter)
{
	const struct perf_counter_instance *member;

	if (counter->sole_task)
		for_each_in_group(member, counter->original.sched.leader)
			if (member->source == SOURCE_PMU)
				return true;
	return false;
}

static void set_pages(struct perf_counter_instance *inst, void *pages)
{
	perf_counter_set_pages(&inst->counter->ring, pages, needs_rdpmc(inst->counter));
	perf_counter_regroup(inst, NULL);
}

static int map_first(struct perf_counter *counter, struct vm_area_struct *vma, unsigned long size)
{
	struct perf_counter_ring ring = { };
	int err = perf_counter_alloc_pages(&ring, size, size && !(vma->vm_flags & VM_WRITE));

	if (err)
		return err;

	ring.shared = perf_counter_writes_anywhere(counter);
	if (counter->sole_task)
		ring.page->tid = task_pid_vnr(counter->sole_task);
	err = perf_counter_map_pages(&ring, vma);
	if (err)
		perf_counter_free_pages(&ring);
	else
		perf_counter_call(&counter->original, set_pages, &ring);
	return err;
}

int perf_counter_mmap_file(struct file *file, struct vm_area_struct *vma)
{
	unsigned long size = vma->vm_end - vma->vm_start - PAGE_SIZE;
	struct perf_counter *counter = file->private_data;
	struct perf_counter_ring *ring = &counter->ring;
	int err = security_perf_counter_permission(file, MAY_READ);

	if (err)
		return err;
	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff)
		return -EINVAL;
	if (size && (!is_power_of_2(size) || size > PERF_COUNTER_MAX_RING_SIZE))
		return -EINVAL;

	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP | VM_MIXEDMAP);
	if (!(vma->vm_flags & VM_WRITE))
		vm_flags_clear(vma, VM_MAYWRITE);

	scoped_guard(mutex, &root_of(counter)->mutex) {
		if (size && output_of(counter) != counter)
			err = -EINVAL;
		else if (!ring->page)
			err = map_first(counter, vma, size);
		else if (ring->size != size || (ring->overwrite && (vma->vm_flags & VM_WRITE)))
			err = -EINVAL;
		else
			err = perf_counter_map_pages(ring, vma);
	}
	if (err)
		return err;

	vma->vm_private_data = counter;
	vma->vm_ops = &perf_counter_vm_ops;
	vma_open(vma);
	return 0;
}
