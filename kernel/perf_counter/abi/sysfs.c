// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/device.h>
#include <linux/sysctl.h>

#include "abi/access.h"
#include "abi/sysfs.h"
#include "abi/sysfs_pmu.h"
#include "core/pmu.h"
#include "sample/throttle.h"
#include "sched/overcommit.h"
#include "sched/turns.h"

#define SHOW(name, format, value)							\
static ssize_t name##_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)\
{											\
	return sysfs_emit(buf, format "\n", value);					\
}

SHOW(name, "%s", perf_counter_pmu.name)
SHOW(version, "%u", perf_counter_pmu.version)
SHOW(width, "%u", perf_counter_pmu.width)
SHOW(reserve_percpu, "%u", READ_ONCE(perf_counter_nr_reserved))
SHOW(overcommit, "%d", READ_ONCE(perf_counter_overcommit))

static ssize_t reserve_percpu_store(struct kobject *dir, struct kobj_attribute *attr,
				    const char *buf, size_t size)
{
	unsigned int nr;

	if (kstrtouint(buf, 10, &nr) || nr > hweight32(perf_counter_common_slots()))
		return -EINVAL;

	perf_counter_reserve(nr);
	return size;
}

static ssize_t overcommit_store(struct kobject *dir, struct kobj_attribute *attr,
				const char *buf, size_t size)
{
	unsigned int on;

	if (kstrtouint(buf, 10, &on) || on > 1)
		return -EINVAL;

	WRITE_ONCE(perf_counter_overcommit, on);
	return size;
}

static struct kobj_attribute name_attr = __ATTR_RO(name);
static struct kobj_attribute version_attr = __ATTR_RO(version);
static struct kobj_attribute width_attr = __ATTR_RO(width);
static struct kobj_attribute reserve_percpu_attr = __ATTR_RW(reserve_percpu);
static struct kobj_attribute overcommit_attr = __ATTR_RW(overcommit);

static const struct attribute *const attrs[] = {
	&name_attr.attr,
	&version_attr.attr,
	&width_attr.attr,
	&reserve_percpu_attr.attr,
	&overcommit_attr.attr,
	NULL
};

/* A read gives the level in force. The word "default" takes back what was written. */
static int paranoid_handler(const struct ctl_table *table, int write, void *buffer, size_t *size,
			    loff_t *pos)
{
	int level = 0, err;
	struct ctl_table copy = *table;

	if (write && sysfs_streq(buffer, "default")) {
		WRITE_ONCE(perf_counter_paranoid, 0);
		return 0;
	}

	if (!write)
		level = perf_counter_paranoid_level();
	copy.data = &level;
	err = proc_dointvec_minmax(&copy, write, buffer, size, pos);
	if (write && level && !err)
		WRITE_ONCE(perf_counter_paranoid, level);
	return err;
}

static struct ctl_table perf_counter_sysctls[] = {
	{
		.procname	= "perf_counter_paranoid",
		.maxlen		= sizeof(int),
		.mode		= 0644,
		.proc_handler	= paranoid_handler,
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
	struct kobject *dir = kobject_create_and_add("perf_counters", &cpus->kobj);

	put_device(cpus);
	if (!dir)
		return -ENOMEM;

	if (IS_ENABLED(CONFIG_SYSCTL))
		register_sysctl("kernel", perf_counter_sysctls);
	return sysfs_create_files(dir, attrs) ?: perf_counter_describe_pmu(dir);
}
