/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel as the x86 back end needs to find its events, in a program. */
#ifndef EVENT_LISTS_KERNEL_H
#define EVENT_LISTS_KERNEL_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

#define u8			__u8
#define u16			__u16
#define u32			__u32
#define u64			__u64
#define s64			__s64
#define S32_MAX			INT32_MAX

#define BIT(n)			(1UL << (n))
#define BIT_ULL(n)		(1ULL << (n))
#define GENMASK(high, low)	((2ULL << (high)) - (1ULL << (low)))
#define GENMASK_ULL		GENMASK
#define FIELD_GET(mask, value)	({ u64 bits = (mask); ((value) & bits) / (bits & -bits); })
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __fls(word)		(63 - __builtin_clzl(word))
#define hweight8		__builtin_popcount
#define min			MIN
#define max			MAX
#define min_t(type, a, b)	MIN((type)(a), (type)(b))
#define array_index_nospec(index, size)	((index) % (size))

#define ____cacheline_aligned

#define X86_VENDOR_INTEL	0
#define VFM_MAKE(vendor, family, model)	((vendor) << 16 | (family) << 8 | (model))

/* Linux's perf_event.h has these. The rest are in its msr-index.h. */
#define MSR_ARCH_PERFMON_PERFCTR0	0xc1
#define MSR_ARCH_PERFMON_EVENTSEL0	0x186

enum feature {
	X86_FEATURE_ARCH_PERFMON, X86_FEATURE_ARCH_PERFMON_EXT, X86_FEATURE_HYBRID_CPU,
	X86_FEATURE_PDCM, X86_FEATURE_PERFCTR_CORE, X86_FEATURE_PERFMON_V2,
	X86_FEATURE_RTM_ALWAYS_ABORT, X86_FEATURE_TSX_FORCE_ABORT,
	X86_FEATURE_ZEN2, X86_FEATURE_ZEN4, X86_FEATURE_ZEN5,
};

extern struct cpuinfo {
	unsigned int x86, x86_vfm, features;
	int cpuid_level;
} boot_cpu_data;

#define boot_cpu_has(feature)	(!!(boot_cpu_data.features & BIT(feature)))
#define cpu_smt_possible()	false

void cpuid_count(u32 leaf, u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
#define cpuid(leaf, ...)	cpuid_count(leaf, 0, __VA_ARGS__)
#define cpuid_eax(leaf)		({ u32 a, other; cpuid(leaf, &a, &other, &other, &other); a; })
#define cpuid_ebx(leaf)		({ u32 b, other; cpuid(leaf, &other, &b, &other, &other); b; })

int rdmsrl_safe(u32 msr, u64 *value);

#endif /* EVENT_LISTS_KERNEL_H */
