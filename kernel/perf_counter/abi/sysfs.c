// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/sysctl.h>

#include "abi/access.h"
#include "abi/sysfs.h"
#include "core/pmu.h"
#include "sample/throttle.h"
#include "sched/assign.h"
#include "sched/overcommit.h"
#include "sched/turns.h"

#define SHOW(name, format, value)							\
static ssize_t name##_show(struct device *dev, struct device_attribute *attr, char *buf)\
{											\
	return sysfs_emit(buf, format "\n", value);					\
}

SHOW(name, "%s", perf_counter_pmu.name)
SHOW(version, "%u", perf_counter_pmu.version)
SHOW(counters, "%u", hweight32(perf_counter_pmu.slots))
SHOW(fixed_counters, "%u", hweight32(perf_counter_pmu.fixed))
SHOW(width, "%u", perf_counter_pmu.width)
SHOW(reserve_percpu, "%u", hweight32(READ_ONCE(perf_counter_reserved)))
SHOW(overcommit, "%d", READ_ONCE(perf_counter_overcommit))

static ssize_t events_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char * const names[PERF_COUNTER_HW_MAX] = {
		[PERF_COUNTER_HW_CPU_CYCLES]		= "cycles",
		[PERF_COUNTER_HW_INSTRUCTIONS]		= "instructions",
		[PERF_COUNTER_HW_CACHE_REFERENCES]	= "cache-references",
		[PERF_COUNTER_HW_CACHE_MISSES]		= "cache-misses",
		[PERF_COUNTER_HW_BRANCH_INSTRUCTIONS]	= "branches",
		[PERF_COUNTER_HW_BRANCH_MISSES]		= "branch-misses",
		[PERF_COUNTER_HW_BUS_CYCLES]		= "bus-cycles",
		[PERF_COUNTER_HW_REF_CYCLES]		= "ref-cycles",
	};
	int id, length = 0;

	for (id = 0; id < PERF_COUNTER_HW_MAX; id++)
		if (perf_counter_pmu.events & BIT(id))
			length += sysfs_emit_at(buf, length, "%s\n", names[id]);
	return length;
}

static ssize_t reserve_percpu_store(struct device *dev, struct device_attribute *attr,
				    const char *buf, size_t size)
{
	unsigned int nr;

	if (kstrtouint(buf, 10, &nr) || nr > hweight32(perf_counter_pmu.slots))
		return -EINVAL;

	perf_counter_reserve(nr);
	return size;
}

static ssize_t overcommit_store(struct device *dev, struct device_attribute *attr,
				const char *buf, size_t size)
{
	unsigned int on;

	if (kstrtouint(buf, 10, &on) || on > 1)
		return -EINVAL;

	WRITE_ONCE(perf_counter_overcommit, on);
	return size;
}

static DEVICE_ATTR_RO(name);
static DEVICE_ATTR_RO(version);
static DEVICE_ATTR_RO(counters);
static DEVICE_ATTR_RO(fixed_counters);
static DEVICE_ATTR_RO(width);
static DEVICE_ATTR_RO(events);
static DEVICE_ATTR_RW(reserve_percpu);
static DEVICE_ATTR_RW(overcommit);

static struct attribute *perf_counter_attrs[] = {
	&dev_attr_name.attr,
	&dev_attr_version.attr,
	&dev_attr_counters.attr,
	&dev_attr_fixed_counters.attr,
	&dev_attr_width.attr,
	&dev_attr_events.attr,
	&dev_attr_reserve_percpu.attr,
	&dev_attr_overcommit.attr,
	NULL
};

static const struct attribute_group perf_counter_group = {
	.name	= "perf_counters",
	.attrs	= perf_counter_attrs,
};

static struct ctl_table perf_counter_sysctls[] = {
	{
		.procname	= "perf_counter_paranoid",
		.data		= &perf_counter_paranoid,
		.maxlen		= sizeof(int),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ONE,
		.extra2		= SYSCTL_THREE,
	},
	{
		.procname	= "perf_counter_max_irq_rate",
		.data		= &perf_counter_max_irq_rate,
		.maxlen		= sizeof(int),
		.mode		= 0644,
		.proc_handler	= proc_dointvec_minmax,
		.extra1		= SYSCTL_ONE,
	},
};

int __init perf_counter_init_sysfs(void)
{
	struct device *cpus = bus_get_dev_root(&cpu_subsys);
	int err;

	if (IS_ENABLED(CONFIG_SYSCTL))
		register_sysctl("kernel", perf_counter_sysctls);

	err = device_add_group(cpus, &perf_counter_group);
	put_device(cpus);
	return err;
}
