/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Taking a &struct perf_counter_hw_event from user space, and checking it.
 */
#ifndef _PERF_COUNTER_ABI_EVENT_H
#define _PERF_COUNTER_ABI_EVENT_H

#include <linux/types.h>
#include <uapi/linux/perf_counter.h>

enum perf_counter_target {
	TARGET_THREAD,
	TARGET_CPU,
	TARGET_CGROUP,
};

int perf_counter_copy_event(struct perf_counter_hw_event *event,
			    const struct perf_counter_hw_event __user *from);
int perf_counter_check_event(const struct perf_counter_hw_event *event,
			     enum perf_counter_target target, int cpu, bool is_member,
			     enum perf_counter_reason *why);

#endif /* _PERF_COUNTER_ABI_EVENT_H */
