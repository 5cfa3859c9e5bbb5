// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "core/cpu.h"
#include "core/refuse.h"
#include "hw/count.h"
#include "sample/stack.h"
#include "sched/advance.h"
#include "source/tracepoint.h"

struct perf_counter_probe {
	struct list_head node;		/* under probes_mutex, like @users */
	unsigned int users;
	struct trace_event_call *call;	/* holds a reference to its module */
};

static DEFINE_MUTEX(probes_mutex);
static LIST_HEAD(probes);

/**
 * perf_counter_tracepoint - count a hit of a tracepoint
 * @call: its &struct trace_event_call
 * @ip: the address of the tracepoint
 *
 * Each class of trace events has a probe of its own prototype, which calls this.
 */
void perf_counter_tracepoint(void *call, unsigned long ip)
{
	struct perf_counter_site site = { .ip = ip };
	u8 modes = MODE_KERNEL | (in_hardirq() ? MODE_IRQ : 0);
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;
	struct perf_counter_instance *inst;

	/*
	 * What we cause ourselves is not counted, in a capture or in a section. A thread
	 * can be preempted while it captures, but the scheduler runs with interrupts off.
	 */
	if (perf_counter_is_capturing(current) && in_task() && !irqs_disabled())
		return;

	guard(irqsave)();
	if (__this_cpu_read(perf_counter_cpus.section))
		return;

	cpu = perf_counter_enter();
	for_each_loaded(ctx, cpu) {
		for_each_active(inst, ctx, SOURCE_TRACEPOINT) {
			if (inst->counter->source.probe->call != call || (inst->excluded & modes))
				continue;
			perf_counter_add_events(inst, 1);
			if (inst->sched.needs_slow_path)
				perf_counter_advanced(inst, &site);
		}
	}
	perf_counter_leave(cpu);
}
EXPORT_SYMBOL_GPL(perf_counter_tracepoint);

static struct perf_counter_probe *find_probe(u64 id)
{
	struct perf_counter_probe *probe;

	lockdep_assert_held(&probes_mutex);
	list_for_each_entry(probe, &probes, node)
		if (probe->call->event.type == id)
			return probe;
	return NULL;
}

static struct perf_counter_probe *add_probe(u64 id, enum perf_counter_reason *why)
{
	struct perf_counter_probe *probe __free(kfree) = kzalloc(sizeof(*probe), GFP_KERNEL);
	struct trace_event_call *call;
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);

	call = trace_event_get_by_id(id);
	if (!call)
		return ERR_PTR(perf_counter_refuse(why, PERF_COUNTER_REASON_NO_SUCH_TRACEPOINT));

	err = tracepoint_probe_register(call->tp, call->class->perf_counter_probe, call);
	if (err) {
		trace_event_put_ref(call);
		return ERR_PTR(err);
	}

	probe->call = call;
	list_add(&probe->node, &probes);
	return_ptr(probe);
}

int perf_counter_open_tracepoint(struct perf_counter *counter, bool on_thread,
				 enum perf_counter_reason *why)
{
	u64 id = counter->event.config & PERF_COUNTER_ID_MASK;
	struct perf_counter_probe *probe;

	guard(mutex)(&probes_mutex);
	probe = find_probe(id) ?: add_probe(id, why);
	if (IS_ERR(probe))
		return PTR_ERR(probe);

	probe->users++;
	counter->source.probe = probe;
	return 0;
}

/* A late hit only compares its argument, so there is nothing to wait for. */
void perf_counter_close_tracepoint(struct perf_counter *counter)
{
	struct perf_counter_probe *probe = counter->source.probe;
	struct trace_event_call *call = probe->call;

	guard(mutex)(&probes_mutex);
	if (--probe->users)
		return;

	tracepoint_probe_unregister(call->tp, call->class->perf_counter_probe, call);
	trace_event_put_ref(call);
	list_del(&probe->node);
	kfree(probe);
}
