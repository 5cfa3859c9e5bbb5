// SPDX-License-Identifier: GPL-2.0
/*
 * Performance counters on x86: the side that faces user mode. That is rdpmc,
 * telling the time from the TSC, and walking frame pointers.
 */
#include <linux/mm_types.h>
#include <linux/ptrace.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>
#include <linux/uaccess.h>

#include <asm/mmu_context.h>
#include <asm/timer.h>
#include <asm/tlbflush.h>

#include "perf_counter.h"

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

/* A name for the current address space that is never used again, or else 0. */
u64 arch_perf_counter_process(void)
{
	return current->mm ? current->mm->context.ctx_id : 0;
}

bool arch_perf_counter_user_clock(struct perf_counter_user_clock *clock)
{
	struct cyc2ns_data data;

	if (!using_native_sched_clock() || !sched_clock_stable())
		return false;

	cyc2ns_read_begin(&data);
	clock->offset = data.cyc2ns_offset + __sched_clock_offset;
	clock->mult = data.cyc2ns_mul;
	clock->shift = data.cyc2ns_shift;
	cyc2ns_read_end();
	return true;
}

/* A frame is the caller's frame pointer, then the return address. */
static bool next_frame(unsigned long *fp, u64 *ip, bool wide)
{
	const void __user *from = (const void __user *)*fp;
	u64 frame64[2];
	u32 frame32[2];

	if (wide ? copy_from_user_nmi(frame64, from, sizeof(frame64)) :
		   copy_from_user_nmi(frame32, from, sizeof(frame32)))
		return false;

	*fp = wide ? frame64[0] : frame32[0];
	*ip = wide ? frame64[1] : frame32[1];
	return *ip;
}

unsigned int arch_perf_counter_user_frames(struct pt_regs *regs, u64 *ips, unsigned int max)
{
	bool wide = user_64bit_mode(regs);
	unsigned long fp = wide ? regs->bp : (u32)regs->bp;
	unsigned int nr = 0;

	ips[nr++] = regs->ip;
	while (nr < max && fp && next_frame(&fp, &ips[nr], wide))
		nr++;
	return nr;
}
