// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "core/counter.h"

static struct kmem_cache *counter_cache __ro_after_init;

/* @cpu is the only one where its thread or cgroup is to be counted, or -1. */
struct perf_counter *perf_counter_alloc(const struct perf_counter_hw_event *event, int cpu)
{
	struct perf_counter *counter = kmem_cache_zalloc(counter_cache, GFP_KERNEL);
	struct perf_counter_instance *inst;

	if (!counter)
		return NULL;

	if (!static_branch_likely(&perf_counter_time_is_cycles))
		perf_counter_choose_clock();

	counter->event = *event;
	counter->cpu = cpu;
	counter->has_copies = event->inherit;
	counter->slot_use = (event->irq_period ? SLOT_SAMPLES : 0) | (event->nmi ? SLOT_NMI : 0) |
			    (event->exclude_irq ? SLOT_NO_IRQ : 0);
	counter->hooks = (event->track ? HOOK_TRACK : 0) | (event->exclude_irq ? HOOK_IRQ : 0) |
			 (event->freq ? HOOK_TICK : 0);
	counter->sample.output = counter;
	refcount_set(&counter->sample.output_users, 1);
	atomic_set(&counter->sample.writers, 1);
	refcount_set(&counter->refs, 1);
	INIT_LIST_HEAD(&counter->sched.copies);
	INIT_LIST_HEAD(&counter->sched.dormant);
	INIT_LIST_HEAD(&counter->sched.woken);
	raw_spin_lock_init(&counter->sched.dormant_lock);
	counter->sched.per_thread = event->inherit && !event->irq_period ? 0 : PER_THREAD_ALWAYS;

	inst = &counter->original;
	perf_counter_instance_init(inst, counter);
	inst->sched.off = event->disabled ? OFF_DISABLED : 0;
	inst->sched.enable_on_exec = event->enable_on_exec;
	inst->excluded = (event->exclude_user ? MODE_USER : 0) |
			 (event->exclude_kernel ? MODE_KERNEL : 0) |
			 (event->exclude_irq ? MODE_IRQ : 0);
	return counter;
}

/* The same for one that the kernel opens for itself. */
struct perf_counter *perf_counter_alloc_hidden(const struct perf_counter_hw_event *event, int cpu)
{
	struct perf_counter *counter = perf_counter_alloc(event, cpu);

	if (counter) {
		counter->opener.privileged = true;
		counter->opener.pid_ns = get_pid_ns(&init_pid_ns);
	}
	return counter;
}

static void free_cpu_copies(struct perf_counter *counter)
{
	int id;

	for_each_cpu(id, cpus_of(counter))
		kfree(counter->on_cpu[id]);
	kfree(counter->on_cpu);
}

/*
 * The struct itself is held by the users of its output, by the counters that are
 * redirected to it, and by threads that are doing work for it.
 */
void perf_counter_put(struct perf_counter *counter)
{
	struct perf_counter *output;

	while (counter && refcount_dec_and_test(&counter->refs)) {
		output = counter->sample.output != counter ? counter->sample.output : NULL;
		if (counter->sample.user)
			perf_counter_put_user(counter->sample.user);
		if (counter->on_cpu)
			free_cpu_copies(counter);
		put_pid(counter->opener.pid);
		put_pid_ns(counter->opener.pid_ns);
		kmem_cache_free(counter_cache, counter);
		counter = output;
	}
}

void __init perf_counter_init_counters(void)
{
	counter_cache = KMEM_CACHE(perf_counter, SLAB_PANIC | SLAB_ACCOUNT);
}
