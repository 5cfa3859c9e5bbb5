/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _X86_PERF_COUNTER_INTERRUPT_H
#define _X86_PERF_COUNTER_INTERRUPT_H

struct perf_counter_pmu;

void x86_use_interrupts(struct perf_counter_pmu *pmu);

#endif /* _X86_PERF_COUNTER_INTERRUPT_H */
