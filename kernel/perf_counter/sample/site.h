/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where an event happened.
 */
#ifndef _PERF_COUNTER_SAMPLE_SITE_H
#define _PERF_COUNTER_SAMPLE_SITE_H

/* At @regs, or without them in the kernel at @ip. */
struct perf_counter_site {
	struct pt_regs *regs;
	unsigned long ip;
	unsigned long addr;	/* of a page fault */
};

#endif /* _PERF_COUNTER_SAMPLE_SITE_H */
