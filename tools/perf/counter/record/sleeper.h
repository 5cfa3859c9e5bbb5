/* SPDX-License-Identifier: GPL-2.0 */
/* Where a sleeping thread stands, read from outside without waking it. */
#ifndef RECORD_SLEEPER_H
#define RECORD_SLEEPER_H

#include <sys/types.h>

#include "record/kernel.h"

/* How much is wanted. */
struct sleeper_view {
	bool with_callers;
	struct running_kernel *kernel;	/* NULL for user mode alone */
};

enum sleeper_result {
	SLEEPER_READ,
	SLEEPER_AWAKE,		/* it runs, or waits for a CPU */
	SLEEPER_REFUSED,	/* that takes the permission to trace it */
	SLEEPER_IN_KERNEL,	/* it has no user mode, and the rest is not to be seen */
	SLEEPER_GONE,
};

/*
 * Makes @sample like one of perf_events. What it points to is in @room. It is right only
 * if the thread has slept throughout the call.
 */
enum sleeper_result sleeper_read(pid_t pid, pid_t tid, const struct sleeper_view *view,
				 struct sample *sample, struct buffer *room);

#endif /* RECORD_SLEEPER_H */
