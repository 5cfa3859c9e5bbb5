/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_INTEL_MODELS_H
#define _X86_PERF_COUNTER_INTEL_MODELS_H

#include "events.h"

#define INTEL_CYCLES		0x003c
#define INTEL_INSTRUCTIONS	0x00c0
#define INTEL_REF_CLOCK		0x013c	/* the bus or a crystal; on newer cores, the TSC */
#define INTEL_REF_CYCLES	0x0300	/* no register takes it, but tools agree on this code */

/* Events that count rightly only on some general counters. */
struct intel_constraint {
	u8 first, last;		/* event numbers; @last is 0 for one alone */
	u16 counters;
	u32 bits, value;	/* these bits of the code have this value */
};

/**
 * struct intel_core - what CPUID does not tell of a microarchitecture
 * @name: for sysfs
 * @unusable: why we cannot drive it
 * @fixed: for each fixed counter, the code that counts the same on a general one
 * @constraints: the first row that matches holds, and a zero row ends them
 * @need_msr: codes that mean nothing without a second MSR; a zero ends them
 * @cache: the cache events
 * @stalled_frontend: the code of that generic event, or 0
 * @stalled_backend: likewise
 * @min_period: the shortest period of any event, if that is over 2
 * @all_retired_period: HSW11, BDM11: the shortest of INST_RETIRED.ALL
 * @all_retired_mask: BDM55: bits that must be clear in that
 * @spoils_sibling: BJ122, BV98, HSD29: events 0xd0 to 0xd3 add to the sibling's counts
 * @hides_counters: beside smaller cores, leaf 0xA leaves out some that it has
 */
struct intel_core {
	const char *name;
	const char *unusable;
	u16 fixed[X86_FIRST_GENERAL_SLOT];
	const struct intel_constraint *constraints;
	const u16 *need_msr;
	const struct x86_cache_event *cache;
	u32 stalled_frontend, stalled_backend;
	u16 min_period;
	u16 all_retired_period;
	u8 all_retired_mask;
	bool spoils_sibling;
	bool hides_counters;
};

const struct intel_core *intel_find_core(bool efficiency);

#endif /* _X86_PERF_COUNTER_INTEL_MODELS_H */
