// SPDX-License-Identifier: GPL-2.0
/*
 * Which processes may use rdpmc. One of our mappings counts as one of perf_events'
 * does, so the administrator's setting binds both, and both clear their registers.
 */
#include <linux/mm_types.h>
#include <linux/perf_counter_pmu.h>
#include <linux/smp.h>

#include <asm/mmu_context.h>
#include <asm/perf_counter_share.h>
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

static void republish_here(void *unused)
{
	perf_counter_republish();
}

/*
 * Called before and after the administrator's setting reaches the CPUs. So a page
 * names no register that would fault, and a read that is under way has time to end.
 */
void x86_perf_counter_republish(void)
{
	on_each_cpu(republish_here, NULL, true);
}

static void update_here(void *unused)
{
	cr4_update_pce(NULL);
	perf_counter_republish();
}

/* The write side of mmap_lock, or the end of @mm, keeps these calls apart. */
void arch_perf_counter_mapped(struct mm_struct *mm, bool mapped)
{
	atomic_t *maps = &mm->context.perf_counter_maps;

	if (mapped ? atomic_inc_return(maps) == 1 : atomic_dec_and_test(maps))
		on_each_cpu_mask(mm_cpumask(mm), update_here, NULL, true);
}

/* A name for the current address space that is never used again, or else 0. */
u64 arch_perf_counter_process(void)
{
	return current->mm ? current->mm->context.ctx_id : 0;
}
