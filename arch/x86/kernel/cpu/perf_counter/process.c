// SPDX-License-Identifier: GPL-2.0
/*
 * What the core asks about a process: its name, and whether it can read registers.
 */
#include <linux/mm_types.h>
#include <linux/perf_counter_pmu.h>
#include <linux/sched.h>

#include <asm/mmu_context.h>
#include <asm/tlbflush.h>

/* Would rdpmc work in @mm, by anybody's leave? */
bool arch_perf_counter_can_rdpmc(struct mm_struct *mm)
{
	if (static_branch_unlikely(&rdpmc_always_available_key))
		return true;
	return !static_branch_unlikely(&rdpmc_never_available_key) &&
	       (atomic_read(&mm->context.perf_rdpmc_allowed) ||
		atomic_read(&mm->context.perf_counter_maps));
}

/* Can the thread that is running here, or is about to, read registers by itself? */
bool arch_perf_counter_user_can_read(void)
{
	return !static_branch_unlikely(&rdpmc_never_available_key) &&
	       (cr4_read_shadow() & X86_CR4_PCE) && current->mm &&
	       atomic_read(&current->mm->context.perf_counter_maps);
}

/* A name for the current address space that is never used again, or else 0. */
u64 arch_perf_counter_process(void)
{
	return current->mm ? current->mm->context.ctx_id : 0;
}
