/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CPUs that come and go: hotplug, suspend and shutdown.
 */
#ifndef _PERF_COUNTER_SCHED_HOTPLUG_H
#define _PERF_COUNTER_SCHED_HOTPLUG_H

int perf_counter_init_hotplug(void);

#endif /* _PERF_COUNTER_SCHED_HOTPLUG_H */
