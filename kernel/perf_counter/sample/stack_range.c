// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "sample/stack_range.h"

/* A coroutine's stack may lie anywhere in a heap, of which we take this much. */
#define MAX_IN_HEAP	SZ_64K

static bool has_guard(struct vm_area_struct *vma)
{
	struct vm_area_struct *below = vma_lookup(vma->vm_mm, vma->vm_start - 1);

	return (vma->vm_flags & VM_GROWSDOWN) || (below && !vma_is_accessible(below));
}

/* Sets *@is_home if it is the stack that the thread was started on. */
static unsigned long find_end(struct task_struct *task, struct mm_struct *mm, unsigned long sp,
			      unsigned long *most, bool *is_home)
{
	/* C libraries keep this in the block that they put above a thread's stack. */
	unsigned long control_block = (unsigned long)task->clear_child_tid;
	struct vm_area_struct *vma = vma_lookup(mm, sp);

	*is_home = false;
	if (!vma || (vma->vm_flags & (VM_IO | VM_PFNMAP)))
		return sp;
	if (in_range(sp, task->sas_ss_sp, task->sas_ss_size))
		return min(vma->vm_end, task->sas_ss_sp + task->sas_ss_size);

	*is_home = true;
	if (in_range(mm->start_stack, sp, vma->vm_end - sp))
		return min(vma->vm_end, mm->start_stack + sizeof(u64));
	if (in_range(control_block, sp, vma->vm_end - sp))
		return control_block;

	*is_home = false;
	if (!has_guard(vma))
		*most = min(*most, MAX_IN_HEAP);
	return vma->vm_end;
}

/*
 * Where the stack of @task that @sp is in ends, or @sp if it is in none. @most is lowered
 * if that is only a guess. The caller holds the mmap_lock of @mm, which is the thread's.
 */
unsigned long perf_counter_stack_end(struct task_struct *task, struct mm_struct *mm,
				     unsigned long sp, unsigned long *most)
{
	bool is_home;

	return find_end(task, mm, sp, most, &is_home);
}

/*
 * The same for the current thread. @home is what it has been seen to use of the stack
 * that it was started on, which stays where it is. That spares the lock of the process.
 */
unsigned long perf_counter_own_stack_end(unsigned long sp, unsigned long *most,
					 struct perf_counter_range *home)
{
	unsigned long end;
	bool is_home;

	if (sp >= home->start && sp < home->end && !on_sig_stack(sp))
		return home->end;

	if (mmap_read_lock_killable(current->mm))
		return sp;
	end = find_end(current, current->mm, sp, most, &is_home);
	mmap_read_unlock(current->mm);
	if (is_home)
		*home = (struct perf_counter_range){ sp & PAGE_MASK, end };
	return end;
}
