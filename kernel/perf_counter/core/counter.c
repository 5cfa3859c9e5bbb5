// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "core/counter.h"

/* @cpu is the only one where its thread is to be counted, or -1. */
struct perf_counter *perf_counter_alloc(const struct perf_counter_hw_event *event, int cpu)
{
	struct perf_counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	struct perf_counter_instance *inst;

	if (!counter)
		return NULL;

	perf_counter_choose_clock();
	counter->event = *event;
	counter->cpu = cpu;
	counter->slot_use = (event->irq_period ? SLOT_SAMPLES : 0) | (event->nmi ? SLOT_NMI : 0) |
			    (event->exclude_irq ? SLOT_NO_IRQ : 0);
	counter->hooks = (event->track ? HOOK_TRACK : 0) | (event->exclude_irq ? HOOK_IRQ : 0) |
			 (event->freq ? HOOK_TICK : 0);
	counter->output = counter;
	refcount_set(&counter->output_users, 1);
	atomic_set(&counter->writers, 1);
	refcount_set(&counter->refs, 1);
	INIT_LIST_HEAD(&counter->copies);
	INIT_LIST_HEAD(&counter->dormant);
	INIT_LIST_HEAD(&counter->woken);
	raw_spin_lock_init(&counter->dormant_lock);
	counter->apart = event->inherit && !event->irq_period ? 0 : APART_ALWAYS;

	inst = &counter->original;
	perf_counter_instance_init(inst, counter);
	inst->off = event->disabled ? OFF_DISABLED : 0;
	inst->enable_on_exec = event->enable_on_exec;
	inst->excluded = (event->exclude_user ? MODE_USER : 0) |
			 (event->exclude_kernel ? MODE_KERNEL : 0) |
			 (event->exclude_irq ? MODE_IRQ : 0);
	return counter;
}

/*
 * The struct itself is held by the users of its output, by the counters that are
 * redirected to it, and by threads that are doing work for it.
 */
void perf_counter_put(struct perf_counter *counter)
{
	struct perf_counter *output;

	while (counter && refcount_dec_and_test(&counter->refs)) {
		output = counter->output != counter ? counter->output : NULL;
		if (counter->user)
			perf_counter_put_user(counter->user);
		put_pid(counter->opener);
		put_pid_ns(counter->pid_ns);
		kfree(counter);
		counter = output;
	}
}
