// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/mm.h>

#include "abi/mmap.h"
#include "buffer/memory.h"
#include "buffer/ring.h"
#include "sched/call.h"
#include "sched/members.h"

static void set_pages(struct perf_counter_instance *inst, void *info)
{
	struct perf_counter *counter = inst->counter;
	const struct perf_counter_ring *ring = info;

	perf_counter_lock_output(counter);
	counter->ring.size = ring->size;
	counter->ring.locker = ring->locker;
	counter->ring.overwrite = ring->overwrite;
	WRITE_ONCE(counter->ring.data, ring->data);
	/* Last, and in one piece, for perf_counter_ring_unread(). */
	smp_store_release(&counter->ring.page, ring->page);
	perf_counter_unlock_output(counter);
	perf_counter_set_mapped(inst);
}

static int map_first(struct perf_counter *counter, struct vm_area_struct *vma, unsigned long size)
{
	struct perf_counter_ring ring = { };
	int err = perf_counter_alloc_pages(&ring, size, size && !(vma->vm_flags & VM_WRITE));

	if (err)
		return err;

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
	int err;

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff)
		return -EINVAL;
	if (size && (!is_power_of_2(size) || size > PERF_COUNTER_MAX_RING_SIZE))
		return -EINVAL;

	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP | VM_MIXEDMAP);
	if (!(vma->vm_flags & VM_WRITE))
		vm_flags_clear(vma, VM_MAYWRITE);

	scoped_guard(mutex, &root_of(counter)->mutex) {
		if (!ring->page)
			err = map_first(counter, vma, size);
		else if (ring->size != size || (ring->overwrite && (vma->vm_flags & VM_WRITE)))
			err = -EINVAL;
		else
			err = perf_counter_map_pages(ring, vma);
	}
	if (!err)
		perf_counter_own_vma(ring, vma);
	return err;
}
