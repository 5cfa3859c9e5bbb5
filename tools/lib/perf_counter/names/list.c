// SPDX-License-Identifier: GPL-2.0
/* The events that this machine has, from all sources of names. */
#include "internal.h"
#include "kernel/open.h"
#include "names/generic.h"
#include "names/pfm.h"
#include "names/tracefs.h"

static int list_generic(int backend, unsigned int kinds, perf_counter_list_fn *visit, void *arg)
{
	for (const struct generic_event *event = libpc_generic_events; event->name; event++) {
		bool hardware = uses_pmu(event->config);
		const struct perf_counter_event_info info = {
			.name = event->name,
			.alias = event->alias,
			.description = event->description,
			.kind = hardware ? PERF_COUNTER_KIND_HARDWARE : PERF_COUNTER_KIND_SOFTWARE,
			.flags = libpc_config_flags(event->config),
		};
		int result;

		if (!(kinds & info.kind) || (hardware && !libpc_has_event(backend, event->config)))
			continue;
		result = visit(&info, arg);
		if (result)
			return result;
	}
	return 0;
}

int perf_counter_list(unsigned int kinds, perf_counter_list_fn *visit, void *arg)
{
	int backend = perf_counter_backend(NULL);
	int result = backend < 0 ? backend : list_generic(backend, kinds, visit, arg);

	if (!result && kinds & PERF_COUNTER_KIND_MODEL &&
	    libpc_has_event(backend, HW_CONFIG(CPU_CYCLES)))
		result = libpc_model_list(visit, arg);
	if (!result && kinds & PERF_COUNTER_KIND_TRACEPOINT)
		result = libpc_tracepoint_list(visit, arg);
	return result;
}
