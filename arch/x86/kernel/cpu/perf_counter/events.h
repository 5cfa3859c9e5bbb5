/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_EVENTS_H
#define _X86_PERF_COUNTER_EVENTS_H

#include <linux/bits.h>
#include <linux/perf_counter_pmu.h>

#define EVSEL_EVENT	GENMASK_ULL(7, 0)
#define EVSEL_UMASK	GENMASK_ULL(15, 8)
#define EVSEL_USER	BIT_ULL(16)
#define EVSEL_KERNEL	BIT_ULL(17)
#define EVSEL_EDGE	BIT_ULL(18)
#define EVSEL_INTERRUPT	BIT_ULL(20)
#define EVSEL_ENABLE	BIT_ULL(22)
#define EVSEL_INVERT	BIT_ULL(23)
#define EVSEL_CMASK	GENMASK_ULL(31, 24)

/* Only AMD's hardware has these two. See registers.c for the rest. */
#define EVSEL_GUEST_ONLY	BIT_ULL(40)
#define EVSEL_HOST_ONLY		BIT_ULL(41)

#define EVSEL_RAW	(EVSEL_EVENT | EVSEL_UMASK | EVSEL_EDGE | EVSEL_INVERT | EVSEL_CMASK)

/* A kind of access to a cache, and its codes: 0 for one that the CPU lacks. */
struct x86_cache_event {
	u32 id;			/* of the accesses; 0 ends a table */
	u64 accesses, misses;
};

#define CACHE(cache, op, accesses, misses) \
	{ PERF_COUNTER_HW_CACHE(PERF_COUNTER_CACHE_##cache, PERF_COUNTER_CACHE_OP_##op, 0), \
	  accesses, misses }

/**
 * struct x86_events - what one kind of core can be asked to count
 * @generic: the code for each &enum perf_counter_hw_id, or 0
 * @cache: the same for cache events
 * @raw_bits: those that a raw code may have
 */
struct x86_events {
	u64 generic[PERF_COUNTER_HW_MAX];
	const struct x86_cache_event *cache;
	u64 raw_bits;
};

enum perf_counter_reason x86_event_code(const struct x86_events *events, u64 config, u64 *code);
u64 x86_event_select(const struct perf_counter_hw_event *event, u64 code);

#endif /* _X86_PERF_COUNTER_EVENTS_H */
