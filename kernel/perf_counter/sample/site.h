/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where an event happened.
 */
#ifndef _PERF_COUNTER_SAMPLE_SITE_H
#define _PERF_COUNTER_SAMPLE_SITE_H

#include <linux/types.h>

/* What is known of the user mode of a thread that is not current; see sample/remote.h */
struct perf_counter_remote_user {
	const u64 *frames;	/* the first is where it entered the kernel */
	unsigned int nr_frames;
	bool state_follows;
};

/* A part of a thread's time off the CPU */
struct perf_counter_wait {
	u16 flags;		/* of its sample */
	u64 length;
	u64 time;		/* of its end, and then of its sample */
	u32 waker_pid, waker_tid;
	const unsigned long *frames;	/* the kernel's, less those of the scheduler */
	unsigned int nr_frames;
	const struct perf_counter_remote_user *remote;	/* NULL if the thread is current */
};

/* At @regs, or without them in the kernel at @ip. */
struct perf_counter_site {
	struct pt_regs *regs;
	unsigned long ip;
	unsigned long addr;	/* of a page fault */
	const struct perf_counter_wait *wait;	/* if a wall clock has counted it there */
};

#endif /* _PERF_COUNTER_SAMPLE_SITE_H */
