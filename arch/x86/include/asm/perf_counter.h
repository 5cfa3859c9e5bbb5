/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _ASM_X86_PERF_COUNTER_H
#define _ASM_X86_PERF_COUNTER_H

#include <linux/compiler.h>
#include <linux/types.h>

struct mm_struct;

void x86_pmu_listen_nmi(bool on);

#ifdef CONFIG_PERF_COUNTERS

/* The PMU belongs to perf_events, which lends it while it has no use for it. */
extern bool x86_pmu_lent;
int x86_pmu_borrow(void);
void x86_pmu_return(void);

static __always_inline bool x86_pmu_is_lent(void)
{
	return READ_ONCE(x86_pmu_lent);
}

bool __x86_perf_counter_update_pce(struct mm_struct *mm);

/* Returns false if CR4.PCE on this CPU is for perf_events to decide. */
static __always_inline bool x86_perf_counter_update_pce(struct mm_struct *mm)
{
	return unlikely(x86_pmu_is_lent()) && __x86_perf_counter_update_pce(mm);
}

/* The core reads registers on every hot path, so this is not in the table. */
static __always_inline u64 arch_perf_counter_read(u32 index)
{
	unsigned long low, high;

	asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (index));
	return (u64)high << 32 | low;
}

#else /* !CONFIG_PERF_COUNTERS */

static inline bool x86_pmu_is_lent(void) { return false; }
static inline bool x86_perf_counter_update_pce(struct mm_struct *mm) { return false; }

#endif /* CONFIG_PERF_COUNTERS */

#endif /* _ASM_X86_PERF_COUNTER_H */
