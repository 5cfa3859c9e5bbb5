/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel as buffer/ring.c needs, for a program with one thread. */
#include <stdbool.h>
#include <string.h>
#include <linux/perf_counter.h>

typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;
typedef s64 atomic64_t;

#define noinline
#define __uninitialized
#define likely(condition)		(condition)
#define unlikely(condition)		(condition)
#define IS_ENABLED
#define CONFIG_KASAN			0
#define lockdep_assert_irqs_disabled()
#define lockdep_assert_once(...)
#define arch_perf_counter_copy		memcpy

#define BIT(bit)			(1UL << (bit))
#define GENMASK(high, low)		(BIT((high) + 1) - BIT(low))
#define FIELD_GET(mask, word)		(((word) & (mask)) >> __builtin_ctzl(mask))
#define FIELD_PREP(mask, value)		((u64)(value) << __builtin_ctzl(mask))
#define lower_32_bits(word)		((u32)(word))
#define upper_32_bits(word)		((u32)((word) >> 32))

#define READ_ONCE(x)			(x)
#define WRITE_ONCE(x, value)		((x) = (value))
#define smp_load_acquire		atomic64_read
#define smp_store_release		atomic64_set
#define smp_store_mb			WRITE_ONCE
#define atomic64_read(p)		(*(p))
#define atomic64_read_acquire(p)	(*(p))
#define atomic64_set(p, value)		(*(p) = (value))
#define atomic64_set_release		atomic64_set
#define atomic64_add(value, p)		(*(p) += (value))
#define atomic64_xchg(p, value)		__atomic_exchange_n(p, value, 0)
#define atomic64_cmpxchg		__sync_val_compare_and_swap
#define atomic64_try_cmpxchg(p, old, new) __atomic_compare_exchange_n(p, old, new, false, 0, 0)

#include "core/ring.h"

struct perf_counter {
	struct perf_counter_ring ring;
};
