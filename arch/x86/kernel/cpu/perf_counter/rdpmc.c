// SPDX-License-Identifier: GPL-2.0
/*
 * Opening rdpmc to a process, and closing it. One of our mappings counts as one of
 * perf_events' does, so the administrator's setting binds both, and both clear their
 * registers.
 */
#include <linux/mm_types.h>
#include <linux/perf_counter_pmu.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include <asm/mmu_context.h>
#include <asm/perf_counter_share.h>

#define RDPMC_OPCODE	0x330f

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

/*
 * User mode has had a protection fault. A thread may take a register's index from its control
 * page and then be moved to a kind of core that lacks that register. The move has changed the
 * page's lock, so the reader will drop whatever it gets here. Returns true if it may go on.
 */
bool x86_perf_counter_fixup_rdpmc(struct pt_regs *regs)
{
	u16 opcode;

	if (!cpu_feature_enabled(X86_FEATURE_HYBRID_CPU) || !(cr4_read_shadow() & X86_CR4_PCE) ||
	    !x86_perf_counter_is_mapped(current->mm) ||
	    get_user(opcode, (u16 __user *)regs->ip) || opcode != RDPMC_OPCODE)
		return false;

	regs->ax = 0;
	regs->dx = 0;
	regs->ip += sizeof(opcode);
	return true;
}
