// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/sysfs.h>

#include "abi/sysfs_pmu.h"
#include "core/cpu.h"
#include "core/pmu.h"

static struct kobject *type_dirs[PERF_COUNTER_MAX_CPU_TYPES] __ro_after_init;

/* Does what @dir shows hold for @type? The top directory, and NULL, are about all. */
static bool covers(const struct kobject *dir, unsigned int type)
{
	return !dir || dir != type_dirs[!type];
}

static u32 slots_of(const struct kobject *dir)
{
	u32 slots = perf_counter_pmu.nr_cpu_types ? ALL_SLOTS : 0;
	unsigned int type;

	for (type = 0; type < perf_counter_pmu.nr_cpu_types; type++)
		if (covers(dir, type))
			slots &= READ_ONCE(perf_counter_type_slots[type]);
	return slots;
}

u32 perf_counter_common_slots(void)
{
	return slots_of(NULL);
}

static bool has_event(const struct kobject *dir, u64 config)
{
	struct perf_counter_hw_event event = { .config = config };
	struct perf_counter_hw hw;
	unsigned int type;

	for (type = 0; type < perf_counter_pmu.nr_cpu_types; type++)
		if (covers(dir, type) && perf_counter_encode(&event, type, &hw))
			return false;
	return perf_counter_pmu.nr_cpu_types;
}

static ssize_t counters_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", hweight32(slots_of(dir)));
}

static ssize_t fixed_counters_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", hweight32(slots_of(dir) & perf_counter_pmu.fixed));
}

static ssize_t microarchitecture_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	const char *name = perf_counter_pmu.microarchitecture[dir == type_dirs[1]];

	if (perf_counter_pmu.nr_cpu_types > 1 && covers(dir, 0) && covers(dir, 1))
		name = "hybrid";
	return sysfs_emit(buf, "%s\n", name ?: "none");
}

static ssize_t events_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	static const char * const names[PERF_COUNTER_HW_MAX] = {
		[PERF_COUNTER_HW_CPU_CYCLES]			= "cycles",
		[PERF_COUNTER_HW_INSTRUCTIONS]			= "instructions",
		[PERF_COUNTER_HW_CACHE_REFERENCES]		= "cache-references",
		[PERF_COUNTER_HW_CACHE_MISSES]			= "cache-misses",
		[PERF_COUNTER_HW_BRANCH_INSTRUCTIONS]		= "branches",
		[PERF_COUNTER_HW_BRANCH_MISSES]			= "branch-misses",
		[PERF_COUNTER_HW_BUS_CYCLES]			= "bus-cycles",
		[PERF_COUNTER_HW_REF_CYCLES]			= "ref-cycles",
		[PERF_COUNTER_HW_STALLED_CYCLES_FRONTEND]	= "stalled-cycles-frontend",
		[PERF_COUNTER_HW_STALLED_CYCLES_BACKEND]	= "stalled-cycles-backend",
	};
	int id, length = 0;

	for (id = 0; id < PERF_COUNTER_HW_MAX; id++)
		if (has_event(dir, id))
			length += sysfs_emit_at(buf, length, "%s\n", names[id]);
	return length;
}

/* By the names that perf gives them */
static ssize_t cache_events_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	static const char * const caches[PERF_COUNTER_CACHE_MAX] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char * const ops[PERF_COUNTER_CACHE_OP_MAX][PERF_COUNTER_CACHE_RESULT_MAX] = {
		{ "loads",	"load-misses" },
		{ "stores",	"store-misses" },
		{ "prefetches",	"prefetch-misses" },
	};
	int cache, op, result, length = 0;

	for (cache = 0; cache < PERF_COUNTER_CACHE_MAX; cache++)
		for (op = 0; op < PERF_COUNTER_CACHE_OP_MAX; op++)
			for (result = 0; result < PERF_COUNTER_CACHE_RESULT_MAX; result++)
				if (has_event(dir, PERF_COUNTER_HW_CACHE(cache, op, result)))
					length += sysfs_emit_at(buf, length, "%s-%s\n",
								caches[cache], ops[op][result]);
	return length;
}

/* A CPU's kind is known once it has been online. */
static ssize_t cpus_show(struct kobject *dir, struct kobj_attribute *attr, char *buf)
{
	cpumask_var_t cpus;
	int id, length;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;

	for_each_possible_cpu(id) {
		const struct perf_counter_cpu *cpu = per_cpu_ptr(&perf_counter_cpus, id);

		if (READ_ONCE(cpu->hw.slots) && covers(dir, READ_ONCE(cpu->hw.cpu_type)))
			cpumask_set_cpu(id, cpus);
	}
	length = sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(cpus));
	free_cpumask_var(cpus);
	return length;
}

static struct kobj_attribute counters_attr = __ATTR_RO(counters);
static struct kobj_attribute fixed_counters_attr = __ATTR_RO(fixed_counters);
static struct kobj_attribute microarchitecture_attr = __ATTR_RO(microarchitecture);
static struct kobj_attribute events_attr = __ATTR_RO(events);
static struct kobj_attribute cache_events_attr = __ATTR_RO(cache_events);
static struct kobj_attribute cpus_attr = __ATTR_RO(cpus);

static const struct attribute *const attrs[] = {
	&counters_attr.attr,
	&fixed_counters_attr.attr,
	&microarchitecture_attr.attr,
	&events_attr.attr,
	&cache_events_attr.attr,
	NULL
};

int __init perf_counter_describe_pmu(struct kobject *top)
{
	static const char * const names[PERF_COUNTER_MAX_CPU_TYPES] = {
		"performance", "efficiency"
	};
	int err = sysfs_create_files(top, attrs);
	unsigned int type;

	if (perf_counter_pmu.nr_cpu_types < 2)
		return err;

	for (type = 0; type < PERF_COUNTER_MAX_CPU_TYPES && !err; type++) {
		type_dirs[type] = kobject_create_and_add(names[type], top);
		if (!type_dirs[type])
			return -ENOMEM;
		err = sysfs_create_files(type_dirs[type], attrs) ?:
		      sysfs_create_file(type_dirs[type], &cpus_attr.attr);
	}
	return err;
}
