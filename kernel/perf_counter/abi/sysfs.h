/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The administrator's view: /sys/devices/system/cpu/perf_counters, and sysctls.
 */
#ifndef _PERF_COUNTER_ABI_SYSFS_H
#define _PERF_COUNTER_ABI_SYSFS_H

int perf_counter_init_sysfs(void);

#endif /* _PERF_COUNTER_ABI_SYSFS_H */
