/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * The words that all of the library's files use. Calls go only downwards:
 *
 *	mark/				named regions, for a tool that watches
 *	group/				groups and regions
 *	ring.c, sample.c, stack_image.c	rings and their records
 *	names/				events by name
 *	kernel/				the two back ends, and what the machine has
 *	error.c				reporting a failure
 *
 * What one file offers to others has the prefix libpc_, which keeps it out of a
 * static link's way.
 */
#ifndef LIBPERF_COUNTER_INTERNAL_H
#define LIBPERF_COUNTER_INTERNAL_H

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include <perf_counter/perf_counter.h>

#include "error.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define __always_unused		__attribute__((__unused__))
#define likely(condition)	__builtin_expect(!!(condition), 1)
#define unlikely(condition)	__builtin_expect(!!(condition), 0)

#if defined(__x86_64__) || defined(__i386__)
#define ON_X86
#endif

#define PAGE_BYTES	4096
#define NAME_BYTES	sizeof(((struct perf_counter_event *)0)->name)
#define SPACES		" \t\n\r"

#define HW_CONFIG(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_HARDWARE, PERF_COUNTER_HW_##id)
#define SW_CONFIG(id)	PERF_COUNTER_CONFIG(PERF_COUNTER_TYPE_SOFTWARE, PERF_COUNTER_SW_##id)

/*
 * A processor may run rdpmc or rdtsc before the instructions ahead of it have retired, or
 * after later ones have. This lets none pass. CPUs without SSE2 have no such instruction.
 */
static inline __attribute__((__always_inline__)) void fence(void)
{
#if defined(__SSE2__)
	__asm__ __volatile__("lfence" : : : "memory");
#elif defined(__i386__)
	if (__builtin_cpu_supports("sse2"))
		__asm__ __volatile__("lfence" : : : "memory");
#endif
}

static inline bool is_raw(__u64 config)
{
	return config & PERF_COUNTER_RAW_FLAG;
}

static inline bool has_type(__u64 config, unsigned int type)
{
	return config >> PERF_COUNTER_TYPE_SHIFT == type;
}

static inline bool uses_pmu(__u64 config)
{
	return is_raw(config) || has_type(config, PERF_COUNTER_TYPE_HARDWARE);
}

/* Names ignore case in the same way in every locale. */
static inline char fold(char c)
{
	return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline void fold_all(char *text)
{
	for (; *text; text++)
		*text = fold(*text);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	while (*prefix && fold(*text) == fold(*prefix))
		text++, prefix++;
	return !*prefix;
}

static inline bool same_name(const char *a, const char *b)
{
	return starts_with(a, b) && !a[strlen(b)];
}

#endif /* LIBPERF_COUNTER_INTERNAL_H */
