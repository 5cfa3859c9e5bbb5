/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Performance counters: how x86 numbers its slots, and reads one.
 */
#ifndef _ASM_X86_PERF_COUNTER_H
#define _ASM_X86_PERF_COUNTER_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/types.h>

/* Fixed counters come first, so that the core prefers them. AMD has none. */
#define X86_FIRST_GENERAL_SLOT		8
#define X86_MAX_GENERAL			16
#define X86_FIXED_SLOTS			(BIT(X86_FIRST_GENERAL_SLOT) - 1)
#define X86_GENERAL_SLOTS(counters)	(((counters) & 0xffff) << X86_FIRST_GENERAL_SLOT)

/* The general counter that some processors' microcode uses in a TSX transaction */
#define X86_TSX_COUNTER			3

/* The global registers, and perf_events, have the fixed counters from bit 32. */
static inline u64 x86_slots_to_bits(u32 slots)
{
	return (u64)(slots & X86_FIXED_SLOTS) << 32 | slots >> X86_FIRST_GENERAL_SLOT;
}

static inline u32 x86_bits_to_slots(u64 bits)
{
	return X86_GENERAL_SLOTS(bits) | (bits >> 32 & X86_FIXED_SLOTS);
}

/* The core reads registers on every hot path, so this is not in the table. */
static __always_inline u64 arch_perf_counter_read(u32 index)
{
	unsigned long low, high;

	asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (index));
	return (u64)high << 32 | low;
}

/* Both places are aligned, and @size is of whole words: memcpy() cannot know that. */
static inline void arch_perf_counter_copy(void *to, const void *from, size_t size)
{
	size_t words = size / sizeof(long);

	asm volatile("rep movs%z2" : "+D" (to), "+S" (from), "+c" (words) : : "memory");
}

#endif /* _ASM_X86_PERF_COUNTER_H */
