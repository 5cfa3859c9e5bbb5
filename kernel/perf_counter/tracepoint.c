// SPDX-License-Identifier: GPL-2.0
/*
 * Static tracepoints as events. Each has one probe, however many counters.
 */
#include <linux/slab.h>
#include <linux/trace_events.h>

#include "../trace/trace.h"
#include "internal.h"

struct probe {
	struct list_head node;
	struct trace_event_call *call;
	unsigned int users;
};

/* Under event_mutex */
static LIST_HEAD(probes);

/* The tracepoint's own arguments follow @tracepoint, and are of no interest. */
static void hit(void *tracepoint)
{
	struct perf_counter_site site = { .ip = _RET_IP_ };
	u8 modes = MODE_KERNEL | (in_hardirq() ? MODE_IRQ : 0);
	struct perf_counter_context *ctx;
	struct perf_counter_cpu *cpu;
	struct perf_counter *counter;

	guard(irqsave)();

	/* What we cause ourselves is not counted, so nothing can recurse. */
	if (__this_cpu_read(perf_counter_cpus.busy))
		return;

	cpu = perf_counter_enter();
	for_each_loaded(ctx, cpu) {
		for_each_active(counter, ctx, SOURCE_TRACEPOINT) {
			if (counter->desc->tracepoint != tracepoint || (counter->excluded & modes))
				continue;
			counter->count++;
			if (counter->attend)
				perf_counter_attend(counter, &site);
		}
	}
	perf_counter_leave(cpu);
}

static struct trace_event_call *find_call(u64 id)
{
	struct trace_event_call *call;

	list_for_each_entry(call, &ftrace_events, list)
		if (call->event.type == id && (call->flags & TRACE_EVENT_FL_TRACEPOINT))
			return call;
	return NULL;
}

static struct probe *find_probe(struct tracepoint *tracepoint)
{
	struct probe *probe;

	list_for_each_entry(probe, &probes, node)
		if (probe->call->tp == tracepoint)
			return probe;
	return NULL;
}

static struct probe *add_probe(struct trace_event_call *call)
{
	struct probe *probe __free(kfree) = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err;

	if (!probe)
		return ERR_PTR(-ENOMEM);
	if (!trace_event_try_get_ref(call))
		return ERR_PTR(-ENOENT);

	err = tracepoint_probe_register(call->tp, hit, call->tp);
	if (err) {
		trace_event_put_ref(call);
		return ERR_PTR(err);
	}

	probe->call = call;
	list_add(&probe->node, &probes);
	return_ptr(probe);
}

int perf_counter_get_tracepoint(struct perf_counter_desc *desc, u64 id)
{
	struct trace_event_call *call;
	struct probe *probe;

	guard(mutex)(&event_mutex);
	call = find_call(id);
	if (!call)
		return -ENOENT;

	probe = find_probe(call->tp) ?: add_probe(call);
	if (IS_ERR(probe))
		return PTR_ERR(probe);

	probe->users++;
	desc->tracepoint = call->tp;
	return 0;
}

/* A late hit() only compares its argument, so there is nothing to wait for. */
void perf_counter_put_tracepoint(struct perf_counter_desc *desc)
{
	struct probe *probe;

	guard(mutex)(&event_mutex);
	probe = find_probe(desc->tracepoint);
	if (--probe->users)
		return;

	tracepoint_probe_unregister(desc->tracepoint, hit, desc->tracepoint);
	trace_event_put_ref(probe->call);
	list_del(&probe->node);
	kfree(probe);
}
