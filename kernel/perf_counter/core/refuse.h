/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An open that is refused gives an errno and a reason, so that user space can
 * name the cause without a copy of our rules.
 */
#ifndef _PERF_COUNTER_CORE_REFUSE_H
#define _PERF_COUNTER_CORE_REFUSE_H

#include <linux/errno.h>
#include <uapi/linux/perf_counter.h>

/* Store @reason in @why, and return the errno under which the ABI lists it. */
static inline int perf_counter_refuse(enum perf_counter_reason *why,
				      enum perf_counter_reason reason)
{
	*why = reason;
	if (reason >= PERF_COUNTER_REASON_GROUP_FULL)
		return -ENOSPC;
	if (reason >= PERF_COUNTER_REASON_SOLE_OWNER)
		return -EBUSY;
	if (reason >= PERF_COUNTER_REASON_NO_PMU)
		return -ENODEV;
	if (reason >= PERF_COUNTER_REASON_UNKNOWN_EVENT)
		return -ENOENT;
	if (reason >= PERF_COUNTER_REASON_PARANOID)
		return -EACCES;
	return reason >= PERF_COUNTER_REASON_NOT_A_CGROUP ? -EBADF : -EINVAL;
}

#endif /* _PERF_COUNTER_CORE_REFUSE_H */
