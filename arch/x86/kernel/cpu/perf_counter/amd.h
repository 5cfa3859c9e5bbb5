/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_AMD_H
#define _X86_PERF_COUNTER_AMD_H

struct perf_counter_pmu;

const char *amd_perf_counter_init(struct perf_counter_pmu *pmu);

#endif /* _X86_PERF_COUNTER_AMD_H */
