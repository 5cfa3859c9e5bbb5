// SPDX-License-Identifier: GPL-2.0
/*
 * Which processes may use rdpmc.
 */
#include <linux/mm_types.h>
#include <linux/perf_counter_pmu.h>
#include <linux/smp.h>

#include <asm/mmu_context.h>
#include <asm/tlbflush.h>

#include "rdpmc.h"

/* The PMU is ours, and holds nothing of its last owner's. */
static bool exposed __read_mostly;

void x86_perf_counter_expose(bool on)
{
	WRITE_ONCE(exposed, on);
	on_each_cpu(cr4_update_pce, NULL, true);
}

/* @mm is about to run on this CPU. */
bool __x86_perf_counter_update_pce(struct mm_struct *mm)
{
	if (READ_ONCE(exposed) && (atomic_read(&mm->context.perf_counter_maps) ||
				   static_branch_unlikely(&rdpmc_always_available_key))) {
		perf_counter_scrub(mm->context.ctx_id);
		cr4_set_bits_irqsoff(X86_CR4_PCE);
	} else {
		cr4_clear_bits_irqsoff(X86_CR4_PCE);
	}
	return true;
}

/* The write side of mmap_lock, or the end of @mm, keeps these calls apart. */
void arch_perf_counter_mapped(struct mm_struct *mm, bool mapped)
{
	atomic_t *maps = &mm->context.perf_counter_maps;

	if (mapped ? atomic_inc_return(maps) == 1 : atomic_dec_and_test(maps))
		on_each_cpu_mask(mm_cpumask(mm), cr4_update_pce, NULL, true);
}

bool arch_perf_counter_user_can_read(void)
{
	return !static_branch_unlikely(&rdpmc_never_available_key);
}

/* A name for the current address space that is never used again, or else 0. */
u64 arch_perf_counter_process(void)
{
	return current->mm ? current->mm->context.ctx_id : 0;
}
