/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_INTEL_H
#define _X86_PERF_COUNTER_INTEL_H

struct perf_counter_pmu;

const char *intel_perf_counter_init(struct perf_counter_pmu *pmu);

#endif /* _X86_PERF_COUNTER_INTEL_H */
