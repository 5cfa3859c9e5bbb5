/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_EVSEL_H
#define _X86_PERF_COUNTER_EVSEL_H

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

#define EVSEL_RAW	(EVSEL_EVENT | EVSEL_UMASK | EVSEL_EDGE | EVSEL_INVERT | EVSEL_CMASK)

int x86_perf_counter_encode(const struct perf_counter_hw_event *event, const u64 *generic,
			    u64 raw_bits, struct perf_counter_hw *hw);
bool x86_perf_counter_probe(u32 evsel, u32 counter);
void x86_perf_counter_dump_msr(const char *name, unsigned int nr, u32 msr);

#endif /* _X86_PERF_COUNTER_EVSEL_H */
