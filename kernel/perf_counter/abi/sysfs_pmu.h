/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What sysfs tells of the PMU: the registers and events that every CPU has, and on
 * a hybrid, in a directory for each kind of core, those that it has.
 */
#ifndef _PERF_COUNTER_ABI_SYSFS_PMU_H
#define _PERF_COUNTER_ABI_SYSFS_PMU_H

#include <linux/kobject.h>

u32 perf_counter_common_slots(void);
int perf_counter_describe_pmu(struct kobject *top);

#endif /* _PERF_COUNTER_ABI_SYSFS_PMU_H */
